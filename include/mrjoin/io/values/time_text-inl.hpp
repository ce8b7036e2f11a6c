#pragma once

#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mrjoin/io/values/time_reader.hpp"
#include "mrjoin/io/values/time_text.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class TimeWriter {
 public:
  explicit TimeWriter(TimeText& text) : text_(text), end_(text.data()) {}

  std::string_view text() const { return {text_.data(), end_}; }

  void date(std::chrono::year_month_day day, std::int64_t eras = 0) {
    const std::int64_t year = int{day.year()} + 400 * eras;
    if (year < 0 || year > 9999) *end_++ = year < 0 ? '-' : '+';
    number(year < 0 ? -year : year, 4, '-');
    number(unsigned{day.month()}, 2, '-');
    number(unsigned{day.day()}, 2);
  }

  void time(DaysAndNanoseconds time, TimeKind kind, std::int64_t unit) {
    date(std::chrono::sys_days(std::chrono::days(time.days % days_per_era)),
         time.days / days_per_era);
    if (unit == nanoseconds_per_day) return;
    *end_++ = 'T';
    clock(time.nanoseconds, unit);
    if (kind == TimeKind::utc) *end_++ = 'Z';
  }

  void clock(std::int64_t nanoseconds, std::int64_t unit) {
    const std::int64_t seconds = nanoseconds / nanoseconds_per_second;
    number(seconds / 3600, 2, ':');
    number(seconds / 60 % 60, 2, ':');
    number(seconds % 60, 2);
    fraction(nanoseconds, unit);
  }

  void duration(DaysAndNanoseconds length, std::int64_t unit) {
    auto days = static_cast<std::uint64_t>(length.days);
    if (length.days < 0) {
      *end_++ = '-';
      days = -days - (length.nanoseconds > 0 ? 1 : 0);
      length.nanoseconds = (nanoseconds_per_day - length.nanoseconds) % nanoseconds_per_day;
    }
    *end_++ = 'P';
    if (days > 0) number(days, 1, 'D');
    if (days > 0 && length.nanoseconds == 0) return;
    const std::int64_t seconds = length.nanoseconds / nanoseconds_per_second;
    *end_++ = 'T';
    if (seconds >= 3600) number(seconds / 3600, 1, 'H');
    if (seconds / 60 % 60 > 0) number(seconds / 60 % 60, 1, 'M');
    if (seconds > 0 && length.nanoseconds % (60 * nanoseconds_per_second) == 0) return;
    number(seconds % 60, 1);
    fraction(length.nanoseconds, unit);
    *end_++ = 'S';
  }

 private:
  // Writes a number, padded with leading zeros to `width` digits.
  template <class Number>
  void number(Number value, int width, char after = 0) {
    for (Number limit = 10; --width > 0; limit *= 10) {
      if (value < limit) *end_++ = '0';
    }
    end_ = std::to_chars(end_, &text_.back(), value).ptr;
    if (after != 0) *end_++ = after;
  }

  // Writes the fraction of a second, with as many digits as the unit needs.
  void fraction(std::int64_t nanoseconds, std::int64_t unit) {
    std::int64_t digit = nanoseconds_per_second;
    if (unit % digit != 0) *end_++ = '.';
    while (unit % digit != 0) {
      digit /= 10;
      *end_++ = static_cast<char>('0' + nanoseconds / digit % 10);
    }
  }

  TimeText& text_;
  char* end_;
};

MRJOIN_ON_DEMAND std::string_view format_time(DaysAndNanoseconds time, TimeKind kind,
                                              std::int64_t unit, TimeText& text) {
  TimeWriter<> writer(text);
  const bool is_in_one_day = time.days == 0 || (time.days == 1 && time.nanoseconds == 0);
  if (kind == TimeKind::time_of_day && is_in_one_day) {
    writer.clock(time.days * nanoseconds_per_day + time.nanoseconds, unit);
  } else if (kind == TimeKind::time_of_day || kind == TimeKind::duration) {
    writer.duration(time, unit);
  } else {
    writer.time(time, kind, unit);
  }
  return writer.text();
}

MRJOIN_ON_DEMAND std::string_view format_date(std::chrono::year_month_day date, TimeText& text) {
  TimeWriter<> writer(text);
  writer.date(date);
  return writer.text();
}

MRJOIN_ON_DEMAND std::optional<ParsedTime> parse_time(std::string_view text) {
  return TimeReader<>(text).time();
}

MRJOIN_ON_DEMAND std::optional<DaysAndNanoseconds> parse_duration(std::string_view text) {
  return TimeReader<>(text).duration();
}

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mrjoin/io/text/time_text.hpp"

namespace mrjoin::detail {

inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
// The calendar repeats after 400 years. So <chrono>, whose years end at 32767, serves for all.
inline constexpr std::int64_t days_per_era = 146'097;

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
    const std::int64_t seconds = time.nanoseconds / nanoseconds_per_second;
    *end_++ = 'T';
    number(seconds / 3600, 2, ':');
    number(seconds / 60 % 60, 2, ':');
    number(seconds % 60, 2);
    fraction(time.nanoseconds, unit);
    if (kind == TimeKind::utc) *end_++ = 'Z';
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
  // With zeros before it, up to `width`.
  template <class Number>
  void number(Number value, int width, char after = 0) {
    for (Number limit = 10; --width > 0; limit *= 10) {
      if (value < limit) *end_++ = '0';
    }
    end_ = std::to_chars(end_, &text_.back(), value).ptr;
    if (after != 0) *end_++ = after;
  }

  // As many digits as the unit needs.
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

template <OnDemand...>
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  bool read_all() const { return is_valid_ && rest_.empty(); }

  // A time with no zone is taken as it stands. A local time must not have one.
  DaysAndNanoseconds time(TimeKind kind) {
    const std::int64_t days = date();
    if (!take("Tt ")) return {days, 0};
    std::int64_t seconds = hours_and_minutes();
    std::int64_t nanoseconds = 0;
    if (take(":") || digits_ahead() > 0) {
      seconds += number(2, 59);
      nanoseconds = fraction();
    }
    if (kind == TimeKind::utc) seconds -= offset();
    return normal(days, seconds * nanoseconds_per_second + nanoseconds);
  }

  DaysAndNanoseconds duration() {
    const std::int64_t sign = take("-") ? -1 : 1;
    is_valid_ = take("P") && !rest_.empty();
    const std::int64_t weeks = amount('W');
    const std::int64_t days = 7 * weeks + amount('D');
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;
    if (take("T")) {
      is_valid_ &= !rest_.empty();
      seconds = 3600 * amount('H');
      seconds += 60 * amount('M');
      if (!rest_.empty()) {
        seconds += number(digits_ahead());
        nanoseconds = fraction();
        is_valid_ &= take("S");
      }
    }
    return normal(sign * (days + seconds / 86'400),
                  sign * (seconds % 86'400 * nanoseconds_per_second + nanoseconds));
  }

 private:
  // `nanoseconds` is above minus one day.
  static DaysAndNanoseconds normal(std::int64_t days, std::int64_t nanoseconds) {
    nanoseconds += nanoseconds_per_day;
    return {days - 1 + nanoseconds / nanoseconds_per_day, nanoseconds % nanoseconds_per_day};
  }

  bool take(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::size_t digits_ahead() const {
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
    return count;
  }

  std::int64_t number(std::size_t digits, std::int64_t most = INT64_MAX) {
    constexpr std::size_t most_digits = 15;  // so that nothing overflows
    std::int64_t value = 0;
    is_valid_ &= digits > 0 && digits <= most_digits && digits <= digits_ahead();
    if (!is_valid_) return 0;
    for (const char digit : rest_.substr(0, digits)) value = 10 * value + (digit - '0');
    rest_.remove_prefix(digits);
    is_valid_ = value <= most;
    return value;
  }

  // 2024-01-31, or 20240131.
  std::int64_t date() {
    const std::int64_t sign = take("-") ? -1 : 1;
    if (sign > 0) take("+");
    const std::size_t digits = digits_ahead();
    const bool has_dashes = rest_.substr(digits).starts_with('-');
    const std::int64_t year = sign * number(has_dashes ? std::max<std::size_t>(digits, 4) : 4);
    take("-");
    const auto month = static_cast<int>(number(2));
    is_valid_ &= take("-") == has_dashes;
    const auto day =
        std::chrono::year(static_cast<int>(year % 400)) / month / static_cast<int>(number(2));
    is_valid_ &= day.ok();
    return std::chrono::sys_days(day).time_since_epoch().count() + year / 400 * days_per_era;
  }

  std::int64_t hours_and_minutes() {
    const std::int64_t hours = number(2, 23);
    return 3600 * hours + (take(":") || digits_ahead() > 0 ? 60 * number(2, 59) : 0);
  }

  std::int64_t fraction() {
    if (!take(".,")) return 0;
    std::int64_t nanoseconds = 0;
    std::int64_t digit = nanoseconds_per_second;
    do {
      digit /= 10;
      nanoseconds += digit * number(1, digit > 0 ? 9 : 0);
    } while (is_valid_ && digits_ahead() > 0);
    return nanoseconds;
  }

  // Seconds ahead of UTC. Databases often write a space before it.
  std::int64_t offset() {
    if (rest_ == " UTC") rest_ = {};
    if (rest_.empty() || take("Zz")) return 0;
    take(" ");
    if (take("-")) return -hours_and_minutes();
    is_valid_ &= take("+");
    return hours_and_minutes();
  }

  // Of a duration: the number before that letter, if that is what comes next.
  std::int64_t amount(char letter) {
    if (!rest_.substr(digits_ahead()).starts_with(letter)) return 0;
    const std::int64_t value = number(digits_ahead());
    take({&letter, 1});
    return value;
  }

  std::string_view rest_;
  bool is_valid_ = true;
};

MRJOIN_ON_DEMAND std::string_view format_time(DaysAndNanoseconds time, TimeKind kind,
                                              std::int64_t unit, TimeText& text) {
  TimeWriter<> writer(text);
  kind == TimeKind::duration ? writer.duration(time, unit) : writer.time(time, kind, unit);
  return writer.text();
}

MRJOIN_ON_DEMAND std::string_view format_date(std::chrono::year_month_day date, TimeText& text) {
  TimeWriter<> writer(text);
  writer.date(date);
  return writer.text();
}

MRJOIN_ON_DEMAND std::optional<DaysAndNanoseconds> parse_time(std::string_view text,
                                                              TimeKind kind) {
  TimeReader<> reader(text);
  const DaysAndNanoseconds time =
      kind == TimeKind::duration ? reader.duration() : reader.time(kind);
  return reader.read_all() ? std::optional(time) : std::nullopt;
}

}  // namespace mrjoin::detail

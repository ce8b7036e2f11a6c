// Reads dates, times and durations in the spellings that have only one meaning.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/time_value.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  // Reads a date, perhaps with a time of day and a zone.
  std::optional<ParsedTime> time() && {
    const std::int64_t days = date();
    std::int64_t nanoseconds = 0;
    bool has_zone = false;
    if (take(",") ? take(" ") : take("Tt :")) {
      nanoseconds = time_of_day();
      has_zone = !rest_.empty();
      if (has_zone) nanoseconds -= offset() * nanoseconds_per_second;
    }
    if (!is_valid_ || !rest_.empty()) return std::nullopt;
    return ParsedTime{days_and_nanoseconds(days, nanoseconds), has_zone};
  }

  // Reads P1DT2H30M, 26:30:00, or 1 days 02:30:00. A time of day is the time since midnight.
  std::optional<DaysAndNanoseconds> duration() && {
    const std::int64_t sign = take("-") ? -1 : 1;
    const DaysAndNanoseconds length = take("P") ? period(sign) : days_and_clock(sign);
    return is_valid_ && rest_.empty() ? std::optional(length) : std::nullopt;
  }

 private:
  static constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  static constexpr std::array<std::string_view, 7> weekdays{
      "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

  bool take(std::string_view any_of) {
    for (const char byte : any_of) {
      if (!rest_.starts_with(byte)) continue;
      rest_.remove_prefix(1);
      return true;
    }
    return false;
  }

  bool take_text(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::size_t digits_ahead() const {
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
    return count;
  }

  std::string_view word_ahead() const {
    std::size_t count = 0;
    while (count < rest_.size() && lower(rest_[count]) >= 'a' && lower(rest_[count]) <= 'z') {
      ++count;
    }
    return rest_.substr(0, count);
  }

  // Takes one of the names, or three or more of its first letters. Returns its number from 1, or 0.
  int take_name(std::span<const std::string_view> names) {
    const std::string_view word = word_ahead();
    for (std::size_t i = 0; word.size() >= 3 && i < names.size(); ++i) {
      if (!loosely_equal(word, names[i].substr(0, word.size()))) continue;
      rest_.remove_prefix(word.size());
      take(".");
      return static_cast<int>(i) + 1;
    }
    return 0;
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

  std::int64_t one_or_two_digits() { return number(digits_ahead() == 1 ? 1 : 2); }

  std::int64_t days_of(std::int64_t year, std::int64_t month, std::int64_t day) {
    const auto date = std::chrono::year(static_cast<int>(year % 400)) / static_cast<int>(month) /
                      static_cast<int>(day);
    is_valid_ &= date.ok();
    return std::chrono::sys_days(date).time_since_epoch().count() + year / 400 * days_per_era;
  }

  // Returns the days since 1970.
  std::int64_t date() {
    const std::int64_t sign = take("-") ? -1 : 1;
    const bool has_sign = sign < 0 || take("+");
    const std::size_t digits = digits_ahead();
    if (digits < 4 && !has_sign) return date_with_year_last();
    const std::string_view separator = rest_.substr(digits, 1);
    if (separator.find_first_of("-/.") != 0) {
      const std::int64_t year = sign * number(4);
      const std::int64_t month = number(2);
      return days_of(year, month, number(2));
    }
    const std::int64_t year = sign * number(std::max<std::size_t>(digits, 4));
    take(separator);
    const std::int64_t month = digits_ahead() > 0 ? one_or_two_digits() : take_name(months);
    is_valid_ &= take(separator);
    return days_of(year, month, one_or_two_digits());
  }

  // Reads 5 Feb 2031, 05-FEB-2031, 05Feb2031, or Wednesday, February 5th, 2031.
  std::int64_t date_with_year_last() {
    const auto skip_separator = [this] {
      take(",");
      take(" -/");
    };
    if (take_name(weekdays) > 0) skip_separator();
    int month = take_name(months);
    if (month > 0) skip_separator();
    const std::int64_t day = one_or_two_digits();
    for (const std::string_view end : {"st", "nd", "rd", "th", "."}) {
      if (take_text(end)) break;
    }
    skip_separator();
    if (month == 0) {
      month = take_name(months);
      skip_separator();
    }
    return days_of(number(4), month, day);
  }

  // Returns the nanoseconds since midnight. 24:00 is allowed.
  std::int64_t time_of_day() {
    const bool is_one_digit = digits_ahead() == 1 && rest_.substr(1).starts_with(':');
    const std::int64_t hours = number(is_one_digit ? 1 : 2);
    const std::int64_t nanoseconds = clock_from(hours);
    is_valid_ &= nanoseconds <= nanoseconds_per_day;
    return nanoseconds;
  }

  // Reads what follows the hours. Returns nanoseconds.
  std::int64_t clock_from(std::int64_t hours) {
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;
    if (take(":") || digits_ahead() > 0) {
      seconds = 60 * number(2, 59);
      if (take(":") || digits_ahead() > 0) {
        seconds += number(2, 59);
        nanoseconds = fraction();
      }
    }
    const std::size_t space = rest_.starts_with(' ') ? 1 : 0;
    if (const std::string_view half = rest_.substr(space, 2);
        half.size() == 2 && lower(half[1]) == 'm' &&
        (lower(half[0]) == 'a' || lower(half[0]) == 'p')) {
      is_valid_ &= hours >= 1 && hours <= 12;
      hours = hours % 12 + (lower(half[0]) == 'p' ? 12 : 0);
      rest_.remove_prefix(space + 2);
    }
    return (3600 * hours + seconds) * nanoseconds_per_second + nanoseconds;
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

  // Returns the seconds ahead of UTC. Databases often write a space before them.
  std::int64_t offset() {
    if (take("Zz")) return 0;
    take(" ");
    if ((take_text("UTC") || take_text("GMT")) && rest_.empty()) return 0;
    const std::int64_t sign = take("-") ? -1 : 1;
    is_valid_ &= sign < 0 || take("+");
    const std::int64_t hours = number(2, 23);
    const std::int64_t minutes = take(":") || digits_ahead() > 0 ? number(2, 59) : 0;
    if (hours + minutes == 0) take_text(" UTC");
    return sign * (3600 * hours + 60 * minutes);
  }

  // Reads what follows the P of an ISO 8601 duration.
  DaysAndNanoseconds period(std::int64_t sign) {
    is_valid_ = !rest_.empty();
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
    return days_and_nanoseconds(sign * (days + seconds / 86'400),
                                sign * (seconds % 86'400 * nanoseconds_per_second + nanoseconds));
  }

  // Takes a number and that letter, and returns the number, or 0 if they do not come next.
  std::int64_t amount(char letter) {
    if (!rest_.substr(digits_ahead()).starts_with(letter)) return 0;
    const std::int64_t value = number(digits_ahead());
    take({&letter, 1});
    return value;
  }

  // Reads a duration as pandas and PostgreSQL write it: the days and the clock each have a sign.
  DaysAndNanoseconds days_and_clock(std::int64_t sign) {
    std::int64_t days = 0;
    std::int64_t hours = number(digits_ahead());
    if (take_text(" day")) {
      days = sign * hours;
      take("s");
      take(",");
      if (!take(" ")) return {days, 0};
      sign = take("-") ? -1 : 1;
      if (sign > 0) take("+");
      hours = number(digits_ahead());
    }
    is_valid_ &= rest_.starts_with(':') && hours < 100'000;
    return days_and_nanoseconds(days, is_valid_ ? sign * clock_from(hours) : 0);
  }

  std::string_view rest_;
  bool is_valid_ = true;
};

}  // namespace mrjoin::detail

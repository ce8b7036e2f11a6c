// Reads times in a format as for `strptime`, which Windows lacks. It does not depend on the locale.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/time_value.hpp"

namespace mrjoin::detail {

// Collects the fields of one time, a directive at a time.
class FormattedTime {
 public:
  static constexpr std::string_view directives = "YCymbdjUWuwaHIpMSfzs%";

  explicit FormattedTime(std::string_view text) : rest_(text) {}

  // These take from the front of the text, and return false if it has something else.

  bool take_literal(char literal) {
    if (is_space(literal)) return skip_spaces();
    return take_one_of({&literal, 1});
  }

  bool take(char directive) {
    switch (directive) {
      case 'Y':
        return take_number(year_, 4, 0, 9999);
      case 'C':
        return take_number(century_, 2, 0, 99);
      case 'y':
        return take_number(short_year_, 2, 0, 99);
      case 'm':
        return take_number(month_, 2, 1, 12);
      case 'b':
        return take_name(month_, {"january", "february", "march", "april", "may", "june", "july",
                                  "august", "september", "october", "november", "december"});
      case 'd':
        return take_number(day_, 2, 1, 31);
      case 'j':
        return take_number(day_of_year_, 3, 1, 366);
      case 'U':
      case 'W':
        week_start_ = directive == 'W' ? 1 : 0;
        return take_number(week_, 2, 0, 53);
      case 'u':
        return take_number(weekday_, 1, 1, 7);
      case 'w':
        return take_number(weekday_, 1, 0, 6);
      case 'a':
        return take_name(weekday_, {"monday", "tuesday", "wednesday", "thursday", "friday",
                                    "saturday", "sunday"});
      case 'H':
        return take_number(hour_, 2, 0, 23);
      case 'I':
        return take_number(clock_hour_, 2, 1, 12);
      case 'p':
        return take_name(half_of_day_, {"am", "pm"});
      case 'M':
        return take_number(minute_, 2, 0, 59);
      case 'S':
        return take_number(second_, 2, 0, 61);
      case 'f':
        return take_fraction();
      case 'z':
        return take_offset();
      case 's':
        return take_number(second_, 15, 0, INT64_MAX);
      default:
        return take_literal(directive);
    }
  }

  // Returns nullopt if text is left over, or if there is no such date.
  std::optional<DaysAndNanoseconds> finish() const {
    using namespace std::chrono;
    const std::int64_t century = century_ != absent ? century_ : short_year_ < 69 ? 20 : 19;
    const year number(static_cast<int>(short_year_ != absent ? 100 * century + short_year_
                                       : year_ != absent     ? year_
                                       : century_ != absent  ? 100 * century
                                                             : 1970));
    const auto date =
        number / static_cast<int>(month_) / static_cast<int>(std::max<std::int64_t>(day_, 1));
    if (!rest_.empty() || !date.ok()) return std::nullopt;
    sys_days start = date;
    if (const std::int64_t ordinal = day_of_year(number); day_ == absent && ordinal != no_ordinal) {
      start = sys_days(number / 1 / 1) + days(ordinal - 1);
      if (year_month_day(start).year() != number) return std::nullopt;
    }
    const std::int64_t hour =
        clock_hour_ == absent ? hour_ : clock_hour_ % 12 + 12 * (half_of_day_ - 1);
    const std::int64_t all = 3600 * hour + 60 * minute_ + second_ - offset_;
    return days_and_nanoseconds(start.time_since_epoch().count() + all / 86'400,
                                all % 86'400 * nanoseconds_per_second + nanoseconds_);
  }

 private:
  static constexpr std::int64_t absent = -1;
  static constexpr std::int64_t no_ordinal = INT64_MIN;

  static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

  std::int64_t day_of_year(std::chrono::year year) const {
    if (day_of_year_ != absent) return day_of_year_;
    if (week_ == absent || weekday_ == absent) return no_ordinal;
    const std::int64_t first =
        std::chrono::weekday(std::chrono::sys_days(year / 1 / 1)).c_encoding();
    return (7 + week_start_ - first) % 7 + 7 * (week_ - 1) + (7 + weekday_ - week_start_) % 7 + 1;
  }

  bool skip_spaces() {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
    return true;
  }

  bool take_one_of(std::string_view letters) {
    const bool is_there = !rest_.empty() && letters.find(rest_[0]) != letters.npos;
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
  }

  // Returns how many digits it took. It stops before one that would certainly exceed `most`.
  std::size_t take_digits(std::int64_t& number, std::size_t width, std::int64_t most) {
    std::size_t count = 0;
    for (number = 0; count < std::min(width, rest_.size()) && 10 * number <= most; ++count) {
      if (rest_[count] < '0' || rest_[count] > '9') break;
      number = 10 * number + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    return count;
  }

  bool take_number(std::int64_t& number, std::size_t width, std::int64_t least, std::int64_t most) {
    return skip_spaces() && take_digits(number, width, most) > 0 && number >= least &&
           number <= most;
  }

  // Takes a name or its first three letters, and numbers the names from 1.
  bool take_name(std::int64_t& number, std::initializer_list<std::string_view> names) {
    number = 0;
    for (const std::string_view whole : names) {
      ++number;
      for (const std::string_view name : {whole, whole.substr(0, 3)}) {
        if (!std::ranges::equal(name, rest_.substr(0, name.size()), {}, {}, lower)) continue;
        rest_.remove_prefix(name.size());
        return true;
      }
    }
    return false;
  }

  bool take_fraction() {
    const std::size_t digits = take_digits(nanoseconds_, 10, INT64_MAX);
    for (std::size_t place = digits; place < 9; ++place) nanoseconds_ *= 10;
    return digits > 0 && digits <= 9;
  }

  // Takes Z, +01, +0130 or +01:30.
  bool take_offset() {
    if (skip_spaces() && take_one_of("Z")) return true;
    const std::int64_t sign = rest_.starts_with('-') ? -1 : 1;
    std::int64_t hours = 0;
    std::int64_t minutes = 0;
    if (!take_one_of("+-") || take_digits(hours, 2, 99) != 2) return false;
    const bool has_colon =
        rest_.size() > 1 && rest_[1] >= '0' && rest_[1] <= '9' && take_one_of(":");
    const std::size_t digits = take_digits(minutes, 2, 99);
    offset_ = sign * (3600 * hours + 60 * minutes);
    return (digits == 2 || (digits == 0 && !has_colon)) && minutes < 60;
  }

  std::string_view rest_;
  std::int64_t year_ = absent;
  std::int64_t century_ = absent;
  std::int64_t short_year_ = absent;
  std::int64_t month_ = 1;
  std::int64_t day_ = absent;
  std::int64_t day_of_year_ = absent;
  std::int64_t week_ = absent;
  std::int64_t week_start_ = 0;  // as for `weekday_`, where Sunday is 0 or 7
  std::int64_t weekday_ = absent;
  std::int64_t hour_ = 0;
  std::int64_t clock_hour_ = absent;
  std::int64_t half_of_day_ = 1;
  std::int64_t minute_ = 0;
  std::int64_t second_ = 0;
  std::int64_t nanoseconds_ = 0;
  std::int64_t offset_ = 0;  // in seconds ahead of UTC
};

}  // namespace mrjoin::detail

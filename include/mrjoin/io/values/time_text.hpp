// Times as ISO 8601 text.
//
//   sys_days, local_days, year_month_day    2024-01-31
//   sys_time<Duration>                      2024-01-31T08:30:00.250Z
//   local_time<Duration>                    2024-01-31T08:30:00.250
//   duration                                P1DT2H30M0.250S
#pragma once

#include <array>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ratio>
#include <string>
#include <string_view>
#include "mrjoin/config.hpp"
#include "mrjoin/io/values/digits.hpp"
#include "mrjoin/io/values/time_value.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

enum class TimeKind : std::uint8_t { utc, local, duration, time_of_day };

// Converts a count of units, each of `unit` nanoseconds.
template <std::integral Count>
DaysAndNanoseconds split_days(Count count, std::int64_t unit) {
  const std::int64_t per_day = nanoseconds_per_day / unit;
  using Wide = std::common_type_t<Count, std::int64_t>;
  const auto rest = static_cast<std::int64_t>(count % static_cast<Wide>(per_day));
  const auto days = static_cast<std::int64_t>(count / static_cast<Wide>(per_day));
  return {days - (rest < 0 ? 1 : 0), (rest + (rest < 0 ? per_day : 0)) * unit};
}

using TimeText = std::array<char, 64>;

// `unit` is the resolution of the time's type in nanoseconds. It decides how much is shown.
MRJOIN_ON_DEMAND std::string_view format_time(DaysAndNanoseconds time, TimeKind kind,
                                              std::int64_t unit, TimeText& text);
MRJOIN_ON_DEMAND std::string_view format_date(std::chrono::year_month_day date, TimeText& text);
MRJOIN_ON_DEMAND std::optional<ParsedTime> parse_time(std::string_view text);
MRJOIN_ON_DEMAND std::optional<DaysAndNanoseconds> parse_duration(std::string_view text);

template <class T>
struct TimeTraits {};

template <std::integral Count, class Period>
  requires(std::ratio_divide<std::chrono::days::period, Period>::den == 1 &&
           std::nano::den % Period::den == 0)
struct TimeTraits<std::chrono::duration<Count, Period>> {
  using Duration = std::chrono::duration<Count, Period>;
  static constexpr TimeKind kind = TimeKind::duration;
  static constexpr std::int64_t unit = std::ratio_divide<Period, std::nano>::num;
};

template <class T>
concept ChronoTime = requires { TimeTraits<T>::kind; };

template <ChronoTime Duration>
struct TimeTraits<std::chrono::sys_time<Duration>> : TimeTraits<Duration> {
  static constexpr TimeKind kind = TimeKind::utc;
};
template <ChronoTime Duration>
struct TimeTraits<std::chrono::local_time<Duration>> : TimeTraits<Duration> {
  static constexpr TimeKind kind = TimeKind::local;
};
template <>
struct TimeTraits<std::chrono::year_month_day> {
  static constexpr TimeKind kind = TimeKind::utc;
  static constexpr std::int64_t unit = nanoseconds_per_day;
};

template <ChronoTime T>
std::string_view time_text(T time, TimeText& text) {
  using Traits = TimeTraits<T>;
  if constexpr (std::same_as<T, std::chrono::year_month_day>) {
    return format_date(time, text);
  } else {
    return format_time(split_days((time - T()).count(), Traits::unit), Traits::kind, Traits::unit,
                       text);
  }
}

// `convert_time` and `parse_time_as` neither round nor wrap: they return false for a time that a T
// cannot hold exactly.

template <ChronoTime T>
bool convert_time(DaysAndNanoseconds from, T& time) {
  using Traits = TimeTraits<T>;
  if constexpr (std::same_as<T, std::chrono::year_month_day>) {
    using std::chrono::sys_days;
    using std::chrono::year;
    sys_days day;
    if (!convert_time(from, day)) return false;
    time = day;
    return day >= sys_days(year::min() / 1 / 1) && day <= sys_days(year::max() / 12 / 31);
  } else {
    const Int128 count =
        Int128{from.days} * (nanoseconds_per_day / Traits::unit) + from.nanoseconds / Traits::unit;
    const auto narrowed = static_cast<typename T::rep>(count);
    time = T() + typename Traits::Duration(narrowed);
    return narrowed == count && from.nanoseconds % Traits::unit == 0;
  }
}

// Parses most dates that are spelled as 2024-01-31. It leaves out leap days, and the year 0.
[[gnu::always_inline]] inline bool parse_plain_date(std::string_view text,
                                                    std::chrono::sys_days& date) {
  static constexpr std::array<std::uint16_t, 13> days_before{0,   31,  59,  90,  120, 151, 181,
                                                             212, 243, 273, 304, 334, 365};
  constexpr int year_1_to_1970 = 719'162;
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
  std::uint64_t digits = eight_zeros ^ (load<std::uint32_t>(text.data()) |
                                        std::uint64_t{load<std::uint16_t>(&text[5])} << 32U |
                                        std::uint64_t{load<std::uint16_t>(&text[8])} << 48U);
  if (!are_digits(digits)) return false;
  digits = digits * 10 + (digits >> 8U);
  const auto pair = [digits](unsigned at) {
    return static_cast<unsigned>(digits >> 16 * at) & 0xffU;
  };
  // These three count from 0.
  const unsigned year = 100 * pair(0) + pair(1) - 1;
  const unsigned month = pair(2) - 1;
  const unsigned day = pair(3) - 1;
  if (year > 9999 || month >= 12 || day >= unsigned{days_before[month + 1]} - days_before[month]) {
    return false;
  }
  const unsigned februaries = year + (month >= 2 ? 1 : 0);
  const unsigned leap_days = februaries / 4 - februaries / 100 + februaries / 400;
  date = std::chrono::sys_days(std::chrono::days(
      static_cast<int>(365 * year + leap_days + days_before[month] + day) - year_1_to_1970));
  return true;
}

template <ChronoTime T>
bool parse_time_as(std::string_view text, T& time) {
  if constexpr (TimeTraits<T>::kind == TimeKind::duration) {
    const std::optional<DaysAndNanoseconds> parsed = parse_duration(text);
    return parsed && convert_time(*parsed, time);
  } else {
    const std::optional<ParsedTime> parsed = parse_time(text);
    return parsed && (TimeTraits<T>::kind == TimeKind::utc || !parsed->has_zone) &&
           convert_time(parsed->time, time);
  }
}

template <ChronoTime T>
std::string describe_time() {
  using Traits = TimeTraits<T>;
  TimeText text;
  const std::int64_t afternoon = (48'615'123'456'789 / Traits::unit) * Traits::unit;
  const bool is_duration = Traits::kind == TimeKind::duration;
  std::string example(
      format_time({is_duration ? 1 : 19753, afternoon}, Traits::kind, Traits::unit, text));
  if (is_duration) return "a count or a duration such as " + example + ", and no finer";
  return Traits::unit == nanoseconds_per_day ? "a date such as " + example
                                             : "a time such as " + example + ", and no finer";
}

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/values/time_text-inl.hpp"
#endif

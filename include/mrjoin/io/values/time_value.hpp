// A time or a duration of any unit, as text is read into it and written from it.
#pragma once

#include <cstdint>

namespace mrjoin::detail {

inline constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;
inline constexpr std::int64_t nanoseconds_per_day = 86'400 * nanoseconds_per_second;

// The calendar repeats after 400 years. So <chrono>, whose years end at 32767, serves for all.
inline constexpr std::int64_t days_per_era = 146'097;

// A time since 1970, or a duration's length. It can hold any count of any unit up to a day.
struct DaysAndNanoseconds {
  std::int64_t days = 0;
  std::int64_t nanoseconds = 0;  // at least 0, and less than a day
};

// `nanoseconds` may be negative, or more than a day.
inline DaysAndNanoseconds days_and_nanoseconds(std::int64_t days, std::int64_t nanoseconds) {
  const std::int64_t rest = nanoseconds % nanoseconds_per_day;
  return {days + nanoseconds / nanoseconds_per_day - (rest < 0 ? 1 : 0),
          rest + (rest < 0 ? nanoseconds_per_day : 0)};
}

// Returns the largest of a second, a millisecond, a microsecond and a nanosecond that divides the
// time, in nanoseconds.
inline std::int64_t coarsest_unit(DaysAndNanoseconds time) {
  std::int64_t unit = nanoseconds_per_second;
  while (time.nanoseconds % unit != 0) unit /= 1000;
  return unit;
}

struct ParsedTime {
  DaysAndNanoseconds time;  // in UTC if it has a zone, and otherwise as it stands
  bool has_zone;
};

}  // namespace mrjoin::detail

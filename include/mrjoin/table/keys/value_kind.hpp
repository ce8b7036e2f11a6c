#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mrjoin::detail {

// What the values of a key column are compared as. Types of one kind have common values.
enum class ValueKind : std::uint8_t {
  text,  // bytes
  number,
  boolean,
  uuid,
  local_time,  // a date, or a time with no zone
  instant,
  duration,  // or a time of day
  ip_address,
  mixed,    // the parts of a table have types of several kinds
  unknown,  // no value has shown it yet
};

inline bool is_point_in_time(ValueKind kind) {
  return kind == ValueKind::local_time || kind == ValueKind::instant;
}

inline bool is_time(ValueKind kind) {
  return is_point_in_time(kind) || kind == ValueKind::duration;
}

// Returns the kind that two kinds are compared as, or `mixed`. Text is read as the other kind.
// Whether zones agree is checked for each value.
inline ValueKind common_kind(ValueKind a, ValueKind b) {
  if (a == ValueKind::text) return b;
  if (b == ValueKind::text || a == b || (is_point_in_time(a) && is_point_in_time(b))) return a;
  return ValueKind::mixed;
}

// Returns a phrase for messages, such as "numbers".
inline std::string_view plural_of(ValueKind kind) {
  constexpr std::array names{"text",
                             "numbers",
                             "true and false",
                             "UUIDs",
                             "dates or times with no zone",
                             "times with a zone",
                             "times of day or durations",
                             "IP addresses",
                             "other types in some parts than in others",
                             "nothing"};
  return names.at(static_cast<std::size_t>(kind));
}

// Returns a phrase for messages, such as "a number".
inline std::string_view singular_of(ValueKind kind) {
  if (kind == ValueKind::number) return "a number";
  if (is_point_in_time(kind)) return "a date or a time such as 2024-01-31T08:30:00Z";
  if (kind == ValueKind::duration) return "a time of day or a duration";
  return kind == ValueKind::ip_address ? "an IP address" : "a number, a time or an IP address";
}

}  // namespace mrjoin::detail

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mrjoin {

// Which rows a join gives, as in SQL. A null key matches nothing.
enum class JoinKind : std::uint8_t {
  inner,      // each pair of a left and a right row with equal keys
  left,       // those, and the left rows that have no partner
  right,      // those, and the right rows that have no partner
  full,       // those, and all rows that have no partner
  left_semi,  // each left row that has a partner, once
  left_anti,  // each left row that has none
};

// A side's numeric value is the tag of its records.
enum class JoinSide : std::uint8_t { left, right };

constexpr bool gives_pairs(JoinKind kind) {
  return kind != JoinKind::left_semi && kind != JoinKind::left_anti;
}

// Returns whether a row that has, or has not, found a partner is in the result by itself.
[[gnu::always_inline]] constexpr bool gives_alone(JoinKind kind, JoinSide side, bool matched) {
  if (side == JoinSide::right) {
    return !matched && (kind == JoinKind::right || kind == JoinKind::full);
  }
  if (matched) return kind == JoinKind::left_semi;
  return kind == JoinKind::left || kind == JoinKind::full || kind == JoinKind::left_anti;
}

namespace detail {

constexpr JoinSide other(JoinSide side) {
  return side == JoinSide::left ? JoinSide::right : JoinSide::left;
}

constexpr std::string_view name_of(JoinSide side) {
  return side == JoinSide::left ? "left" : "right";
}

constexpr std::string_view name_of(JoinKind kind) {
  constexpr std::array<std::string_view, 6> names{"inner", "left",      "right",
                                                  "full",  "left-semi", "left-anti"};
  return names.at(static_cast<std::size_t>(kind));
}

// Holds a T for each side.
template <class T>
struct Sides {
  T left{};
  T right{};

  T& operator[](JoinSide side) { return side == JoinSide::left ? left : right; }
  const T& operator[](JoinSide side) const { return side == JoinSide::left ? left : right; }
};

inline constexpr std::array both_sides{JoinSide::left, JoinSide::right};

}  // namespace detail
}  // namespace mrjoin

// Random joins on more than equality, and a nested loop that gives their rows and counts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"

namespace inexact_model {

using mrjoin::AsOfDirection;
using mrjoin::JoinKind;
using mrjoin::KeepMatch;
using mrjoin::KeyInterval;
using Position = std::optional<std::int64_t>;
using Pairs = std::vector<std::pair<int, int>>;  // of ids

inline constexpr int none = -1;

// As a point it is `low`, and null if that is empty.
struct Item {
  int id;
  int group;  // `none` is null
  Position low;
  Position high;
  bool is_half_open;
};

enum class Shape : std::uint8_t { equal, as_of, point_in_interval, interval_of_points, overlap };

enum class Way : std::uint8_t { any, map_side, reduce_side, semi, prepared, merge };

struct Trial {
  Shape shape;
  std::vector<Item> left{};
  std::vector<Item> right{};
  JoinKind kind = JoinKind::inner;
  AsOfDirection direction = AsOfDirection::backward;
  std::optional<std::int64_t> within{};
  std::optional<KeepMatch> keep{};
  bool has_predicate = false;
  bool is_strict = false;
  Way way = Way::any;
  mrjoin::Options options{};
};

inline Trial make_trial(Shape shape, unsigned seed, bool has_groups, bool can_measure) {
  test::Random random(seed);
  const bool is_large = seed % 16 == 0;
  const auto groups = has_groups ? random.pick<std::size_t>({1, 3, 400}) : 1;
  const auto span = is_large ? random.pick<std::size_t>({3000, 100'000})
                             : random.pick<std::size_t>({3, 40, 5000});
  const auto position = [&]() -> Position {
    if (random.one_in(is_large ? 2000 : 30)) {
      return random.pick<Position>({std::nullopt, INT64_MIN, INT64_MAX});
    }
    return static_cast<std::int64_t>(random.below(span)) - 20;
  };
  const auto table = [&](std::size_t rows) {
    std::vector<Item> items;
    for (int id = 0; std::cmp_less(id, rows); ++id) {
      const int group = has_groups && random.one_in(40) ? none
                        : random.one_in(3)              ? 0
                                                        : static_cast<int>(random.below(groups));
      const Position low = position();
      const bool is_short =
          low && *low < INT64_MAX - 9 && *low > INT64_MIN && !random.one_in(is_large ? 500 : 5);
      const Position high =
          is_short ? *low + static_cast<std::int64_t>(random.below(7)) - 1 : position();
      items.push_back({id, group, low, high, random.one_in(2)});
    }
    return items;
  };
  Trial trial{shape, table(is_large ? 250 : random.below(200)),
              table(is_large ? 9000 : random.below(200))};
  trial.kind = static_cast<JoinKind>(random.below(6));
  trial.direction = random.pick({AsOfDirection::backward, AsOfDirection::forward,
                                 can_measure ? AsOfDirection::nearest : AsOfDirection::backward});
  if (can_measure && random.one_in(2)) {
    trial.within = random.pick<std::int64_t>({0, 2, 50, INT64_MAX});
  }
  if (shape == Shape::equal || random.one_in(2)) {
    trial.keep = random.pick({KeepMatch::first, KeepMatch::last});
  }
  trial.has_predicate = random.one_in(3);
  trial.is_strict = random.one_in(3);
  trial.way = is_large && seed % 32 == 0 ? Way::prepared : static_cast<Way>(random.below(5));
  trial.options = {
      .memory = trial.way != Way::map_side && random.one_in(2) ? test::least_memory : 64 << 20,
      .threads = random.pick<std::size_t>({1, 2, 5}),
      .split_size = random.pick<std::size_t>({0, 700})};
  return trial;
}

inline bool agree(int left_id, int right_id) { return (left_id + right_id) % 3 != 0; }

// An interval with no ends is null.
inline bool overlap(const Item& a, const Item& b) {
  if ((!a.low && !a.high) || (!b.low && !b.high)) return false;
  const auto starts_by_end_of = [](const Item& x, const Item& y) {
    return !x.low || !y.high || (y.is_half_open ? x.low < y.high : x.low <= y.high);
  };
  return starts_by_end_of(a, a) && starts_by_end_of(b, b) && starts_by_end_of(a, b) &&
         starts_by_end_of(b, a);
}

// Empty if they are no partners. Of as-of candidates, the lowest is the closest.
inline std::optional<__int128_t> rank(const Trial& trial, const Item& left, const Item& right) {
  if (left.group == none || left.group != right.group ||
      (trial.has_predicate && !agree(left.id, right.id))) {
    return std::nullopt;
  }
  const auto zero_if = [](bool holds) {
    return holds ? std::optional<__int128_t>(0) : std::nullopt;
  };
  if (trial.shape == Shape::overlap) return zero_if(overlap(left, right));
  if (trial.shape == Shape::interval_of_points) {
    return zero_if(overlap(left, {0, 0, right.low, right.low, false}));
  }
  if (!left.low) return std::nullopt;
  if (trial.shape == Shape::point_in_interval) {
    return zero_if(overlap({0, 0, left.low, left.low, false}, right));
  }
  if (trial.shape == Shape::equal || !right.low) return zero_if(left.low == right.low);
  const __int128_t ahead = __int128_t{*right.low} - *left.low;
  const __int128_t distance = ahead < 0 ? -ahead : ahead;
  if ((trial.direction == AsOfDirection::backward && ahead > 0) ||
      (trial.direction == AsOfDirection::forward && ahead < 0) ||
      (trial.within && distance > *trial.within) || (trial.is_strict && distance == 0)) {
    return std::nullopt;
  }
  return 2 * distance + (ahead > 0 ? 1 : 0);
}

inline std::vector<int> partners_of(const Trial& trial, const Item& left) {
  std::vector<int> partners;
  std::optional<__int128_t> best;
  for (const Item& right : trial.right) {
    const auto ranked = rank(trial, left, right);
    if (!ranked || (best && *ranked > *best)) continue;
    if (std::exchange(best, ranked) != ranked) partners.clear();
    partners.push_back(right.id);
  }
  if (partners.empty() || (!trial.keep && trial.shape != Shape::as_of)) return partners;
  const bool takes_last =
      trial.keep ? trial.keep == KeepMatch::last : trial.direction != AsOfDirection::forward;
  return {takes_last ? partners.back() : partners.front()};
}

struct Outcome {
  Pairs pairs;
  std::array<std::uint64_t, 4> counts;  // matched and unmatched, of each side
};

inline Outcome nested_loop(const Trial& trial) {
  Pairs pairs;
  std::size_t matched_left = 0;
  std::set<int> matched_right;
  for (const Item& left : trial.left) {
    const std::vector<int> partners = partners_of(trial, left);
    matched_left += partners.empty() ? 0U : 1U;
    matched_right.insert(partners.begin(), partners.end());
    for (const int right : mrjoin::gives_pairs(trial.kind) ? partners : std::vector<int>()) {
      pairs.emplace_back(left.id, right);
    }
    if (mrjoin::gives_alone(trial.kind, mrjoin::JoinSide::left, !partners.empty())) {
      pairs.emplace_back(left.id, none);
    }
  }
  for (const Item& right : trial.right) {
    if (mrjoin::gives_alone(trial.kind, mrjoin::JoinSide::right,
                            matched_right.contains(right.id))) {
      pairs.emplace_back(none, right.id);
    }
  }
  return {test::sorted(pairs),
          {matched_left, trial.left.size() - matched_left, matched_right.size(),
           trial.right.size() - matched_right.size()}};
}

}  // namespace inexact_model

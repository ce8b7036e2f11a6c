#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/hash/map_side_matches.hpp"
#include "mrjoin/join/sides/filtered_side.hpp"
#include "mrjoin/join/strategies/auto_join.hpp"

namespace mrjoin {
namespace detail {

// The rule of `AutoJoin`. A run gives it measured sizes, and `explain` guessed ones.
struct AutoChoice {
  static std::string far_too_large(JoinSide small_side) {
    return message("the ", name_of(small_side),
                   " side is the smaller, and far too large for a task's memory");
  }

  // Returns whether a hash table of the right side would keep the input's order, fit, and cost less
  // than a sort of the result.
  static bool saves_sort(const Properties& left, std::uint64_t right_bytes,
                         const RunningJoin& state, Runner& runner) {
    const std::uint64_t left_bytes = left.size;
    if (!state.settings().prefers_input_order || !left.in_input_order) return false;
    if (right_bytes <= 64 * kib) return true;
    if (right_bytes == unknown_size) return left_bytes > 4 * mib;
    return right_bytes / 2 <= left_bytes && right_bytes <= runner.reservation().available() / 4;
  }

  // `table` and `stream` are the bytes of the hash table and of the other side. `memory` is what is
  // free for hash tables, plus what the small side holds already.
  static AutoChoice make(JoinSide small_side, std::uint64_t table, std::uint64_t stream,
                         std::uint64_t memory, const RunningJoin& state, bool saves_sort,
                         FunctionRef<bool()> few_match, const Runner& runner) {
    const std::string side = message("the ", name_of(small_side), " side");
    if (!can_cache(small_side, state, runner)) {
      return {
          false,
          side + " is the smaller, but tasks that share no memory cannot cache it for this kind"};
    }
    const std::string size = message(side, " makes a table of ", readable_size(table));
    // Each probe of a hash table far beyond the processor's caches waits for memory twice. That
    // costs more than storing the row does, unless there are so many rows that they would spill.
    // Where the two are close, it depends on whether a filter can keep most rows from being stored.
    if (!saves_sort && stream < 2 * table &&
        (table > 1024 * mib ||
         (table > 256 * mib && can_filter(state, small_side) && few_match()))) {
      return {false, size + ", which is slower to probe than both sides are to partition"};
    }
    // The other half is for the joins that follow in a chain.
    if (table > memory / 2) return {false, size + ", which is too much to keep in memory"};
    return {true, size + ", which fits in memory"};
  }

  bool caches;
  std::string reason;
};

// Stores the side whose mapper seems to write less, which need not have the smaller file.
[[gnu::cold]] inline SidesBySize store_lighter_side(Sides<SourcePtr> sides, EngineRunner& runner) {
  JoinSide side = smaller_side(sides.left->size_hint(), sides.right->size_hint());
  Sides<std::shared_ptr<ReadAhead>> samples;
  if (sides[side]->size_hint() > 4 * mib && sides[other(side)]->properties().supports_sampling) {
    for (const JoinSide each : both_sides) samples[each] = sample(runner, sides[each]);
    // A side that cannot be sampled may write far less than it reads, too.
    const std::uint64_t margin = samples[side] ? 2 : 8;
    if (sides[other(side)]->size_hint() < sides[side]->size_hint() / margin) side = other(side);
  }
  samples[side].reset();
  SidesBySize stored(std::move(sides), side, runner);
  stored.big_sample = samples[other(side)].get();
  // The start of a file may mislead.
  if (stored.small->size_hint() / 4 <= std::max<std::uint64_t>(stored.big->size_hint(), mib)) {
    return stored;
  }
  samples = {};
  Sides<SourcePtr> again;
  again[side] = std::move(stored.small);
  again[other(side)] = std::move(stored.big);
  return {std::move(again), other(side), runner};
}

// Guesses whether under a quarter of the big side's rows match. It tests those keys of the big
// side's sample that belong to the small side's first partition.
[[gnu::cold]] inline bool few_seem_to_match(const SidesBySize& sides, EngineRunner& runner) {
  if (sides.big_sample == nullptr) return false;
  std::array<std::uint64_t, 64> hashes{};
  std::size_t count = 0;
  sides.big_sample->show([&](Batch batch) {
    for (const Record& record : batch) {
      if (count < hashes.size() && partition_of(record.hash, sides.small->splits()) == 0) {
        hashes[count++] = record.hash;
      }
    }
  });
  std::uint64_t found = 0;  // a bit for each of `hashes`
  runner.execute(1, [&](Task& task) {
    sides.small->read_partition(0, task, [&](Batch batch) {
      for (const Record& record : batch) {
        for (std::size_t i = 0; i < count; ++i) {
          found |= std::uint64_t{hashes[i] == record.hash} << i;
        }
      }
    });
  });
  return static_cast<std::size_t>(std::popcount(found)) < count / 4;
}

}  // namespace detail

[[gnu::cold]] MRJOIN_INLINE MatchSourcePtr AutoJoin::hash_join(detail::Sides<SourcePtr> inputs,
                                                               detail::RunningJoin& state,
                                                               detail::EngineRunner& runner) const {
  using namespace detail;
  const bool saves_sort =
      AutoChoice::saves_sort(inputs.left->properties(), inputs.right->size_hint(), state, runner);
  SidesBySize sides = saves_sort ? SidesBySize(std::move(inputs), JoinSide::right, runner)
                                 : store_lighter_side(std::move(inputs), runner);
  if (!runner.is_worth_measuring(sides.small->size_hint())) {
    state.describe("reduce-side", AutoChoice::far_too_large(sides.small_side));
    return std::move(sides).shuffle(state, runner);
  }
  const Extent small = sides.small->total();
  const std::uint64_t held = small.bytes - small.spilled;
  const std::uint64_t needed = cached_table_bytes(*sides.small);
  MemoryReservation table = runner.reservation();
  const AutoChoice choice = AutoChoice::make(
      sides.small_side, held + needed, sides.big->size_hint(), held + runner.budget().free, state,
      saves_sort, [&] { return few_seem_to_match(sides, runner); }, runner);
  if (choice.caches && table.grow(needed)) {
    state.describe("map-side", choice.reason);
    return shared_as<MatchSource, StoredSideMatches>(std::move(sides.small), sides.small_side,
                                                     std::move(table), std::move(sides.big), state,
                                                     runner);
  }
  state.describe("reduce-side", choice.reason);
  filter_big_side(sides, true, state, runner);
  return std::move(sides).shuffle(state, runner);
}

[[gnu::cold]] MRJOIN_INLINE std::string AutoJoin::explain_hash_join(
    const detail::Sides<Properties>& sides, const detail::RunningJoin& state,
    detail::EngineRunner& runner) const {
  using namespace detail;
  const bool saves_sort = AutoChoice::saves_sort(sides.left, sides.right.size, state, runner);
  const JoinSide side =
      saves_sort ? JoinSide::right : smaller_side(sides.left.size, sides.right.size);
  const std::uint64_t bytes = sides[side].size;
  const std::uint64_t memory = runner.reservation().available();
  const std::string limit = message("a table may take ", readable_size(memory / 2));
  if (bytes == unknown_size) {
    return message("decided while it runs, as neither size is known: the ", name_of(side),
                   " side is stored and measured, and ", limit);
  }
  if (!runner.is_worth_measuring(bytes)) {
    return "reduce-side: " + AutoChoice::far_too_large(side);
  }
  // With rows of some 30 bytes, the index is as large as the text.
  const AutoChoice choice = AutoChoice::make(
      side, 2 * bytes, sides[other(side)].size, memory, state, saves_sort, [] { return false; },
      runner);
  return message(choice.caches ? "map-side" : "reduce-side", ", probably: at a guess ",
                 choice.reason, " (", limit, ")",
                 !choice.caches && can_filter(state, side)
                     ? "; it becomes a semi-join if most rows turn out not to match"
                     : "");
}

}  // namespace mrjoin

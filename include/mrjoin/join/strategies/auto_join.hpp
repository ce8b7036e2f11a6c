#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "mrjoin/join/strategies/map_side_join.hpp"
#include "mrjoin/join/strategies/semi_join.hpp"

namespace mrjoin {

// The default. It stores the side that looks smaller, and then chooses by that side's measured
// size, so a misleading file size may cost time but never the budget.
class AutoJoin final : public JoinStrategy {
 public:
  MatchSourcePtr join(SourcePtr left, SourcePtr right, JoinState& state,
                      Runner& runner) const override {
    using namespace detail;
    HalfStored sides(std::move(left), std::move(right), runner);
    const std::string side = message("the ", name_of(sides.small_side), " side");
    if (too_large_to_measure(sides.small->size_hint(), runner)) {
      state.describe("reduce-side",
                     side + " is the smaller, and far too large for a task's memory");
      return std::move(sides).shuffle(state, runner);
    }
    MemoryPool& pool = runner.environment().pool();
    const Extent small = sides.small->total();
    const std::uint64_t held = small.bytes - small.spilled;
    const std::uint64_t needed = cached_table_bytes(*sides.small);
    const std::string size = message(side, " makes a table of ", readable_size(held + needed));
    std::string reason = size + ", which is too much to keep in memory";
    if (!can_cache(sides.small_side, state.kind(), runner)) {
      reason = side + " is the smaller, but a cluster cannot cache it for this kind";
    } else if (partitions_pay(held + needed, sides.big->size_hint())) {
      reason = size + ", which is slower to probe than both sides are to partition";
    } else if (Reservation table(pool);
               fits(held + needed, held + pool.available()) && table.grow(needed)) {
      state.describe("map-side", size + ", which fits in memory");
      return std::make_shared<MapSideMatches>(std::move(sides.small), sides.small_side,
                                              std::move(table), std::move(sides.big), state,
                                              runner);
    }
    state.describe("reduce-side", reason);
    filter_big_side(sides, true, state, runner);
    return std::move(sides).shuffle(state, runner);
  }

  std::string explain(std::uint64_t left_bytes, std::uint64_t right_bytes, JoinKind kind,
                      Runner& runner) const override {
    using namespace detail;
    const JoinSide side = smaller_side(left_bytes, right_bytes);
    const std::uint64_t bytes = std::min(left_bytes, right_bytes);
    const std::uint64_t available = runner.environment().pool().available();
    const std::string rule =
        message("the ", name_of(side), " side is stored and measured, and a table of it may take ",
                readable_size(available / 2));
    if (!can_cache(side, kind, runner)) {
      return message("reduce-side: a cluster cannot cache the ", name_of(side),
                     " side for this kind");
    }
    if (bytes == unknown_size) return "decided while it runs, as neither size is known: " + rule;
    // With rows of some 30 bytes, the index is as large as the text.
    if (fits(2 * bytes, available) &&
        partitions_pay(2 * bytes, std::max(left_bytes, right_bytes))) {
      return "reduce-side, probably: both sides are large, and partitions are quicker to probe "
             "than one table";
    }
    if (fits(2 * bytes, available)) return "map-side, probably: " + rule + ", which should do";
    return message("reduce-side, probably: ", rule, ", which seems too little",
                   can_filter(kind, side)
                       ? "; it becomes a semi-join if most rows turn out not to match"
                       : "");
  }

 private:
  // On a cluster, measuring takes a job of its own.
  static bool too_large_to_measure(std::uint64_t size_hint, Runner& runner) {
    return !runner.shares_memory() && size_hint / 8 > runner.environment().resources().budget;
  }

  // Each probe of a table so far beyond the processor's caches waits for memory twice. That costs
  // more than storing the row does, unless there are so many rows that they would go to disk.
  static bool partitions_pay(std::uint64_t table, std::uint64_t stream) {
    return table > 256 * detail::mib && stream < 2 * table;
  }

  // The other half is for the joins that follow in a chain.
  static bool fits(std::uint64_t table, std::uint64_t available) { return table <= available / 2; }
};

}  // namespace mrjoin

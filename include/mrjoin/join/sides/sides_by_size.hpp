// What the strategies that may shuffle both sides share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/join/hash/partition_join.hpp"
#include "mrjoin/join/hash/partition_matches.hpp"
#include "mrjoin/join/sides/read_ahead.hpp"

namespace mrjoin::detail {

// The last step of a reduce-side join: a hash join of each partition.
class HashedMatches final : public PartitionMatches {
 public:
  HashedMatches(Sides<DatasetPtr> both, RunningJoin& state, EngineRunner& runner)
      : PartitionMatches(std::move(both), state) {
    // All workers can help with one partition, so start them all if the result may be large.
    const auto rows = [](const DatasetPtr& side) {
      return std::min<std::uint64_t>(side->total().records, mib);
    };
    if (runner.environment().may_use_threads() && rows(sides().left) * rows(sides().right) >= mib) {
      properties_.useful_workers = SIZE_MAX;
    }
    allow_spreading({true, true}, !state.settings().predicate, runner);
  }

 private:
  void join_all(Task& task, MatchWriter& out) override {
    board_.enter();
    {
      PartitionJoiner joiner(task, out, board_);
      for_each_partition(task, out, [&](std::size_t partition) {
        if (partition == 0) {
          join_guests(task, out, [&](const Dataset& left, const Dataset& right, MatchWriter& own) {
            PartitionJoiner(task, own, board_).join({{&left}, {&right}});
          });
        }
        joiner.join({{sides().left.get(), partition}, {sides().right.get(), partition}});
      });
    }
    board_.help(task, out);
  }

  ProbeBoard board_;
};

// Both sides get as many partitions as suit the smaller one, which is the build side, but enough
// for all workers to share the larger one.
inline std::size_t partitions_for_both(std::uint64_t small_bytes, std::uint64_t big_bytes,
                                       const Resources& resources) {
  return std::max(partitions_for(small_bytes, resources),
                  std::min(partitions_for(big_bytes, resources), 8 * resources.workers));
}

// The two sides of a join, with the one that looks smaller stored.
struct SidesBySize {
  SidesBySize(Sides<SourcePtr>&& sides, EngineRunner& runner)
      : SidesBySize(std::move(sides),
                    smaller_side(sides.left->size_hint(), sides.right->size_hint()), runner) {}

  SidesBySize(Sides<SourcePtr>&& sides, JoinSide side, EngineRunner& runner)
      : small_side(side), big(std::move(sides[other(side)])) {
    const std::uint64_t small_bytes = sides[small_side]->size_hint();
    const std::size_t partitions =
        partitions_for_both(small_bytes, big->size_hint(), runner.resources());
    // Each process gets the same number of partitions.
    const std::size_t unit = std::max<std::size_t>(
        runner.fewest_partitions(add_sizes(small_bytes, big->size_hint())), 1);
    small = store_side(runner, std::move(sides[small_side]), (partitions + unit - 1) / unit * unit);
  }

  // Stores the big side too, and returns the join of the partitions.
  MatchSourcePtr shuffle(RunningJoin& state, EngineRunner& runner) && {
    Sides<DatasetPtr> sides;
    sides[other(small_side)] = store_side(runner, std::move(big), small->splits());
    sides[small_side] = std::move(small);
    return shared_as<MatchSource, HashedMatches>(std::move(sides), state, runner);
  }

  JoinSide small_side;
  DatasetPtr small;
  SourcePtr big;
  const ReadAhead* big_sample = nullptr;  // `big` itself, if that has been sampled
};

}  // namespace mrjoin::detail

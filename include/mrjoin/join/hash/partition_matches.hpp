// The last step of a join whose sides have the same number of partitions.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/join/match_writer.hpp"

namespace mrjoin::detail {

class PartitionMatches : public MatchSource {
 public:
  PartitionMatches(Sides<DatasetPtr> sides, RunningJoin& state)
      : sides_(std::move(sides)), state_(state) {
    MRJOIN_ASSERT(sides_.left->splits() == sides_.right->splits());
    properties_ = {.size = add_sizes(sides_.left->size_hint(), sides_.right->size_hint()),
                   .lineage = {.partitioned = {sides_.left.get(), sides_.right.get()}}};
  }

  std::size_t splits() const final { return sides_.left->splits(); }

  void read(Task& task, const MatchSink& sink) final {
    MatchWriter out(state_, task, sink);
    join_all(task, out);
    out.finish();
  }

 protected:
  const Sides<DatasetPtr>& sides() const { return sides_; }

  // Lets the runner spread a hot key's records. Unless equal keys `always_pair`, no task can tell
  // whether a copied record has a partner, so the join must not need to know.
  [[gnu::cold]] void allow_spreading(Sides<bool> sides, bool always_pair, EngineRunner& runner) {
    const auto may_spread = [&](JoinSide side) {
      return sides[side] && (always_pair || !state_.needs_marks(other(side)));
    };
    always_pair_ = always_pair;
    spreading_ =
        shared<Spreading>(Spreading{{sides_.left.get(), sides_.right.get()},
                                    {may_spread(JoinSide::left), may_spread(JoinSide::right)}});
    runner.offer_spreading(spreading_);
  }

  using JoinGuests = FunctionRef<void(const Dataset& left, const Dataset& right, MatchWriter&)>;

  // Calls `join` for the guests of each side. Call it within the task's first split, which gives
  // their rows a place in the output.
  [[gnu::cold]] void join_guests(Task& task, MatchWriter& out, JoinGuests join) const {
    for (const JoinSide spread : both_sides) {
      const auto index = static_cast<std::size_t>(spread);
      const auto& guests = spreading_->guests.at(index);
      if (!guests[0]) continue;
      task.count("shuffled_records", guests.at(index)->total().records);
      out.with_copies(other(spread), always_pair_,
                      [&](MatchWriter& own) { join(*guests[0], *guests[1], own); });
    }
  }

  // Calls `join` for each partition that this task gets.
  void for_each_partition(Task& task, MatchWriter& out, FunctionRef<void(std::size_t)> join) const {
    while (const auto partition = task.next_split(splits())) {
      join(*partition);
      out.flush();
      Extent extent = sides_.left->extent(*partition);
      extent += sides_.right->extent(*partition);
      task.count("shuffled_records", extent.records);
      task.advance(extent.bytes);
    }
  }

 private:
  virtual void join_all(Task& task, MatchWriter& out) = 0;

  Sides<DatasetPtr> sides_;
  RunningJoin& state_;
  std::shared_ptr<Spreading> spreading_;
  bool always_pair_ = false;
};

}  // namespace mrjoin::detail

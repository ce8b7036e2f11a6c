// The last step of a join whose sides have the same number of partitions.
#pragma once

#include <cstddef>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/dataset.hpp"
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
};

}  // namespace mrjoin::detail

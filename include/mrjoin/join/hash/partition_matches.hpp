// The last step of a join whose sides are in as many partitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/join_writer.hpp"

namespace mrjoin::detail {

class PartitionMatches : public MatchSource {
 public:
  PartitionMatches(Sides<DatasetPtr> sides, JoinState& state)
      : sides_(std::move(sides)), state_(state) {}

  std::size_t splits() const final { return sides_.left->splits(); }
  std::uint64_t size_hint() const final {
    return add_sizes(sides_.left->size_hint(), sides_.right->size_hint());
  }
  Lineage lineage() const final { return {.partitioned = {sides_.left.get(), sides_.right.get()}}; }

  void read(Task& task, const MatchSink& sink) final {
    JoinWriter out(state_, task, sink);
    join_all(task, out);
    out.finish();
  }

 protected:
  const Sides<DatasetPtr>& sides() const { return sides_; }

  // For those that this task gets.
  void for_each_partition(Task& task, JoinWriter& out, FunctionRef<void(std::size_t)> join) const {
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
  virtual void join_all(Task& task, JoinWriter& out) = 0;

  Sides<DatasetPtr> sides_;
  JoinState& state_;
};

}  // namespace mrjoin::detail

// The last step of any strategy that shuffles both sides.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/join_writer.hpp"

namespace mrjoin {

// Joins one partition of the left side with the same one of the right.
using PartitionJoin = std::function<void(const Dataset& left, const Dataset& right,
                                         std::size_t partition, Task& task, JoinWriter& out)>;

namespace detail {

class PartitionMatches final : public MatchSource {
 public:
  PartitionMatches(Sides<DatasetPtr> sides, JoinState& state, PartitionJoin join)
      : sides_(std::move(sides)), state_(state), join_(std::move(join)) {}

  std::size_t splits() const override { return sides_.left->splits(); }
  std::uint64_t size_hint() const override {
    return add_sizes(sides_.left->size_hint(), sides_.right->size_hint());
  }
  Upstream upstream() const override {
    Upstream both = sides_.left->upstream();
    for (const std::size_t id : sides_.right->upstream().partitioned) {
      both.partitioned.push_back(id);
    }
    return both;
  }

  void read(Task& task, const MatchSink& sink) override {
    JoinWriter out(state_, task, sink);
    const PartitionJoin join = join_;
    while (const auto partition = task.next_split(splits())) {
      join(*sides_.left, *sides_.right, *partition, task, out);
      out.flush();
      Extent extent = sides_.left->extent(*partition);
      extent += sides_.right->extent(*partition);
      task.count("shuffled_records", extent.records);
      task.advance(extent.bytes);
    }
    out.finish();
  }

 private:
  Sides<DatasetPtr> sides_;
  JoinState& state_;
  PartitionJoin join_;
};

}  // namespace detail

// What a strategy returns once both sides are in as many partitions. Each task has its own copy of
// `join`, which it calls for each of its partitions.
inline MatchSourcePtr join_partitions(DatasetPtr left, DatasetPtr right, JoinState& state,
                                      PartitionJoin join) {
  if (left->splits() != right->splits()) {
    throw UsageError("join_partitions needs both sides in the same number of partitions");
  }
  return std::make_shared<detail::PartitionMatches>(
      detail::Sides<DatasetPtr>{std::move(left), std::move(right)}, state, std::move(join));
}

}  // namespace mrjoin

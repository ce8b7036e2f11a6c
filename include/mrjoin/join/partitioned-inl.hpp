#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/core/error.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/partitioned.hpp"

namespace mrjoin {
namespace detail {

class PartitionMatches final : public MatchSource {
 public:
  PartitionMatches(Sides<DatasetPtr> sides, JoinState& state, PartitionJoin join)
      : sides_(std::move(sides)), state_(state), join_(std::move(join)) {}

  std::size_t splits() const override { return sides_.left->splits(); }
  std::uint64_t size_hint() const override {
    return add_sizes(sides_.left->size_hint(), sides_.right->size_hint());
  }
  Lineage lineage() const override {
    return {.partitioned = {sides_.left.get(), sides_.right.get()}};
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

MRJOIN_INLINE MatchSourcePtr join_partitions(DatasetPtr left, DatasetPtr right, JoinState& state,
                                             PartitionJoin join) {
  if (left->splits() != right->splits()) {
    throw UsageError("join_partitions needs both sides in the same number of partitions");
  }
  return detail::shared_as<MatchSource, detail::PartitionMatches>(
      detail::Sides<DatasetPtr>{std::move(left), std::move(right)}, state, std::move(join));
}

}  // namespace mrjoin

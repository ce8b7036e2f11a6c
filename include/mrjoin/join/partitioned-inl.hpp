#pragma once

#include <cstddef>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/join/hash/partition_matches.hpp"
#include "mrjoin/join/partitioned.hpp"

namespace mrjoin {
namespace detail {

template <OnDemand...>
class CustomMatches final : public PartitionMatches {
 public:
  CustomMatches(Sides<DatasetPtr> sides, RunningJoin& state, PartitionJoin join)
      : PartitionMatches(std::move(sides), state), join_(std::move(join)) {}

 private:
  void join_all(Task& task, MatchWriter& out) override {
    const PartitionJoin join = join_;
    for_each_partition(task, out, [&](std::size_t partition) {
      join(*sides().left, *sides().right, partition, task, out);
    });
  }

  PartitionJoin join_;
};

}  // namespace detail

MRJOIN_INLINE MatchSourcePtr join_partitions(DatasetPtr left, DatasetPtr right, JoinState& state,
                                             PartitionJoin join) {
  if (left->splits() != right->splits()) {
    throw UsageError("join_partitions needs both sides in the same number of partitions");
  }
  return detail::shared_as<MatchSource, detail::CustomMatches<>>(
      detail::Sides<DatasetPtr>{std::move(left), std::move(right)}, detail::running(state),
      std::move(join));
}

}  // namespace mrjoin

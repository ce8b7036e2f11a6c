// The last step of any strategy that shuffles both sides.
#pragma once

#include <cstddef>
#include <functional>

#include "mrjoin/config.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/join_writer.hpp"

namespace mrjoin {

// Joins one partition of the left side with the same one of the right.
using PartitionJoin = std::function<void(const Dataset& left, const Dataset& right,
                                         std::size_t partition, Task& task, JoinWriter& out)>;

// Returns a strategy's last step. Both sides must have the same number of partitions. Each task has
// its own copy of `join`, which it calls for each of its partitions.
MatchSourcePtr join_partitions(DatasetPtr left, DatasetPtr right, JoinState& state,
                               PartitionJoin join);

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/partitioned-inl.hpp"
#endif

#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/source.hpp"

namespace mrjoin {

// A shuffle: reads its inputs to their ends, and stores their records in partitions.
// Equal keys share a partition, as they do in any two datasets of as many hashed partitions.
// Null keys match nothing, so only a sorted stage keeps them together.
struct Stage {
  std::vector<SourcePtr> inputs{};
  // With 0, the runner chooses as many partitions as suit the size of the inputs.
  std::size_t partitions{};
  // Each partition is ordered by key, nulls first, and then by tag.
  bool sorted{};

  // The remaining members apply only to a sorted stage.

  // Records with the same key and tag are ordered by the bytes of their values.
  bool sort_values{};
  // Partitions are ranges of keys, in order, and of about equal size.
  bool by_range{};
  // Replaces the hash: given a record and the number of partitions, it returns the record's
  // partition. Each task has its own copy.
  std::function<std::size_t(const Record&, std::size_t)> partitioner{};
};

namespace detail {

inline constexpr std::size_t max_reducers = 100'000;

// Throws a UsageError if the stage's settings contradict each other.
void check(const Stage& stage);

}  // namespace detail
}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/stage-inl.hpp"
#endif

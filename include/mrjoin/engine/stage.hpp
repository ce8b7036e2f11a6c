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
  // Default: as many as suit the size of the inputs.
  std::size_t partitions{};
  // Each partition is ordered by key, nulls first, and then by tag.
  bool sorted{};

  // The rest applies to a sorted stage.

  // And then by the bytes of the value.
  bool sort_values{};
  // Partitions are ranges of keys, in order, and of about equal size.
  bool by_range{};
  // In place of the hash: gives a record's partition, of so many. Each task has its own copy.
  std::function<std::size_t(const Record&, std::size_t)> partitioner{};
};

namespace detail {

inline constexpr std::size_t max_reducers = 100'000;

void check(const Stage& stage);

}  // namespace detail
}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/stage-inl.hpp"
#endif

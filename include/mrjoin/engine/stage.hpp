#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "mrjoin/core/source.hpp"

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

// On a cluster, unless the user says.
inline std::size_t reducers_for(std::uint64_t bytes) {
  return std::min(bytes / (256 * mib) + 1, max_reducers);
}

inline void check(const Stage& stage) {
  if (!stage.sorted && (stage.sort_values || stage.by_range || stage.partitioner)) {
    throw UsageError("sort_values, by_range and partitioner need a stage that is sorted");
  }
  if (stage.by_range && stage.partitioner) {
    throw UsageError("a total order chooses the partitions itself, so it takes no partitioner");
  }
}

// The partition of a record, unless the stage is by range.
inline std::size_t choose_partition(const decltype(Stage::partitioner)& partitioner,
                                    const Record& record, std::size_t partitions) {
  if (!partitioner) return partition_of(record.hash, partitions);
  const std::size_t partition = partitioner(record, partitions);
  if (partition < partitions) return partition;
  throw UsageError(message("the partitioner chose partition ",
                           std::to_string(static_cast<std::ptrdiff_t>(partition)),
                           ", but there are only ", partitions, ", numbered from 0"));
}

}  // namespace detail
}  // namespace mrjoin

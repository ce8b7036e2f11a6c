// How one memory budget is divided.
#pragma once

#include <algorithm>
#include <cstddef>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/core/error.hpp"
#include "mrjoin/core/options.hpp"
#include "mrjoin/platform/limits.hpp"

namespace mrjoin::detail {

// However many joins are chained, a worker runs one line of operators at a time: one that reads,
// probes of shared tables, and one that writes. So the first and the last get fixed shares, and
// only what is shared has to be counted as it is used.
//
//   |<-------- half -------->|<------- for each worker, an even share of the rest ------>|
//   |         shared         |     read_memory (1/2)     | write_memory (3/8) | buffers  |
struct Resources {
  std::size_t budget;
  std::size_t workers;
  std::size_t shared;        // cached tables, filters, and stored records that stay in memory
  std::size_t read_memory;   // a partition's table, or a merge and a reducer's values
  std::size_t write_memory;  // open pages, a sort buffer, or output that waits its turn
  std::size_t chunk;         // what a worker writes at a time
  std::size_t split;         // what it reads of an input file at a time
  std::size_t record_limit;  // the longest row of an input
};

inline Resources plan_resources(const Options& options) {
  if (options.memory != 0 && options.memory < mib) {
    throw UsageError(message("a memory budget of ", readable_size(options.memory),
                             " is below the least, 1 MiB"));
  }
  const std::size_t budget =
      options.memory != 0 ? options.memory : std::max(mib, platform::available_memory() / 4);
  // With less than 8 MiB each, more workers only make pages too small to write quickly.
  const std::size_t workers =
      std::min(options.threads != 0 ? options.threads : platform::available_cores(),
               std::max<std::size_t>(4, budget / (8 * mib)));
  const std::size_t share = budget / workers;
  const std::size_t chunk = std::min(share / 64, 256 * kib);
  const std::size_t split = std::min(chunk, 128 * kib);  // with its index, it fits a core's cache
  return {.budget = budget,
          .workers = workers,
          .shared = budget / 2,
          .read_memory = share / 4,
          .write_memory = share / 16 * 3,
          .chunk = chunk,
          .split = options.split_size != 0 ? std::min(options.split_size, split) : split,
          .record_limit = std::clamp(budget / 8, 8 * mib, 256 * mib)};
}

}  // namespace mrjoin::detail

// How one memory budget is divided.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/core/memory/memory_reservation.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/platform/limits.hpp"

namespace mrjoin::detail {

// However many joins are chained, a worker runs one line of operators at a time: one that reads,
// probes of shared hash tables, and one that writes. So the first and the last get fixed portions,
// and only the shared memory has to be counted as it is used.
//
//   |<-------- half -------->|<------- for each worker, an even part of the rest ------->|
//   |         shared         |     read_memory (1/2)     | write_memory (3/8) | buffers  |
struct Resources {
  std::size_t budget;
  std::size_t workers;
  std::size_t shared;        // hash tables, filters, and stored records that stay in memory
  std::size_t read_memory;   // a partition's hash table, or a merge and a reducer's values
  std::size_t write_memory;  // open pages, a sort buffer, or output that waits its turn
  std::size_t chunk;         // the bytes that a worker writes at a time
  std::size_t split;         // the most bytes of an input file that it reads at a time
  std::size_t record_limit;  // the longest row of an input
};

inline Resources divide_budget(std::size_t budget, std::size_t threads, std::size_t split_size) {
  // With less than 8 MiB each, more workers only make pages too small to write quickly.
  const std::size_t workers = std::min(threads, std::max<std::size_t>(4, budget / (8 * mib)));
  const std::size_t per_worker = budget / workers;
  const std::size_t chunk = std::min(per_worker / 64, 256 * kib);
  // With its index, the least split fits a core's cache. Many workers get larger ones, or they
  // would queue to hand each split on in order.
  const std::size_t split =
      std::min(per_worker / 64, 128 * kib * std::clamp<std::size_t>(workers / 8, 1, 4));
  return {.budget = budget,
          .workers = workers,
          .shared = budget / 2,
          .read_memory = per_worker / 4,
          .write_memory = per_worker / 16 * 3,
          .chunk = chunk,
          .split = split_size != 0 ? std::min(split_size, split) : split,
          .record_limit = std::clamp(budget / 8, 8 * mib, 256 * mib)};
}

// Holds a run's resources. Asking for the machine's limits takes longer than a small join does. So
// where the options leave them open, a run starts with 8 MiB and one thread, and asks once it needs
// more. No second worker starts before that, so the resources never change under one.
class Budget final : public MemoryPool {
 public:
  // The options must outlive the budget.
  explicit Budget(const Options& options)
      : options_(options), is_provisional_(options.memory == 0 || options.threads == 0) {
    if (options.memory != 0 && options.memory < mib) {
      throw UsageError(message("a memory budget of ", readable_size(options.memory),
                               " is below the least, 1 MiB"));
    }
    divide(options.memory != 0 ? options.memory : 8 * mib,
           std::max<std::size_t>(options.threads, 1));
  }

  const Resources& resources() const { return resources_; }

  // Notes that the run will handle `bytes` more, and asks for the machine's limits once the run is
  // no longer small. Call it before any decision that depends on the resources.
  void expect(std::uint64_t bytes) {
    if (!is_provisional_) return;
    expected_ += std::min<std::uint64_t>(bytes, 2 * small_run);
    if (expected_ > small_run) ask_machine();
  }

  bool ask_machine() override {
    if (!is_provisional_) return false;
    is_provisional_ = false;
    divide(options_.memory != 0 ? options_.memory : std::max(mib, platform::available_memory() / 4),
           options_.threads != 0 ? options_.threads : platform::available_cores());
    return true;
  }

 private:
  // Up to this size, the provisional resources lead to the same decisions as any larger ones.
  static constexpr std::size_t small_run = 256 * kib;

  void divide(std::size_t budget, std::size_t threads) {
    resources_ = divide_budget(budget, threads, options_.split_size);
    free = resources_.shared - std::min<std::size_t>(resources_.shared, reserved);
  }

  const Options& options_;
  bool is_provisional_;
  std::uint64_t expected_ = 0;
  Resources resources_{};
};

}  // namespace mrjoin::detail

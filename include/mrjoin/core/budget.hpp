// How one memory budget is divided.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <utility>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/core/error.hpp"
#include "mrjoin/core/machine.hpp"
#include "mrjoin/core/options.hpp"

namespace mrjoin::detail {

// However many joins are chained, a worker runs one line of operators at a time: a head that reads,
// probes of shared tables, and a tail that writes. So head and tail get fixed shares, and only
// what is shared has to be counted as it is used.
struct Resources {
  std::size_t budget;
  std::size_t workers;
  std::size_t shared;        // in all: cached tables, filters, and stored records kept in memory
  std::size_t head;          // a worker's: a partition's table, or a merge and a reducer's values
  std::size_t tail;          // a worker's: open pages, a sort buffer, or output waiting its turn
  std::size_t chunk;         // what a worker writes at a time
  std::size_t split;         // of an input file
  std::size_t record_limit;  // the longest row of an input
  std::size_t fewest_partitions = 1;
};

inline Resources plan_resources(const Options& options) {
  if (options.memory != 0 && options.memory < mib) {
    throw UsageError(message("a memory budget of ", readable_size(options.memory),
                             " is below the least, 1 MiB"));
  }
  const std::size_t budget =
      options.memory != 0 ? options.memory : std::max(mib, available_memory() / 4);
  // With less than 8 MiB each, more workers only make pages too small to write quickly.
  const std::size_t workers = std::min(options.threads != 0 ? options.threads : available_cores(),
                                       std::max<std::size_t>(4, budget / (8 * mib)));
  const std::size_t share = budget / workers;
  const std::size_t chunk = std::min(share / 64, 256 * kib);
  const std::size_t split = std::min(chunk, 128 * kib);  // with its index, it fits a core's cache
  return {.budget = budget,
          .workers = workers,
          .shared = budget / 2,
          .head = share / 4,
          .tail = share / 16 * 3,
          .chunk = chunk,
          .split = options.split_size != 0 ? std::min(options.split_size, split) : split,
          .record_limit = std::clamp(budget / 8, 8 * mib, 256 * mib)};
}

// The shared part of the budget. It outlives every reservation.
class MemoryPool {
 public:
  explicit MemoryPool(std::size_t bytes) : available_(bytes) {}
  std::size_t available() const { return available_.load(); }

 private:
  friend class Reservation;
  std::atomic<std::size_t> available_;
};

// Bytes taken from the pool, which get back there when this is destroyed.
class Reservation {
 public:
  explicit Reservation(MemoryPool& pool) : pool_(&pool) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  Reservation(Reservation&& other) noexcept
      : pool_(other.pool_), bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&&) = delete;
  ~Reservation() { release(); }

  // Fails if fewer than `keep_free` bytes would remain for others.
  [[nodiscard]] bool grow(std::size_t bytes, std::size_t keep_free = 0) {
    std::size_t available = pool_->available();
    do {
      if (available < bytes + keep_free) return false;
    } while (!pool_->available_.compare_exchange_weak(available, available - bytes));
    bytes_ += bytes;
    return true;
  }

  void release() { pool_->available_ += std::exchange(bytes_, 0); }
  std::size_t bytes() const { return bytes_; }

 private:
  MemoryPool* pool_;
  std::size_t bytes_ = 0;
};

}  // namespace mrjoin::detail

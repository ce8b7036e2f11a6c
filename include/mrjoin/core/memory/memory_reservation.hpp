#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

#include "mrjoin/config.hpp"

namespace mrjoin {
namespace detail {

// The shared half of the budget. It outlives every reservation.
class MemoryPool : public Interface {
 public:
  // Gives the pool its real size, from the machine's limits. Returns false if it had that already.
  virtual bool ask_machine() = 0;

  std::atomic<std::size_t> free = 0;
  std::atomic<std::size_t> reserved = 0;
  std::atomic<std::size_t> peak = 0;  // of `reserved`, since it was last reset
};

}  // namespace detail

// Bytes of the budget that a strategy has set aside for a structure of its own, such as a hash
// table that all workers share. The destructor gives them back. `Runner::reservation` makes one.
class MemoryReservation {
 public:
  explicit MemoryReservation(detail::MemoryPool& pool) : pool_(&pool) {}
  MemoryReservation(MemoryReservation&& other) noexcept
      : pool_(other.pool_), bytes_(std::exchange(other.bytes_, 0)) {}
  ~MemoryReservation() { release(); }

  // Returns false, and takes nothing, if fewer than `keep_free` bytes would remain for others.
  [[nodiscard]] bool grow(std::size_t bytes, std::size_t keep_free = 0) {
    return take(bytes, keep_free) || (pool_->ask_machine() && take(bytes, keep_free));
  }

  void release() {
    pool_->reserved -= bytes_;
    pool_->free += std::exchange(bytes_, 0);
  }
  std::size_t bytes() const { return bytes_; }
  // Returns how many more bytes could be reserved just now.
  std::size_t available() const {
    pool_->ask_machine();
    return pool_->free;
  }

 private:
  bool take(std::size_t bytes, std::size_t keep_free) {
    std::size_t free = pool_->free;
    do {
      if (free < bytes || free - bytes < keep_free) return false;
    } while (!pool_->free.compare_exchange_weak(free, free - bytes));
    bytes_ += bytes;
    const std::size_t reserved = pool_->reserved += bytes;
    for (std::size_t peak = pool_->peak;
         peak < reserved && !pool_->peak.compare_exchange_weak(peak, reserved);) {
    }
    return true;
  }

  detail::MemoryPool* pool_;
  std::size_t bytes_ = 0;
};

}  // namespace mrjoin

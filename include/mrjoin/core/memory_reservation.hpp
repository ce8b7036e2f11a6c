#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

namespace mrjoin {
namespace detail {

// What is free of the shared half of the budget. It outlives every reservation.
using MemoryPool = std::atomic<std::size_t>;

}  // namespace detail

// Bytes of the budget that a strategy has set aside for a structure of its own, such as a table
// that all workers share. They are given back when it is destroyed. From `Runner::reservation`.
class MemoryReservation {
 public:
  explicit MemoryReservation(detail::MemoryPool& pool) : pool_(&pool) {}
  MemoryReservation(const MemoryReservation&) = delete;
  MemoryReservation& operator=(const MemoryReservation&) = delete;
  MemoryReservation(MemoryReservation&& other) noexcept
      : pool_(other.pool_), bytes_(std::exchange(other.bytes_, 0)) {}
  MemoryReservation& operator=(MemoryReservation&&) = delete;
  ~MemoryReservation() { release(); }

  // Returns false, and takes nothing, if fewer than `keep_free` bytes would remain for others.
  [[nodiscard]] bool grow(std::size_t bytes, std::size_t keep_free = 0) {
    std::size_t free = available();
    do {
      if (free < bytes || free - bytes < keep_free) return false;
    } while (!pool_->compare_exchange_weak(free, free - bytes));
    bytes_ += bytes;
    return true;
  }

  void release() { *pool_ += std::exchange(bytes_, 0); }
  std::size_t bytes() const { return bytes_; }
  // How much it could grow by just now.
  std::size_t available() const { return pool_->load(); }

 private:
  detail::MemoryPool* pool_;
  std::size_t bytes_ = 0;
};

}  // namespace mrjoin

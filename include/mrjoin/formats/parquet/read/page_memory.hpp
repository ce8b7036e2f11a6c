// Keeps the pages of all workers within the budget.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/memory/memory_reservation.hpp"
#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/formats/parquet/spec/malformed.hpp"

namespace mrjoin::detail::parquet {

// Pools the workers' memory for reading. One that needs more than its part waits for the others to
// make room, so more threads never make a file unreadable.
class PagePool {
 public:
  class Grant {
   public:
    // Waits until the pool has that many bytes, or as many as it can ever have.
    Grant(PagePool& pool, std::size_t wanted, const Task& task) : pool_(pool) {
      const Resources& resources = resources_of(task);
      const std::size_t total = resources.read_memory * resources.workers;
      bytes_ = std::clamp(wanted, resources.read_memory, total);
      std::unique_lock lock(pool.mutex_);
      pool.waiters_.await(environment_of(task), lock, [&] { return pool.used_ + bytes_ <= total; });
      pool.used_ += bytes_;
    }
    Grant(const Grant&) = delete;
    Grant& operator=(const Grant&) = delete;
    ~Grant() {
      std::unique_lock lock(pool_.mutex_);
      pool_.used_ -= bytes_;
      pool_.waiters_.wake_ready(lock);
    }

    std::size_t bytes() const { return bytes_; }

   private:
    PagePool& pool_;
    std::size_t bytes_;
  };

 private:
  std::mutex mutex_;
  Waiters waiters_;
  std::size_t used_ = 0;
};

// Counts the buffers of one reading of a row group. Beyond its own bytes, it takes what is free of
// the budget's shared half.
class PageMemory {
 public:
  PageMemory(std::string file, std::size_t own, MemoryReservation more, std::size_t largest_value)
      : file_(std::move(file)), own_(own), more_(std::move(more)), largest_value_(largest_value) {}

  // Returns a buffer's memory, which is grown to `size` if need be. Its content is then lost.
  char* at_least(Buffer& buffer, std::size_t size) {
    if (size > buffer.size() || buffer.data() == nullptr) [[unlikely]] {
      grow(buffer, size);
    }
    return buffer.data();
  }

  // Pages differ a little in size, so a buffer is larger than the first of them.
  static std::size_t padded(std::size_t size) { return size + size / 16 + 1; }

  // All columns share this buffer, for pages that are still compressed.
  char* scratch(std::size_t size) { return at_least(scratch_, size); }

  [[gnu::always_inline]] void check_value(std::size_t size) const {
    if (size > largest_value_) [[unlikely]] {
      refuse_value();
    }
  }

 private:
  [[gnu::noinline]] void grow(Buffer& buffer, std::size_t size) {
    size = padded(size);
    used_ += size - buffer.size();
    if (const std::size_t have = own_ + more_.bytes(); used_ > have && !more_.grow(used_ - have)) {
      throw BudgetError(message(printable(file_),
                                ": a page of each column that is read takes over ",
                                readable_size(have + more_.available()),
                                ", which is all that the budget has for them: raise ",
                                Option::memory, ", or write the file with smaller pages"));
    }
    buffer = Buffer();
    buffer = Buffer(size);
  }

  [[noreturn, gnu::cold]] void refuse_value() const {
    throw InputError(file_, 0,
                     message("a value is longer than ", readable_size(largest_value_),
                             ", the limit for a row (see ", Option::memory, ")"));
  }

  std::string file_;
  std::size_t own_;
  MemoryReservation more_;
  std::size_t largest_value_;
  std::size_t used_ = 0;
  Buffer scratch_;
};

}  // namespace mrjoin::detail::parquet

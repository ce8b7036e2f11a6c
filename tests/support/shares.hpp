#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <thread>

namespace test {

// Counts the rows of each thread. A thread's first row waits for the others to have one, so the
// shares do not depend on which threads the system runs first.
class Shares {
 public:
  explicit Shares(std::size_t expected) : expected_(expected) {}

  void count() {
    std::unique_lock lock(mutex_);
    if (++rows_[std::this_thread::get_id()] > 1) return;
    has_more_.notify_all();
    has_more_.wait_for(lock, std::chrono::seconds(10), [&] { return rows_.size() >= expected_; });
  }

  // Returns how many threads have had at least that many rows.
  std::size_t with_at_least(std::size_t rows) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(rows_, [&](const auto& each) { return each.second >= rows; }));
  }

 private:
  std::size_t expected_;
  std::mutex mutex_;
  std::condition_variable has_more_;
  std::map<std::thread::id, std::size_t> rows_;
};

}  // namespace test

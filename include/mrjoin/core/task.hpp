#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "mrjoin/core/environment.hpp"
#include "mrjoin/core/file.hpp"

namespace mrjoin {

// The size of an input that cannot be measured before it is read, such as a pipe.
inline constexpr std::uint64_t unknown_size = std::numeric_limits<std::uint64_t>::max();

namespace detail {

inline std::uint64_t add_sizes(std::uint64_t a, std::uint64_t b) {
  return a > unknown_size - b ? unknown_size : a + b;
}

// What the tasks of one pass share.
struct Step {
  std::size_t number = 0;
  std::uint64_t total_bytes = 0;
  std::atomic<std::size_t> next_split = 0;
  // On a cluster: where this process's share of the splits ends, and how far into the input it is.
  std::size_t end_split = SIZE_MAX;
  std::size_t split_base = 0;
  std::atomic<std::uint64_t> done_bytes = 0;
  std::mutex progress_mutex{};
};

// What only the engine uses of a `Task`.
class TaskBase {
 public:
  TaskBase(Environment& environment, Step& step, std::size_t worker)
      : environment_(environment), step_(step), worker_(worker) {}

  std::size_t worker() const { return worker_; }
  Step& step() const { return step_; }
  Environment& environment() const { return environment_; }
  const Counters& counters() const { return counters_; }
  void count(std::string_view name, std::uint64_t amount = 1) {
    counter(counters_, name) += static_cast<std::int64_t>(amount);
  }
  void on_split_end(std::function<void()> callback) { on_split_end_ = std::move(callback); }
  void on_flush(std::function<void()> callback) { on_flush_ = std::move(callback); }

  // For a source that is slow: lets an output that shows rows as they come have those it holds.
  void flush_output() const {
    if (on_flush_) on_flush_();
  }

  // Reports that so many more bytes of the source have been read.
  void advance(std::uint64_t bytes) {
    const auto& report = environment_.options().progress;
    if (!report) return;
    step_.done_bytes += bytes;
    if (const std::unique_lock lock(step_.progress_mutex, std::try_to_lock); lock) {
      const std::uint64_t done = step_.done_bytes;
      const std::uint64_t total = step_.total_bytes;
      report({step_.number, done, total == unknown_size ? 0 : std::max(done, total)});
    }
  }

  // Waits for another task, which may instead fail and never signal.
  template <class Ready>
  void wait(std::condition_variable& signal, std::unique_lock<std::mutex>& lock,
            Ready ready) const {
    constexpr std::chrono::milliseconds patience(stop_poll_milliseconds);
    while (!signal.wait_for(lock, patience, ready)) environment_.check_stop();
  }

 protected:
  Environment& environment_;
  Step& step_;
  std::size_t worker_;
  std::optional<std::size_t> split_;
  std::function<void()> on_split_end_;
  std::function<void()> on_flush_;
  Counters counters_;
};

}  // namespace detail

// One worker's part in one pass over a source. Only that worker uses it.
class Task : public detail::TaskBase {
 public:
  using TaskBase::TaskBase;

  // Ends the current split and claims the lowest one below `splits` that no task has had.
  // All records of a split must have reached the sink before this is called again.
  std::optional<std::size_t> next_split(std::size_t splits) {
    if (split_ && on_split_end_) on_split_end_();
    split_.reset();
    check_stop();
    std::size_t next = step_.next_split.load();
    do {
      if (next >= std::min(splits, step_.end_split)) return std::nullopt;
    } while (!step_.next_split.compare_exchange_weak(next, next + 1));
    return split_ = next;
  }

  std::optional<std::size_t> split() const { return split_; }

  // Throws if the run was cancelled or has failed elsewhere. Call it in any long loop.
  void check_stop() const { environment_.check_stop(); }

  // The task's own share of a counter. The reference stays valid as long as the task.
  std::int64_t& counter(std::string_view name) { return detail::counter(counters_, name); }
};

}  // namespace mrjoin

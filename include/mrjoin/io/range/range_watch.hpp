// Keeps a slow range from holding back the rows that it has given already.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/io/range/range.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

// A range cannot say whether its next element is at hand, and to flush after each would cost more
// than the join. So another thread flushes now and then, while the worker waits for the range. The
// worker holds a lock at all other times. It does the flushing itself for the first few
// thousand elements, and for all if the run may have only one thread.
template <OnDemand...>
class FlushingWatch final : public RangeWatch {
 public:
  explicit FlushingWatch(ReadTask& reading) : reading_(reading), task_(task_of(reading)) {}

  ~FlushingWatch() override {
    if (!working_) working_.lock();
    has_ended_ = true;
    working_.unlock();
    ended_.notify_all();
  }

  void before_waiting() override {
    task_.check_stop();
    if (!output_of(task_).flush) return;
    if (!has_thread_) {
      reading_.flush();
      has_thread_ = ++flushes_ % 4096 == 0 && environment_of(task_).may_use_threads() &&
                    !thread_.start([this] { flush_until_ended(); });
    }
    if (has_thread_) working_.unlock();
  }

  void after_waiting() override {
    if (working_) return;
    working_.lock();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void flush_until_ended() noexcept {
    std::unique_lock lock(mutex_);
    try {
      while (!ended_.wait_for(lock, stop_poll_time, [&] { return has_ended_; })) reading_.flush();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  ReadTask& reading_;
  Task& task_;
  std::size_t flushes_ = 0;
  bool has_thread_ = false;
  std::mutex mutex_;
  std::unique_lock<std::mutex> working_{mutex_};
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  platform::Threads thread_;  // last, so that it is joined first
};

}  // namespace mrjoin::detail

// The threads of one run. They start when a pass first needs them, and sleep between passes.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <system_error>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

class ThreadPool {
 public:
  using Work = FunctionRef<void(std::size_t worker)>;

  ~ThreadPool() {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    has_work_.notify_all();
  }

  // Starts threads until there are `workers`, counting the caller's. Returns the reason if it
  // cannot.
  std::error_code grow(std::size_t workers) noexcept {
    while (size_ < workers) {
      if (const std::error_code error =
              threads_.start([this, worker = size_, phase = phase_] { serve(worker, phase); })) {
        return error;
      }
      ++size_;
    }
    return {};
  }

  std::size_t size() const { return size_; }

  // Returns false while `run` is under way, and so for any call from a worker.
  bool is_idle() const { return work_ == nullptr; }

  // Calls `work` on `workers` workers, of which the caller is the first, and waits for all of them.
  // `work` must not throw.
  void run(std::size_t workers, Work work) noexcept {
    MRJOIN_ASSERT(is_idle() && workers >= 1 && workers <= size_);
    std::unique_lock lock(mutex_);
    work_ = &work;
    workers_ = workers;
    busy_ = workers - 1;
    ++phase_;
    lock.unlock();
    if (workers > 1) has_work_.notify_all();
    work(0);
    lock.lock();
    is_done_.wait(lock, [&] { return busy_ == 0; });
    work_ = nullptr;
  }

 private:
  void serve(std::size_t worker, std::size_t last_phase) {
    std::unique_lock lock(mutex_);
    while (true) {
      has_work_.wait(lock,
                     [&] { return is_closing_ || (phase_ != last_phase && worker < workers_); });
      if (is_closing_) return;
      last_phase = phase_;
      lock.unlock();
      (*work_)(worker);
      lock.lock();
      if (--busy_ == 0) is_done_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_done_;
  const Work* work_ = nullptr;
  std::size_t size_ = 1;
  std::size_t phase_ = 0;    // counts the calls of `run`
  std::size_t workers_ = 0;  // the workers that take part in this phase
  std::size_t busy_ = 0;
  bool is_closing_ = false;
  platform::Threads threads_;  // last, so that they are joined first
};

}  // namespace mrjoin::detail

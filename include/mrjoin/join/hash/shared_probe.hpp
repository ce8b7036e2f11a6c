// Lets workers that have run out of partitions help those that have not, as a hot key needs.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/join/hash/probe.hpp"

namespace mrjoin::detail {

// One partition as it streams past a hash table. Several workers can take part.
class SharedProbe {
 public:
  // `table` and `pages` must outlive the probe.
  SharedProbe(const JoinTable& table, JoinSide cached, PageReader& pages, ProbeWork work)
      : table_(table), cached_(cached), pages_(pages), work_(work) {}

  // Probes one portion of the records. Returns false if none is left.
  bool step(Task& task, Buffer& memory, MatchWriter& out) {
    task.check_stop();
    task.advance(0);  // a sign of life, since a hot key may take hours and give no row
    const std::string_view records = take(memory);
    BatchReader().read(records,
                       [&](Batch batch) { probe({&table_, 1}, cached_, batch, out, work_); });
    return !records.empty();
  }

 private:
  friend class ProbeBoard;

  // Returns the next page, or only a few of its records if each may give many rows.
  std::string_view take(Buffer& memory) {
    const std::lock_guard lock(mutex_);
    if (is_withdrawn_) return {};
    const bool is_hot = table_.largest_group() >= 16;
    if (rest_.empty()) {
      const auto room = pages_.room();
      if (!room) return {};
      if (!is_hot) return pages_.next(memory.at_least(*room));
      rest_ = pages_.next(page_.at_least(*room));
    }
    std::size_t size = 0;
    for (std::size_t rows = 0; size < rest_.size() && rows < 65536;
         rows += table_.largest_group()) {
      size += stored::header(rest_.data() + size).record_size();
    }
    std::memcpy(memory.at_least(size), rest_.data(), size);
    rest_.remove_prefix(size);
    return {memory.data(), size};
  }

  const JoinTable& table_;
  JoinSide cached_;
  PageReader& pages_;
  ProbeWork work_;
  std::mutex mutex_;
  Buffer page_;
  std::string_view rest_;  // of `page_`

  // The `ProbeBoard` manages these five.
  std::atomic<bool> is_withdrawn_ = false;
  SharedProbe* next_ = nullptr;
  std::size_t helpers_ = 0;
  bool is_drained_ = false;
  std::condition_variable deserted_;
};

// The probes that are under way in one pass.
class ProbeBoard {
 public:
  // Each worker calls this before its first partition.
  void enter() {
    const std::lock_guard lock(mutex_);
    ++working_;
  }

  // Offers the probe while `work` runs, and returns once its helpers have left it too.
  void offer(SharedProbe& probe, FunctionRef<void()> work) {
    std::unique_lock lock(mutex_);
    probe.next_ = std::exchange(first_, &probe);
    lock.unlock();
    try {
      call_helper();
      work();
    } catch (...) {
      withdraw(probe);
      throw;
    }
    withdraw(probe);
  }

  // Each worker calls this after its last partition. It helps the others until all have finished.
  void help(Task& task, MatchWriter& out) {
    std::unique_lock lock(mutex_);
    MRJOIN_ASSERT(working_ > 0);
    if (--working_ == 0) waiters_.wake_ready(lock);
    help_until(task, out, lock, [&] { return working_ == 0; });
  }

  // Calls `work` with `bytes` borrowed from the pool. While other workers hold that memory, it
  // helps them. Returns false if the pool is too small even without their loans.
  [[gnu::cold]] bool with_loan(Task& task, MatchWriter& out, std::size_t bytes,
                               FunctionRef<void()> work) {
    MemoryReservation loan(environment_of(task).budget());
    std::unique_lock lock(mutex_);
    // A worker that ends a loan calls this too, so it wakes only those whom the pool can serve.
    const auto takes_loan = [&] {
      if (loan.bytes() == 0 && loan.grow(bytes)) ++loans_;
      return loan.bytes() > 0;
    };
    help_until(task, out, lock, [&] { return takes_loan() || loans_ == 0; });
    if (loan.bytes() == 0) return false;
    lock.unlock();
    work();  // if it throws, the others stop too
    lock.lock();
    loan.release();
    --loans_;
    waiters_.wake_ready(lock);
    return true;
  }

 private:
  [[gnu::noinline]] void help_until(Task& task, MatchWriter& out,
                                    std::unique_lock<std::mutex>& lock,
                                    FunctionRef<bool()> is_done) {
    Buffer memory;
    while (true) {
      waiters_.await(environment_of(task), lock,
                     [&] { return is_done() || open_probe() != nullptr; });
      if (is_done()) return;
      SharedProbe* const probe = open_probe();
      ++probe->helpers_;
      lock.unlock();
      try {
        // Each helper that finds work calls one more.
        if (probe->step(task, memory, out)) call_helper();
        while (probe->step(task, memory, out)) {
        }
      } catch (...) {
        leave(*probe);
        throw;
      }
      leave(*probe);
      lock.lock();
    }
  }

  SharedProbe* open_probe() const {
    SharedProbe* probe = first_;
    while (probe != nullptr && probe->is_drained_) probe = probe->next_;
    return probe;
  }

  void call_helper() {
    std::unique_lock lock(mutex_);
    waiters_.wake_ready(lock, 1);
  }

  [[gnu::noinline]] void leave(SharedProbe& probe) {
    const std::lock_guard lock(mutex_);
    probe.is_drained_ = true;
    if (--probe.helpers_ == 0 && probe.is_withdrawn_) probe.deserted_.notify_one();
  }

  // Waits for the helpers even after a failure, since they use the hash table. They leave after
  // their current step.
  [[gnu::noinline]] void withdraw(SharedProbe& probe) {
    std::unique_lock lock(mutex_);
    SharedProbe** link = &first_;
    while (*link != &probe) link = &(*link)->next_;
    *link = probe.next_;
    probe.is_withdrawn_ = true;
    probe.deserted_.wait(lock, [&] { return probe.helpers_ == 0; });
  }

  std::mutex mutex_;
  Waiters waiters_;
  SharedProbe* first_ = nullptr;
  std::size_t working_ = 0;
  std::size_t loans_ = 0;
};

}  // namespace mrjoin::detail

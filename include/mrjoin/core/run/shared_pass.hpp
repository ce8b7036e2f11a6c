// How the tasks of one pass wait for each other, and divide work among them.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"

namespace mrjoin::detail {

// Keeps a node in an intrusive list, linked by its `next`, for as long as this object lives.
template <class Node>
class Listed {
 public:
  Listed(Node*& first, Node& node) : first_(first), node_(node) {
    node.next = std::exchange(first, &node);
  }
  Listed(const Listed&) = delete;
  Listed& operator=(const Listed&) = delete;
  ~Listed() {
    Node** link = &first_;
    while (*link != &node_) link = &(*link)->next;
    *link = node_.next;
  }

 private:
  Node*& first_;
  Node& node_;
};

// Tasks that wait under one mutex, each for a condition of its own. A change wakes only those whose
// condition it meets, so that threads do not wake just to wait again.
class Waiters {
 public:
  void await(const Environment& environment, std::unique_lock<std::mutex>& lock,
             FunctionRef<bool()> is_ready) {
    if (is_ready()) return;
    Waiter waiter{is_ready};
    const Listed listed(first_, waiter);
    // The awaited task may fail and never signal, so this one checks for a stop, ever less often.
    for (auto time = stop_poll_time; !waiter.signal->wait_for(lock, time, is_ready);) {
      environment.check_stop();
      if (time < 8 * stop_poll_time) time *= 2;
    }
  }

  // Wakes up to `most` waiters whose condition holds. It unlocks while it signals, so that a woken
  // task need not wait for the mutex. The guarded state may therefore change during the call.
  void wake_ready(std::unique_lock<std::mutex>& lock, std::size_t most = SIZE_MAX) {
    std::vector<Signal> due;
    for (Waiter* waiter = first_; waiter != nullptr && due.size() < most; waiter = waiter->next) {
      if (waiter->is_ready()) due.push_back(waiter->signal);
    }
    if (due.empty()) return;
    lock.unlock();
    for (const Signal& signal : due) signal->notify_one();
    lock.lock();
  }

 private:
  // A signal is a shared pointer, because its waiter may leave before it is sent.
  using Signal = std::shared_ptr<std::condition_variable>;

  struct Waiter {
    FunctionRef<bool()> is_ready;
    Signal signal = shared<std::condition_variable>();
    Waiter* next = nullptr;
  };

  Waiter* first_ = nullptr;
};

// Work in several parts, which must all be done before any task goes on. The tasks that arrive
// divide the parts among them.
class SharedWork {
 public:
  // Does unclaimed parts, and then waits until all are done. The first task calls `prepare` first.
  void run(const Environment& environment, std::size_t parts, FunctionRef<void()> prepare,
           FunctionRef<void(std::size_t)> work) {
    std::unique_lock lock(mutex_);
    if (claimed_ == 0) prepare();
    while (claimed_ < parts) {
      const std::size_t part = claimed_++;
      lock.unlock();
      work(part);
      lock.lock();
      if (++done_ == parts) waiters_.wake_ready(lock);
    }
    waiters_.await(environment, lock, [&] { return done_ == parts; });
  }

 private:
  std::mutex mutex_;
  Waiters waiters_;
  std::size_t claimed_ = 0;
  std::size_t done_ = 0;
};

}  // namespace mrjoin::detail

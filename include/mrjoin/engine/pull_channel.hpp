// Lets a consumer pull the bytes that a producer on another thread pushes.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

// The producer fills one buffer while the consumer reads the other.
template <OnDemand...>
class PullChannel {
 public:
  // Starts `produce` on a thread of its own.
  PullChannel(const Environment& environment, std::function<void(PullChannel&)> produce)
      : environment_(environment) {
    const auto run = [this, produce = std::move(produce)]() noexcept {
      std::exception_ptr failure;
      try {
        produce(*this);
      } catch (...) {
        failure = std::current_exception();
      }
      const std::lock_guard lock(mutex_);
      failure_ = std::move(failure);
      has_ended_ = true;
      has_bytes_.notify_one();
    };
    throw_if(thread_.start(run), "start", "a thread to read ahead");
  }

  // Makes the producer's next `push` throw `Abandoned`, and waits for its thread to end.
  ~PullChannel() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    producers_.wake_ready(lock);
  }

  // Waits while the consumer is more than two chunks behind.
  void push(std::string_view piece) {
    std::unique_lock lock(mutex_);
    producers_.await(environment_, lock, [&] {
      return waiting_.size() < 2 * environment_.resources().chunk || is_closed_;
    });
    if (is_closed_) throw Abandoned{};
    waiting_.append(piece);
    has_bytes_.notify_one();
  }

  // Returns whole pieces, which are valid until the next call, or an empty view once the producer
  // has returned. If the producer has thrown, this rethrows after the pieces that came before.
  std::string_view pull() {
    std::unique_lock lock(mutex_);
    has_bytes_.wait(lock, [&] { return !waiting_.empty() || has_ended_; });
    if (waiting_.empty() && failure_) std::rethrow_exception(failure_);
    std::swap(waiting_, taken_);
    waiting_.clear();
    producers_.wake_ready(lock);
    return taken_.view();
  }

 private:
  const Environment& environment_;
  std::mutex mutex_;
  Waiters producers_;
  std::condition_variable has_bytes_;  // a stop reaches the consumer as the producer's failure
  ByteBuffer waiting_;
  ByteBuffer taken_;
  bool is_closed_ = false;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  platform::Threads thread_;  // last, so that it is joined first
};

}  // namespace mrjoin::detail

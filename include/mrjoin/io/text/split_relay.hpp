// Passes the offset at which the next row starts from each split of a file to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/io/files/byte_streams.hpp"
#include "mrjoin/io/text/layout.hpp"

namespace mrjoin::detail {

// A split of a plain file cannot tell where its first row starts, since it may begin inside quotes.
// The one before knows as soon as it has indexed its own text. A stream can be read only in order,
// so its splits take turns: each reads and indexes one chunk, passes the stream on, and joins that
// chunk's rows while the next one reads.
class SplitRelay {
 public:
  struct Start {
    std::uint64_t offset;  // only for a plain file
    std::uint64_t line;
    Window stream{};
  };

  // Where a split's rows are, if it has guessed their start rightly.
  struct Guess {
    std::uint64_t begin;  // the offset in the file
    std::uint64_t end;    // where the next row starts
    std::uint64_t lines;
  };

  explicit SplitRelay(const Layout& layout) : start_{layout.data_offset, layout.data_line} {}
  // This is for a stream. Its window must start at the first row.
  SplitRelay(const Layout& layout, Window stream)
      : start_{0, layout.data_line, std::move(stream)} {}

  bool is_turn_of(std::size_t split) {
    const std::lock_guard lock(mutex_);
    return split_ == split;
  }

  bool has_ended() {
    const std::lock_guard lock(mutex_);
    return has_ended_;
  }

  // Waits for that split's turn, and returns its start, which the caller may change until it calls
  // `pass`. Returns null if the stream has already ended.
  Start* take(std::size_t split, const Task& task) {
    std::unique_lock lock(mutex_);
    if (split_ != split && !has_ended_) await_turn(split, std::nullopt, task, lock);
    return has_ended_ ? nullptr : &start_;
  }

  void pass(bool has_ended = false) {
    std::unique_lock lock(mutex_);
    has_ended_ = has_ended;
    ++split_;
    call_due(lock);
  }

  // Waits for that split's turn. If the guess is right, it returns the number of the first line,
  // and the turn has passed. Otherwise the caller must `take` it.
  std::optional<std::uint64_t> confirm(std::size_t split, Guess guess, const Task& task) {
    std::unique_lock lock(mutex_);
    return await_turn(split, guess, task, lock);
  }

 private:
  struct Waiting {
    std::optional<Guess> guess;
    std::optional<std::uint64_t> line{};
    bool is_called = false;
    Waiters waiter{};
  };

  // The queue holds the splits' numbers, so that a search reads no other thread's stack.
  using Queue = std::vector<std::pair<std::size_t, Waiting*>>;

  struct Queued {
    Queue& queue;
    const Waiting& waiting;

    Queued(Queue& all, std::size_t split, Waiting& own) : queue(all), waiting(own) {
      all.emplace_back(split, &own);
    }
    Queued(const Queued&) = delete;
    Queued& operator=(const Queued&) = delete;
    ~Queued() {
      if (!waiting.is_called) {
        std::erase_if(queue, [&](const auto& each) { return each.second == &waiting; });
      }
    }
  };

  std::optional<std::uint64_t> await_turn(std::size_t split, std::optional<Guess> guess,
                                          const Task& task, std::unique_lock<std::mutex>& lock) {
    Waiting waiting{guess};
    const Queued queued(queue_, split, waiting);
    if (split_ == split) call_due(lock);
    waiting.waiter.await(environment_of(task), lock, [&] { return waiting.is_called; });
    return waiting.line;
  }

  // Wakes the worker whose turn it is. If its guess is right, this passes the turn on for it.
  // Otherwise each would have to wake before the next could, and a queue of sleepers would never
  // clear.
  void call_due(std::unique_lock<std::mutex>& lock) {
    const auto is_due = [&](const auto& each) { return each.first == split_ || has_ended_; };
    for (auto due = std::ranges::find_if(queue_, is_due); due != queue_.end();
         due = std::ranges::find_if(queue_, is_due)) {
      Waiting& waiting = *due->second;
      queue_.erase(due);
      if (waiting.guess && waiting.guess->begin == start_.offset) {
        waiting.line = std::exchange(start_.line, start_.line + waiting.guess->lines);
        start_.offset = waiting.guess->end;
        ++split_;
      }
      waiting.is_called = true;
      waiting.waiter.wake_ready(lock);
    }
  }

  std::mutex mutex_;
  Queue queue_;
  std::size_t split_ = 0;
  bool has_ended_ = false;
  Start start_;
};

}  // namespace mrjoin::detail

// Passes the offset at which the next row starts from each split of a file to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>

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

  // Waits for that split's turn, and returns its start, which the caller may change until it calls
  // `pass`. Returns null if the stream has already ended.
  Start* take(std::size_t split, const Task& task) {
    std::unique_lock lock(mutex_);
    waiters_.await(environment_of(task), lock, [&] { return split_ == split || has_ended_; });
    return has_ended_ ? nullptr : &start_;
  }

  void pass(bool has_ended = false) {
    std::unique_lock lock(mutex_);
    has_ended_ = has_ended;
    ++split_;
    pass_right_guesses();
    waiters_.wake_ready(lock);
  }

  // Waits for that split's turn. If the guess is right, it returns the number of the first line,
  // and the turn has passed. Otherwise the caller must `take` it.
  std::optional<std::uint64_t> confirm(std::size_t split, Guess guess, const Task& task) {
    std::unique_lock lock(mutex_);
    Waiting waiting{split, guess};
    const Listed listed(waiting_, waiting);
    if (split_ == split) {
      pass_right_guesses();
      waiters_.wake_ready(lock);
    }
    waiters_.await(environment_of(task), lock, [&] { return split_ >= split; });
    return waiting.line;
  }

 private:
  struct Waiting {
    std::size_t split;
    Guess guess;
    std::optional<std::uint64_t> line{};
    Waiting* next = nullptr;
  };

  // Passes the turn on for each waiting worker whose guess is right. Otherwise each would have to
  // wake before the next could, and a queue of sleepers would never clear.
  void pass_right_guesses() {
    for (Waiting* each = waiting_; each != nullptr;) {
      if (each->split != split_ || each->guess.begin != start_.offset) {
        each = each->next;
        continue;
      }
      each->line = start_.line;
      start_.offset = each->guess.end;
      start_.line += each->guess.lines;
      ++split_;
      each = waiting_;
    }
  }

  std::mutex mutex_;
  Waiters waiters_;
  Waiting* waiting_ = nullptr;
  std::size_t split_ = 0;
  bool has_ended_ = false;
  Start start_;
};

}  // namespace mrjoin::detail

// One file of a text input.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "mrjoin/core/shared_pass.hpp"
#include "mrjoin/io/byte_streams.hpp"
#include "mrjoin/io/text/layout.hpp"

namespace mrjoin::detail {

// A split cannot tell by itself where its first row starts, since it may begin inside quotes.
// So each one is told that by the one before, which knows as soon as it has indexed its own text.
class RowStartRelay {
 public:
  struct Position {
    std::uint64_t offset;
    std::uint64_t line;
  };

  explicit RowStartRelay(Position start) : position_(start) {}

  std::optional<Position> try_take(std::size_t split) {
    const std::lock_guard lock(mutex_);
    return split_ == split ? std::optional(position_) : std::nullopt;
  }

  Position take(std::size_t split, const Task& task) {
    std::unique_lock lock(mutex_);
    await_task(task.environment(), passed_, lock, [&] { return split_ == split; });
    return position_;
  }

  void pass(Position next) {
    {
      const std::lock_guard lock(mutex_);
      position_ = next;
      ++split_;
    }
    passed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  std::size_t split_ = 0;
  Position position_;
};

// Compressed text can be unpacked only in order. So workers take turns: each unpacks and indexes
// one chunk, passes the stream on, and joins that chunk's rows while the next one unpacks.
class StreamRelay {
 public:
  // The window is at the first row.
  StreamRelay(Window& window, std::uint64_t line) : line_(line) { rest_.take_over(window, 0); }

  // Returns false if the stream has ended before that split.
  bool take(std::size_t split, const Task& task, Window& window, std::uint64_t& line) {
    std::unique_lock lock(mutex_);
    await_task(task.environment(), passed_, lock, [&] { return split_ == split || has_ended_; });
    if (has_ended_) return false;
    window.take_over(rest_, 0);
    line = line_;
    return true;
  }

  void pass(Window& window, std::size_t consumed, std::uint64_t line, bool has_ended) {
    {
      const std::lock_guard lock(mutex_);
      rest_.take_over(window, consumed);
      line_ = line;
      has_ended_ = has_ended;
      ++split_;
    }
    passed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  std::size_t split_ = 0;
  Window rest_;
  std::uint64_t line_;
  bool has_ended_ = false;
};

// A file that is being read. A large plain one is read in many splits, and so is a large stream
// that is the whole input. Any other is one split.
struct TextFile {
  InputFile input;
  std::string name;
  std::shared_ptr<const Layout> layout{};       // set once its top has been read
  std::unique_ptr<RowStartRelay> relay{};       // of a plain file in many splits
  std::unique_ptr<StreamRelay> stream_relay{};  // of a stream in many splits
  std::unique_ptr<Window> window{};             // of a stream whose top has been read
};

// How to read the top of an input's files.
struct TopReader {
  std::string encoding;
  // It gets the first file of the input that has columns, if any yet. Workers call it at once.
  std::function<Layout(Window&, const TextFile&, const TextFile* first)> inspect;
};

}  // namespace mrjoin::detail

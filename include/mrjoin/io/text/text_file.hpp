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

// A file that is being read. A large plain one is read in many splits. Any other is one split, and
// is read as a stream.
struct TextFile {
  InputFile input;
  std::string name;
  std::shared_ptr<const Layout> layout{};  // set once its top has been read
  std::unique_ptr<RowStartRelay> relay{};  // of a file in many splits
  std::unique_ptr<Window> window{};        // of a stream whose top has been read
};

// How to read the top of an input's files.
struct TopReader {
  std::string encoding;
  // It gets the first file of the input that has columns, if any yet. Workers call it at once.
  std::function<Layout(Window&, const TextFile&, const TextFile* first)> inspect;
};

}  // namespace mrjoin::detail

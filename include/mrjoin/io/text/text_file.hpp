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

#include "mrjoin/io/byte_streams.hpp"
#include "mrjoin/io/text/layout.hpp"

namespace mrjoin::detail {

// A split cannot tell by itself where its first row starts, since it may begin inside quotes.
// So each one hears from the one before, which knows as soon as it has indexed its own text.
class Baton {
 public:
  struct Position {
    std::uint64_t offset;
    std::uint64_t line;
  };

  explicit Baton(Position start) : position_(start) {}

  std::optional<Position> try_take(std::size_t split) {
    const std::lock_guard lock(mutex_);
    return split_ == split ? std::optional(position_) : std::nullopt;
  }

  Position take(std::size_t split, const Task& task) {
    std::unique_lock lock(mutex_);
    task.wait(passed_, lock, [&] { return split_ == split; });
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
  std::unique_ptr<Baton> baton{};          // of a file in many splits
  std::unique_ptr<Window> window{};        // of a stream whose top has been read
};

// Reads the top of a file, given the first file of the input that has columns, if any yet.
// Workers call it at once.
using Inspect = std::function<Layout(Window&, const TextFile&, const TextFile* first)>;

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "mrjoin/core/run/compression.hpp"

namespace mrjoin::detail {

// A sliding window over a stream. Filling and dropping may move its bytes in memory.
class Window {
 public:
  // This many bytes past the end may be loaded, though their content is unspecified.
  static constexpr std::size_t padding = 64;

  // Starts on a new stream, and reuses the memory. `offset` is where the stream starts in its file.
  void open(ByteStreamPtr stream, std::uint64_t offset = 0) {
    stream_ = std::move(stream);
    offset_ = offset;
    bytes_.clear();
  }

  // Takes the stream of another window, and a copy of that one's bytes from `start` on.
  void take_over(Window& from, std::size_t start) {
    open(std::move(from.stream_), from.offset_ + start);
    bytes_.room(from.size() - start + 1 + padding);
    bytes_.append_long(from.view().substr(start));
  }

  // Reads until the window holds `size` bytes, or the stream ends. Returns whether it holds them.
  bool fill(std::size_t size) { return fill(size, size); }

  // Reads until the window holds `least` bytes, but takes up to `most` if they arrive with those.
  bool fill(std::size_t least, std::size_t most) {
    while (stream_ && bytes_.size() < least) read_once(most);
    return bytes_.size() >= least;
  }

  // Fills the window as `fill` does, but gives up at the deadline. Only then does it return false.
  bool fill_by(std::size_t size, Deadline deadline) {
    while (stream_ && bytes_.size() < size) {
      if (!stream_->ready_by(deadline)) return false;
      read_once(size);
    }
    return true;
  }

  bool ready_by(Deadline deadline) { return !stream_ || stream_->ready_by(deadline); }

  void drop(std::size_t count) {
    MRJOIN_ASSERT(count <= size());
    if (count == 0) return;
    std::memmove(bytes_.data(), bytes_.data() + count, bytes_.size() - count);
    bytes_.truncate(bytes_.size() - count);
    offset_ += count;
  }

  // Once the stream has ended, adds a line feed if its last line has none. It first removes the
  // Ctrl-Z with which DOS ends a file.
  void end_last_line() {
    if (!at_end()) return;
    if (view().ends_with('\x1a')) bytes_.truncate(bytes_.size() - 1);
    if (!bytes_.empty() && !view().ends_with('\n')) bytes_.append_raw('\n');
  }

  std::string_view view() const { return bytes_.view(); }
  std::size_t size() const { return bytes_.size(); }
  std::uint64_t offset() const { return offset_; }
  bool at_end() const { return !stream_; }

 private:
  void read_once(std::size_t size) {
    // Growing by steps keeps a length that damaged data claims from being allocated unread.
    const std::size_t wanted = std::min(size - bytes_.size(), std::max(mib, bytes_.size()));
    char* to = bytes_.room(wanted + 1 + padding);
    const std::size_t count = stream_->read({to, wanted});
    bytes_.set_end(to + count);
    if (count == 0) stream_.reset();
  }

  ByteStreamPtr stream_;
  ByteBuffer bytes_;
  std::uint64_t offset_ = 0;
};

}  // namespace mrjoin::detail

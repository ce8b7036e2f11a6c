// Bytes that are appended, in memory and then in a spill file, and are read back by offset.
// Everything that spills is stored in one of these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin::detail {

class File;

// One task appends to it. After `flush` or `seal`, any tasks may read it at once.
class RecordLog {
 public:
  // It writes to the file whenever it holds `memory` bytes. Linux caches a write in units as large
  // as its size and alignment allow, so a power of two repays the copy.
  RecordLog(Environment& environment, std::size_t memory)
      : environment_(&environment), memory_(memory) {}

  std::uint64_t size() const { return on_disk_ + tail_.size(); }
  std::uint64_t spilled() const { return on_disk_; }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    if (bytes.size() > memory_ - tail_.size()) [[unlikely]] {
      return spill(bytes);
    }
    tail_.append(bytes);
  }

  // Appends the size of `bytes` and then the bytes, for `read_entry`.
  [[gnu::always_inline]] void append_entry(std::string_view bytes) {
    const std::size_t size = bytes.size();
    append({reinterpret_cast<const char*>(&size), sizeof size});
    append(bytes);
  }

  // Moves all bytes to the file, and gives the memory back.
  void flush();

  // Prepares for `read_entry`. It leaves all bytes in memory if none has spilled, and otherwise
  // flushes.
  void seal() {
    if (on_disk_ > 0) flush();
  }

  // Empties the log, but keeps the memory and the file for what is appended next.
  void clear() {
    tail_.clear();
    on_disk_ = 0;
  }

  // Copies bytes of a log that has been flushed.
  void read(std::uint64_t offset, std::span<char> to) const;

  // One reader's buffer of the file. Copies share the buffer until one of them moves on.
  struct Window {
    std::shared_ptr<Buffer> bytes;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  // Returns the entry at `offset`, and advances `offset` past it. The result is valid until the
  // window's next use. A window can only move forward.
  [[gnu::always_inline]] std::string_view read_entry(std::uint64_t& offset, Window& window) const {
    const auto size = load<std::size_t>(locate(offset, sizeof(std::size_t), window));
    offset += sizeof size + size;
    return {locate(offset - size, size, window), size};
  }

 private:
  [[gnu::always_inline]] const char* locate(std::uint64_t offset, std::size_t size,
                                            Window& window) const {
    if (on_disk_ == 0) [[likely]] {
      return tail_.data() + offset;
    }
    if (offset + size > window.end) fetch(offset, size, window);
    return window.bytes->data() + (offset - window.begin);
  }

  void spill(std::string_view bytes);
  void write(std::string_view bytes);
  void fetch(std::uint64_t offset, std::size_t size, Window& window) const;

  Environment* environment_;
  std::size_t memory_;
  std::shared_ptr<File> file_;  // null until it is needed
  std::uint64_t on_disk_ = 0;
  ByteBuffer tail_;  // the bytes after those on disk
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/record_log-inl.hpp"
#endif

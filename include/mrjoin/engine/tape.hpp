// The values of one key, kept so that they can be read again: in memory, or on disk if need be.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/encoding.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin::detail {

class SpillFile;

// Each value is its size, in eight bytes, and then itself.
class Tape {
 public:
  // A stretch of the tape.
  struct Section {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::size_t count = 0;
    std::uint8_t tag = 0;
  };

  // What one reader holds of a tape on disk. Copies share it until one of them moves on.
  struct View {
    std::shared_ptr<Buffer> bytes;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  Tape(Task& task, std::size_t memory, Encoding encoding);

  void clear() {
    bytes_.clear();
    on_disk_ = 0;
    sections_.clear();
  }

  // In the order of tags.
  [[gnu::always_inline]] void append(std::uint8_t tag, std::string_view value) {
    if (sections_.empty() || sections_.back().tag != tag) {
      const std::uint64_t at = on_disk_ + bytes_.size();
      sections_.push_back({at, at, 0, tag});
    }
    sections_.back().end += sizeof(std::size_t) + value.size();
    ++sections_.back().count;
    bytes_.append_raw(value.size());
    // Half, because the buffer doubles as it grows.
    if (bytes_.size() + value.size() > memory_ / 2) [[unlikely]] {
      return write_out(value);
    }
    bytes_.append(value);
  }

  // Call it after `append` and before `read`.
  void seal() {
    if (on_disk_ > 0 && !bytes_.empty()) write_out({});
  }

  Section all() const {
    Section whole;
    for (const Section& section : sections_) {
      whole.end = section.end;
      whole.count += section.count;
    }
    return whole;
  }

  Section tagged(std::size_t tag) const {
    for (const Section& section : sections_) {
      if (section.tag == tag) return section;
    }
    return {};
  }

  // The value at `offset`, which moves past it.
  [[gnu::always_inline]] std::string_view read(std::uint64_t& offset, View& view) const {
    const auto size = load<std::size_t>(locate(offset, sizeof(std::size_t), view));
    offset += sizeof size + size;
    return {locate(offset - size, size, view), size};
  }

  Encoding encoding() const { return encoding_; }
  const Task& task() const { return task_; }

 private:
  // What is in memory, and then `more`.
  void write_out(std::string_view more);

  [[gnu::always_inline]] const char* locate(std::uint64_t offset, std::size_t size,
                                            View& view) const {
    if (on_disk_ == 0) [[likely]] {
      return bytes_.data() + offset;
    }
    if (offset + size > view.end) fetch(offset, size, view);
    return view.bytes->data() + (offset - view.begin);
  }

  void fetch(std::uint64_t offset, std::size_t size, View& view) const;

  Task& task_;
  std::size_t memory_;
  Encoding encoding_;
  ByteBuffer bytes_;
  std::shared_ptr<SpillFile> file_;  // null until it is needed
  std::uint64_t on_disk_ = 0;
  std::vector<Section> sections_;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/tape-inl.hpp"
#endif

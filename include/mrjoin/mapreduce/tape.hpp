// The values of one key, kept so that they can be read again: in memory, or on disk if need be.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "mrjoin/core/encoding.hpp"
#include "mrjoin/engine/spill_file.hpp"

namespace mrjoin::detail {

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

  Tape(Task& task, std::size_t memory, Encoding encoding)
      : task_(task), memory_(memory), encoding_(encoding) {}

  void clear() {
    bytes_.clear();
    file_.rewind();
    sections_.clear();
  }

  // In the order of tags.
  [[gnu::always_inline]] void append(std::uint8_t tag, std::string_view value) {
    if (sections_.empty() || sections_.back().tag != tag) {
      const std::uint64_t at = file_.size() + bytes_.size();
      sections_.push_back({at, at, 0, tag});
    }
    sections_.back().end += sizeof(std::size_t) + value.size();
    ++sections_.back().count;
    bytes_.append_raw(value.size());
    // Half, because the buffer doubles as it grows.
    if (bytes_.size() + value.size() > memory_ / 2) [[unlikely]] {
      write_out();
      return file_.append(task_, value);
    }
    bytes_.append(value);
  }

  // Ends the writing.
  void seal() {
    if (file_.size() == 0) return;
    write_out();
    task_.count("spilled_groups");
  }

  Section all() const {
    Section whole{.end = sections_.back().end};
    for (const Section& section : sections_) whole.count += section.count;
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
  void write_out() {
    file_.append(task_, bytes_.view());
    bytes_.clear();
  }

  [[gnu::always_inline]] const char* locate(std::uint64_t offset, std::size_t size,
                                            View& view) const {
    if (file_.size() == 0) [[likely]] {
      return bytes_.data() + offset;
    }
    if (offset + size > view.end) fetch(offset, size, view);
    return view.bytes->data() + (offset - view.begin);
  }

  [[gnu::noinline]] void fetch(std::uint64_t offset, std::size_t size, View& view) const {
    task_.check_stop();
    size = std::max(size, std::min({memory_ / 8, 32 * kib, file_.size() - offset}));
    if (view.bytes.use_count() != 1) view.bytes = std::make_shared<Buffer>();
    file_.read(offset, {view.bytes->at_least(size), size});
    view.begin = offset;
    view.end = offset + size;
  }

  Task& task_;
  std::size_t memory_;
  Encoding encoding_;
  ByteBuffer bytes_;
  SpillFile file_;
  std::vector<Section> sections_;
};

}  // namespace mrjoin::detail

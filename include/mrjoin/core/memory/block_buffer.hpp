// Gathers what is appended to a file into blocks whose size is a power of two.
//
// Linux can cache a write in units as large as its size and alignment allow, and fewer units cost
// it less. So whole blocks repay the copy, and are quicker to read back and to free too.
#pragma once

#include <bit>
#include <cstddef>
#include <string_view>

#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin::detail {

class BlockBuffer {
 public:
  // It takes its memory at the first `append`.
  explicit BlockBuffer(std::size_t memory) : block_size_(std::bit_floor(memory)) {}

  std::size_t pending() const { return block_.size(); }

  // Calls `write(block)` for each block that the bytes fill.
  template <class Write>
  void append(std::string_view bytes, Write write) {
    block_.reserve(block_size_);
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, block_size_ - pending());
      block_.append_long(part);
      bytes.remove_prefix(part.size());
      if (pending() < block_size_) return;
      write(block_.view());
      block_.clear();
    }
  }

  // Calls `write` for what is left, and gives the memory back.
  template <class Write>
  void finish(Write write) {
    if (!block_.empty()) write(block_.view());
    block_ = {};
  }

 private:
  std::size_t block_size_;
  ByteBuffer block_;
};

}  // namespace mrjoin::detail

// DELTA_BINARY_PACKED: blocks of differences, each cut into miniblocks with a width of their own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mrjoin/formats/parquet/spec/malformed.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail::parquet {

// The bytes must be followed by `page_padding`.
class DeltaReader {
 public:
  explicit DeltaReader(std::string_view bytes) : rest_(bytes) {
    const std::uint64_t block = take_varint(rest_);
    miniblocks_ = take_varint(rest_);
    const std::uint64_t count = take_varint(rest_);
    last_ = static_cast<std::uint64_t>(take_zigzag(rest_));
    require(block > 0 && block <= INT32_MAX && miniblocks_ > 0 && miniblocks_ <= block &&
                block % (8 * miniblocks_) == 0,
            "delta-encoded values have blocks of an odd size");
    miniblock_size_ = block / miniblocks_;
    has_first_ = count > 0;
    unstarted_ = count - (has_first_ ? 1 : 0);
  }

  bool is_done() const { return !has_first_ && left_ == 0 && unstarted_ == 0; }

  [[gnu::always_inline]] std::uint64_t next() {
    if (left_ == 0) [[unlikely]] {
      if (std::exchange(has_first_, false)) return last_;
      start_miniblock();
    }
    --left_;
    const auto bits = static_cast<std::uint64_t>(load<UInt128>(packed_ + bit_ / 8) >> bit_ % 8);
    bit_ += width_;
    return last_ += least_ + (bits & mask_);
  }

  // Returns the bytes after all numbers.
  std::string_view after() const {
    DeltaReader skipper = *this;
    while (skipper.unstarted_ > 0) skipper.start_miniblock();
    return skipper.rest_;
  }

 private:
  void start_miniblock() {
    require(unstarted_ > 0, "a page lacks some of its values");
    if (widths_.empty()) {
      least_ = static_cast<std::uint64_t>(take_zigzag(rest_));
      widths_ = take(rest_, miniblocks_);
    }
    width_ = take_byte(widths_);
    require(width_ <= 64, "packed numbers are too wide");
    mask_ = static_cast<std::uint64_t>((UInt128{1} << width_) - 1);
    left_ = std::min(miniblock_size_, unstarted_);
    unstarted_ -= left_;
    // The last miniblock may lack its padding.
    const std::size_t needed = (left_ * width_ + 7) / 8;
    packed_ = take(rest_, std::clamp(rest_.size(), needed, miniblock_size_ / 8 * width_)).data();
    bit_ = 0;
  }

  std::string_view rest_;
  std::size_t miniblocks_;
  std::size_t miniblock_size_;
  std::size_t unstarted_;  // the differences in later miniblocks
  bool has_first_;
  std::uint64_t last_;
  std::uint64_t least_ = 0;
  std::string_view widths_;  // of the block's later miniblocks
  unsigned width_ = 0;
  std::uint64_t mask_ = 0;
  const char* packed_ = nullptr;
  std::size_t bit_ = 0;
  std::size_t left_ = 0;
};

}  // namespace mrjoin::detail::parquet

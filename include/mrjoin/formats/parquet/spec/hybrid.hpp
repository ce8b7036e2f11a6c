// The encoding of levels and dictionary indices: runs of one number, and groups of eight that are
// packed in bits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/formats/parquet/spec/thrift.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail::parquet {

// Decoders load whole words, so this many bytes after a page must be readable.
inline constexpr std::size_t page_padding = 16;

class HybridDecoder {
 public:
  HybridDecoder() = default;
  HybridDecoder(std::string_view bytes, unsigned width) : rest_(bytes), width_(width) {
    require(width <= 32, "packed numbers are too wide");
  }

  // Returns the highest of the numbers.
  template <class Number>
  std::uint32_t read(Number* to, std::size_t count) {
    std::uint32_t highest = 0;
    while (count > 0) {
      while (left_ == 0) start_run();
      const std::size_t some = std::min(count, left_);
      if (packed_ == nullptr) std::fill_n(to, some, static_cast<Number>(value_));
      highest = std::max(highest, packed_ == nullptr ? value_
                                  : width_ <= 14     ? unpack<4>(to, some)
                                                     : unpack<1>(to, some));
      to += some;
      count -= some;
      left_ -= some;
    }
    return highest;
  }

  // Skips `count` numbers and returns true, if they are all in one run of that value.
  bool skip_run_of(std::uint32_t value, std::size_t count) {
    while (left_ == 0) start_run();
    if (packed_ != nullptr || value_ != value || left_ < count) return false;
    left_ -= count;
    return true;
  }

 private:
  void start_run() {
    const std::uint64_t header = take_varint(rest_);
    require(header <= UINT32_MAX, "a run is too long");
    packed_ = nullptr;
    left_ = header / 2;
    if (header % 2 == 0) {
      value_ = static_cast<std::uint32_t>(load_short(take(rest_, (width_ + 7) / 8)));
      return;
    }
    // Some writers leave out the padding of the last group.
    const std::string_view bytes = take(rest_, std::min(left_ * width_, rest_.size()));
    left_ = width_ == 0 ? 8 * left_ : 8 * bytes.size() / width_;
    packed_ = bytes.data();
    bit_ = 0;
  }

  // Each load gives `Step` numbers, which must fit its 57 useful bits. Returns the highest.
  template <std::size_t Step, class Number>
  std::uint32_t unpack(Number* to, std::size_t count) {
    const char* const packed = packed_;
    const std::size_t width = width_;
    const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
    std::uint64_t highest = 0;
    std::size_t bit = bit_;
    for (; count >= Step; count -= Step, bit += Step * width) {
      std::uint64_t word = load<std::uint64_t>(packed + bit / 8) >> bit % 8;
      MRJOIN_UNROLL(4)
      for (std::size_t i = 0; i < Step; ++i) {
        *to++ = static_cast<Number>(word & mask);
        highest = std::max(highest, word & mask);
        word >>= width;
      }
    }
    bit_ = bit;
    if constexpr (Step > 1) highest = std::max<std::uint64_t>(highest, unpack<1>(to, count));
    return static_cast<std::uint32_t>(highest);
  }

  std::string_view rest_;
  unsigned width_ = 0;
  std::size_t left_ = 0;  // of the current run
  std::uint32_t value_ = 0;
  const char* packed_ = nullptr;  // null in a run of `value_`
  std::size_t bit_ = 0;
};

inline void append_run_header(ByteBuffer& to, std::size_t header) {
  std::string bytes;
  append_varint(bytes, header);
  to.append_long(bytes);
}

inline void append_run(ByteBuffer& to, std::uint32_t value, std::size_t count, unsigned width) {
  append_run_header(to, 2 * count);
  to.append_long({reinterpret_cast<const char*>(&value), (width + 7) / 8});
}

template <class Number>
void append_packed(ByteBuffer& to, std::span<const Number> numbers, unsigned width) {
  if (numbers.empty()) return;
  const std::size_t groups = (numbers.size() + 7) / 8;
  append_run_header(to, 2 * groups + 1);
  char* out = to.room(groups * width + 8);
  char* const end = out + groups * width;
  std::fill_n(end - width, width, '\0');
  std::uint64_t word = 0;
  std::size_t bits = 0;
  const auto put = [&](std::uint64_t more, std::size_t count) MRJOIN_INLINED {
    word |= more << bits;
    bits += count;
    store(out, word);
    out += bits / 8;
    word >>= bits / 8 * 8;
    bits %= 8;
  };
  // Four narrow numbers go at once, which shortens the chain of dependent steps.
  for (; width <= 14 && numbers.size() >= 4; numbers = numbers.subspan(4)) {
    const auto pair = [&](std::size_t at) {
      return numbers[at] | std::uint64_t{numbers[at + 1]} << width;
    };
    put(pair(0) | pair(2) << 2 * width, 4 * width);
  }
  for (const Number number : numbers) put(number, width);
  to.set_end(end);
}

template <class Number>
void append_hybrid(ByteBuffer& to, std::span<const Number> numbers, unsigned width) {
  constexpr std::size_t shortest_run = 16;
  std::size_t unwritten = 0;
  for (std::size_t at = 0; at + shortest_run <= numbers.size();) {
    std::size_t end = at;
    if (numbers[at] == numbers[at + shortest_run - 1] && numbers[at] == numbers[at + 1]) {
      while (end < numbers.size() && numbers[end] == numbers[at]) ++end;
    }
    if (end - at < shortest_run) {
      at += 8;
      continue;
    }
    append_packed(to, numbers.subspan(unwritten, at - unwritten), width);
    append_run(to, numbers[at], end - at, width);
    unwritten = at = end;
  }
  append_packed(to, numbers.subspan(unwritten), width);
}

}  // namespace mrjoin::detail::parquet

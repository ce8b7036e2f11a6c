// Inline operations on short byte strings, where a call into libc would cost more than the work.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8,
              "mrjoin needs a 64-bit little-endian processor");

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t cache_line = 64;

template <class T>
[[gnu::always_inline]] inline T load(const char* from) {
  T value;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <class T>
[[gnu::always_inline]] inline void store(char* to, T value) {
  std::memcpy(to, static_cast<const void*>(&value), sizeof value);
}

// Copies from Width to 2 * Width bytes with two moves, which may overlap.
template <std::size_t Width>
[[gnu::always_inline]] inline void copy_ends(char* to, const char* from, std::size_t size) {
  std::memcpy(to, from, Width);
  std::memcpy(to + size - Width, from + size - Width, Width);
}

// Returns the offsets of four 32-bit words that cover any size from 4 to 16. Most keys and fields
// have such a size, and a branch on whether it is below 8 would often be mispredicted.
[[gnu::always_inline]] inline std::array<std::size_t, 4> quarters(std::size_t size) {
  const std::size_t step = size / 8 * 4;
  return {0, step, size - 4 - step, size - 4};
}

// Returns the end of the copy.
[[gnu::always_inline]] inline char* copy_bytes(char* to, std::string_view bytes) {
  const char* from = bytes.data();
  std::size_t size = bytes.size();
  // Hides the source from GCC, which would warn of reads in branches that a literal never takes.
  hide_from_optimizer(from);
  if (size <= 16) {
    if (size >= 4) {
      MRJOIN_UNROLL(4)
      for (const std::size_t at : quarters(size)) std::memcpy(to + at, from + at, 4);
    } else if (size > 0) {
      to[0] = from[0];
      to[size / 2] = from[size / 2];
      to[size - 1] = from[size - 1];
    }
  } else if (size <= 32) {
    copy_ends<16>(to, from, size);
  } else if (size <= 64) {
    copy_ends<32>(to, from, size);
  } else {
    std::memcpy(to, from, size);
  }
  return to + size;
}

// Loads up to eight bytes as a little-endian word, padded with zeros.
[[gnu::always_inline]] inline std::uint64_t load_short(std::string_view bytes) {
  const char* data = bytes.data();
  const std::size_t size = bytes.size();
  const auto byte = [data](std::size_t at) {
    return std::uint64_t{load<std::uint8_t>(data + at)} << (8 * at);
  };
  if (size >= 4) {
    return load<std::uint32_t>(data) | std::uint64_t{load<std::uint32_t>(data + size - 4)}
                                           << (8 * (size - 4));
  }
  return size == 0 ? 0 : byte(0) | byte(size / 2) | byte(size - 1);
}

template <class Word>
[[gnu::always_inline]] inline bool equal_ends(const char* a, const char* b, std::size_t size) {
  const std::size_t last = size - sizeof(Word);
  return ((load<Word>(a) ^ load<Word>(b)) | (load<Word>(a + last) ^ load<Word>(b + last))) == 0;
}

[[gnu::always_inline]] inline bool equal_bytes(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  if (size > 16) return std::memcmp(a.data(), b.data(), size) == 0;
  if (size >= 8) return equal_ends<std::uint64_t>(a.data(), b.data(), size);
  if (size >= 4) return equal_ends<std::uint32_t>(a.data(), b.data(), size);
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

inline bool is_ascii(std::string_view text) {
  std::uint64_t all_bits = load_short(text.substr(text.size() / 8 * 8));
  for (std::size_t at = 0; at + 8 <= text.size(); at += 8) {
    all_bits |= load<std::uint64_t>(&text[at]);
  }
  return (all_bits & 0x8080808080808080) == 0;
}

// Prefetches the first 128 of `size` bytes. The hardware prefetcher follows on through the rest.
[[gnu::always_inline]] inline void prefetch_lines(const char* bytes, std::size_t size) {
  prefetch(bytes);
  if (size > cache_line) prefetch(bytes + cache_line);
  prefetch(bytes + std::min(size, 2 * cache_line) - 1);
}

}  // namespace mrjoin::detail

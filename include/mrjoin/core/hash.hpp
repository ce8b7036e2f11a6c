// The hash of a key. It has no random seed, so that separate processes agree on partitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// Returns the XOR of both halves of the 128-bit product, so that every bit of the result depends on
// every bit of the inputs.
inline std::uint64_t fold_multiply(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<UInt128>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

// Returns a hash that is independent of `hash`, and of the results for other salts.
inline std::uint64_t rehash(std::uint64_t hash, std::uint64_t salt) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return fold_multiply(hash ^ (salt * golden_ratio), golden_ratio);
}

[[gnu::always_inline]] inline std::uint64_t hash_bytes(std::string_view bytes) {
  constexpr std::uint64_t pi_a = 0x243f6a8885a308d3;
  constexpr std::uint64_t pi_b = 0x13198a2e03707345;
  const char* data = bytes.data();
  const std::size_t size = bytes.size();
  std::uint64_t state = pi_b;
  std::uint64_t front = 0;
  std::uint64_t back = 0;
  if (size > 16) {
    for (std::size_t at = 0; at + 16 < size; at += 16) {
      state = fold_multiply(load<std::uint64_t>(data + at) ^ pi_a,
                            load<std::uint64_t>(data + at + 8) ^ state);
    }
    front = load<std::uint64_t>(data + size - 16);
    back = load<std::uint64_t>(data + size - 8);
  } else if (size >= 4) {
    const auto [a, b, c, d] = quarters(size);
    front = load<std::uint32_t>(data + a) | std::uint64_t{load<std::uint32_t>(data + b)} << 32U;
    back = load<std::uint32_t>(data + c) | std::uint64_t{load<std::uint32_t>(data + d)} << 32U;
  } else if (size > 0) {
    front = load<std::uint8_t>(data) | std::uint64_t{load<std::uint8_t>(data + size / 2)} << 8U;
    back = load<std::uint8_t>(data + size - 1);
  }
  return rehash(fold_multiply(front ^ pi_a, back ^ state), size);
}

// Maps 32 random bits evenly onto [0, count) without a division.
inline std::size_t scale(std::uint32_t bits, std::size_t count) { return (bits * count) >> 32U; }

// Partitions use the hash's high half, which leaves the low half to each partition's hash table.
inline std::size_t partition_of(std::uint64_t hash, std::size_t partitions) {
  return scale(static_cast<std::uint32_t>(hash >> 32U), partitions);
}

}  // namespace mrjoin::detail

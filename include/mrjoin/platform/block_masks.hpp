// Finds the delimiters, line ends and quotes in a block of 64 bytes, with each instruction set.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#if defined(__x86_64__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/platform/system.hpp"

namespace mrjoin::detail {

inline constexpr std::size_t block_size = 64;

// For each value of a byte, the positions of its set bits.
inline constexpr auto bit_positions = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    std::uint8_t* next = table[byte].data();
    for (std::uint8_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1U) != 0) *next++ = bit;
    }
  }
  return table;
}();

// Writes `base` plus the position of each set bit, and some garbage, in the same time for any mask.
// The mask is passed in memory, since loading its bytes takes fewer steps than shifting them out.
[[gnu::always_inline]] inline void write_positions(const std::uint64_t& mask, std::uint32_t base,
                                                   std::uint32_t* to) {
  using Eight [[gnu::vector_size(32)]] = std::uint32_t;
  Eight bases = Eight{} + base;
  static constexpr Eight eights{8, 8, 8, 8, 8, 8, 8, 8};
  const Eight* hidden = &eights;
  hide_from_optimizer(hidden);  // or GCC adds scalars, and spreads each sum over a vector
  const Eight step = *hidden;
  MRJOIN_UNROLL(8)
  for (unsigned byte = 0; byte < 8; ++byte) {
    const std::uint8_t bits = reinterpret_cast<const std::uint8_t*>(&mask)[byte];
    const std::uint8_t* at = bit_positions[bits].data();
    const Eight positions = Eight{at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]} + bases;

    __builtin_memcpy(to, &positions, sizeof positions);
    to += std::popcount(std::uint64_t{bits});
    bases += step;
  }
}

// Each `Masks` struct has `find(block, byte)`. Bit i of its result is set if block[i] is that byte.

struct PortableMasks {
  static std::uint64_t find(const char* block, char byte) {
    std::uint64_t mask = 0;
    for (std::size_t i = 0; i < block_size; ++i) mask |= std::uint64_t{block[i] == byte} << i;
    return mask;
  }

  // Bit i of the result is the parity of the bits up to i: for quotes, whether i is between a pair.
  static std::uint64_t prefix_xor(std::uint64_t bits) {
    MRJOIN_UNROLL(6)
    for (unsigned shift = 1; shift < block_size; shift *= 2) bits ^= bits << shift;
    return bits;
  }
};

#if defined(__x86_64__)

#define MRJOIN_HAS_AVX_MASKS

struct BaselineMasks : PortableMasks {
  static std::uint64_t find(const char* block, char byte) {
    const auto quarter = [&](std::size_t at) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
      return static_cast<std::uint64_t>(
                 _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte))))
             << at;
    };
    return quarter(0) | quarter(16) | quarter(32) | quarter(48);
  }
};

// This uses the compilers' own vectors: <immintrin.h> takes longer to parse than all of mrjoin.
struct Avx2Masks {
  [[gnu::target("avx2")]] static std::uint64_t find(const char* block, char byte) {
    return half(block, byte) | half(block + 32, byte) << 32U;
  }

  // A prefix XOR is a carry-less multiplication by all ones.
  [[gnu::target("pclmul")]] static std::uint64_t prefix_xor(std::uint64_t bits) {
    const __m128i factor = _mm_cvtsi64_si128(static_cast<std::int64_t>(bits));
    return static_cast<std::uint64_t>(
        _mm_cvtsi128_si64(__builtin_ia32_pclmulqdq128(factor, _mm_set1_epi8(-1), 0)));
  }

  static bool supported() {
    return platform::can_spill_wide_vectors && __builtin_cpu_supports("avx2") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("popcnt") &&
           __builtin_cpu_supports("pclmul");
  }

 private:
  [[gnu::target("avx2")]] static std::uint64_t half(const char* from, char byte) {
    using Bytes [[gnu::vector_size(32)]] = char;
    Bytes bytes;
    __builtin_memcpy(&bytes, from, sizeof bytes);
    return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb256(Bytes(bytes == byte)));
  }
};

struct Avx512Masks : Avx2Masks {
  [[gnu::target("avx512bw")]] static std::uint64_t find(const char* block, char byte) {
    Bytes bytes;
    __builtin_memcpy(&bytes, block, sizeof bytes);
    return __builtin_ia32_cmpb512_mask(bytes, Bytes{} + byte, 0, UINT64_MAX);
  }

  // Writes `base` plus the position of each set bit, and some garbage after them.
  [[gnu::target("avx512vbmi2,avx512bw,popcnt")]] static void write_positions(std::uint64_t mask,
                                                                             std::uint32_t base,
                                                                             std::uint32_t* to) {
    using Sixteen [[gnu::vector_size(64)]] = std::uint32_t;
    Bytes all;
    __builtin_memcpy(&all, all_positions.data(), sizeof all);
    Bytes positions = __builtin_ia32_compressqi512_mask(all, all, mask);
    for (int rest = std::popcount(mask);; rest -= 16, to += 16) {
      // The compilers have no common name for these two: widen 16 bytes, and move to the next 16.
      Sixteen wide;
      asm("vpmovzxbd %x1, %0" : "=v"(wide) : "v"(positions));
      wide += base;
      __builtin_memcpy(to, &wide, sizeof wide);
      if (rest <= 16) return;
      asm("valignd $4, %0, %0, %0" : "+v"(positions));
    }
  }

  // Returns the bits of `bits` that `mask` selects, packed at the low end.
  [[gnu::target("bmi2")]] static std::uint64_t extract(std::uint64_t bits, std::uint64_t mask) {
    return __builtin_ia32_pext_di(bits, mask);
  }

  static bool supported() {
    return Avx2Masks::supported() && __builtin_cpu_supports("avx512vbmi2");
  }

 private:
  using Bytes [[gnu::vector_size(64)]] = char;

  static constexpr auto all_positions = [] {
    std::array<char, block_size> positions{};
    for (std::size_t i = 0; i < block_size; ++i) positions[i] = static_cast<char>(i);
    return positions;
  }();
};

#elif defined(__aarch64__)

struct BaselineMasks : PortableMasks {
  // NEON has no movemask: each match keeps one bit, and pairwise sums gather the bits.
  static std::uint64_t find(const char* block, char byte) {
    const uint8x16_t bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const auto quarter = [&](std::size_t at) {
      const uint8x16_t bytes = vld1q_u8(reinterpret_cast<const std::uint8_t*>(block + at));
      return vandq_u8(vceqq_u8(bytes, vdupq_n_u8(static_cast<std::uint8_t>(byte))), bits);
    };
    const uint8x16_t sums =
        vpaddq_u8(vpaddq_u8(quarter(0), quarter(16)), vpaddq_u8(quarter(32), quarter(48)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
  }
};

#else

using BaselineMasks = PortableMasks;

#endif

}  // namespace mrjoin::detail

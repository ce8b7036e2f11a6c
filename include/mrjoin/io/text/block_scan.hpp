// Finds the fields of well-formed text 64 bytes at a time.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "mrjoin/io/text/block_masks.hpp"

namespace mrjoin::detail {

struct BlockScan {
  const char* text;
  std::size_t at;  // the start of a row
  std::size_t limit;
  char delimiter;
  bool quotes;
  bool dense;  // whether most blocks are likely to have many fields
  // Both need room for `block_size` more entries than are found.
  std::uint32_t* bounds;  // gets the position after each delimiter and line end
  std::uint32_t* ends;    // gets the place in `bounds` of each line end
  std::uint32_t bound_count;
  std::uint32_t end_count;
  bool saw_quote = false;
  std::uint64_t quoted_line_ends = 0;  // not 0 if there are any
};

// Writes `each(rest)` for each bit of `mask`, which is the lowest of `rest`, and some garbage after
// them: a loop that ran once per bit would mispredict its exit in nearly every block.
template <unsigned Step, class Each>
[[gnu::always_inline]] inline void write_bits(std::uint64_t mask, std::uint32_t* to, Each each) {
  do {
#pragma GCC unroll 4
    for (unsigned i = 0; i < Step; ++i, mask &= mask - 1) *to++ = each(mask);
  } while (mask != 0);
}

// For each value of a byte, the places of its set bits.
inline constexpr auto bit_places = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    std::size_t count = 0;
    for (unsigned bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1U) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

// Writes `base` plus the place of each bit, and some garbage, in the same time for any mask.
[[gnu::always_inline]] inline void write_places(std::uint64_t mask, std::uint32_t base, std::uint32_t* to) {
  using Eight [[gnu::vector_size(32)]] = std::uint32_t;
  Eight bases = Eight{} + base;
static constexpr Eight eights{8, 8, 8, 8, 8, 8, 8, 8};
const Eight* hidden = &eights;
asm("" : "+r"(hidden));  // or GCC adds scalars, and spreads each sum over a vector
const Eight step = *hidden;
#pragma GCC unroll 8
  for (unsigned byte = 0; byte < 8; ++byte, mask >>= 8U) {
    Eight places;
    __builtin_memcpy(&places, bit_places[mask & 0xffU].data(), sizeof places);
    places += bases;

    __builtin_memcpy(to, &places, sizeof places);
    to += std::popcount(mask & 0xffU);
 bases += step;
  }
}

// Stops early at a quote that neither opens nor closes a field, where counting quotes goes wrong.
template <class Masks>
[[gnu::always_inline]] inline void scan_blocks_with(BlockScan& state) {
  BlockScan scan = state;  // a copy that the stores below cannot alias
  // What the last byte of the block before was.
  std::uint64_t after_cr = 0;
  std::uint64_t after_break = 1;
  std::uint64_t after_close = 0;
  std::uint64_t inside = 0;
  std::uint64_t any_quote = 0;
  const std::uint64_t quotes_on = scan.quotes ? ~std::uint64_t{0} : 0;
  for (std::size_t at = scan.at; at < scan.limit; at += block_size) {
    const char* block = scan.text + at;
    const std::uint64_t cr = Masks::find(block, '\r');
    const std::uint64_t lf = Masks::find(block, '\n');
    const std::uint64_t breaks = Masks::find(block, scan.delimiter) | cr | lf;
    std::uint64_t counting = ~std::uint64_t{0};
    if (scan.limit - at < block_size) [[unlikely]] {
      counting >>= block_size - (scan.limit - at);
    }
    const std::uint64_t quote = Masks::find(block, '"') & quotes_on & counting;
    // Text with one quote has many, but in no pattern that a branch could be predicted by.
    any_quote |= quote;
    if (any_quote != 0) {
      const std::uint64_t quoted = Masks::prefix_xor(quote) ^ inside;
      const std::uint64_t closing = quote & ~quoted;
      const std::uint64_t follows_close = closing << 1U | after_close;
      const std::uint64_t stray = (quote & quoted & ~(breaks << 1U | after_break | follows_close)) |
                                  (follows_close & ~(breaks | quote));
      if (stray != 0) [[unlikely]] {
        scan.limit = at;
        counting &= (stray - 1) & ~stray;
      }
      counting &= ~quoted;
      inside = 0 - (quoted >> 63U);
      after_close = closing >> 63U;
      scan.quoted_line_ends |= quoted & (cr | lf);
    }
    const std::uint64_t separators = breaks & counting & ~(lf & (cr << 1U | after_cr));
    after_cr = cr >> 63U;
    after_break = breaks >> 63U;
    const std::uint64_t ends = separators & (cr | lf);
    write_bits<2>(ends, scan.ends + scan.end_count, [&](std::uint64_t rest) {
      return scan.bound_count + static_cast<std::uint32_t>(std::popcount(separators & (rest - 1) & ~rest));
    });
    scan.end_count += static_cast<std::uint32_t>(std::popcount(ends));
    const auto base = static_cast<std::uint32_t>(at + 1);
    if (scan.dense) {
      write_places(separators, base, scan.bounds + scan.bound_count);
    } else {
      write_bits<4>(separators, scan.bounds + scan.bound_count, [base](std::uint64_t rest) {
        return base + static_cast<std::uint32_t>(std::countr_zero(rest));
      });
    }
    scan.bound_count += static_cast<std::uint32_t>(std::popcount(separators));
  }
  scan.saw_quote = any_quote != 0;
  state = scan;
}

#if defined(__x86_64__)
[[gnu::target("avx2,bmi,popcnt,pclmul"), gnu::flatten]] inline void scan_blocks_avx2(BlockScan& scan) {
  scan_blocks_with<Avx2Masks>(scan);
}
#endif

inline void scan_blocks(BlockScan& scan) {
#if defined(__x86_64__)
  if (Avx2Masks::supported()) {
    scan_blocks_avx2(scan);
    return;
  }
#endif
  scan_blocks_with<BaselineMasks>(scan);
}

}  // namespace mrjoin::detail

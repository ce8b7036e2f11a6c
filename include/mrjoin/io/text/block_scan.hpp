// Finds the fields of well-formed text 64 bytes at a time.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "mrjoin/io/text/block_masks.hpp"

namespace mrjoin::detail {

// Bit i of the result is the parity of the bits up to i: for quotes, whether i is between a pair.
inline std::uint64_t prefix_xor(std::uint64_t bits) {
  for (unsigned shift = 1; shift < block_size; shift *= 2) bits ^= bits << shift;
  return bits;
}

struct BlockScan {
  const char* text;
  std::size_t at;  // the start of a row
  std::size_t limit;
  char delimiter;
  bool quotes;
  // Both need room for `block_size` more entries than are found.
  std::uint32_t* bounds;  // gets the position after each delimiter and line end
  std::uint32_t* ends;    // gets the place in `bounds` of each line end
  std::uint32_t bound_count;
  std::uint32_t end_count;
  bool saw_quote = false;
};

// Writes `each(bit)` for the bits of `mask`, in steps of Step whether or not there are that many:
// a loop that ran once per bit would mispredict its exit in nearly every block.
template <unsigned Step, class Each>
[[gnu::always_inline]] inline std::uint32_t write_bits(std::uint64_t mask, std::uint32_t* to,
                                                       Each each) {
  const auto count = static_cast<std::uint32_t>(std::popcount(mask));
  do {
#pragma GCC unroll 16
    for (unsigned i = 0; i < Step; ++i, mask &= mask - 1) to[i] = each(mask);
    to += Step;
  } while (mask != 0);
  return count;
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
  const std::uint64_t quotes_on = scan.quotes ? ~std::uint64_t{0} : 0;
  for (std::size_t at = scan.at; at < scan.limit; at += block_size) {
    const char* block = scan.text + at;
    const std::uint64_t cr = Masks::find(block, '\r');
    const std::uint64_t lf = Masks::find(block, '\n');
    const std::uint64_t breaks = Masks::find(block, scan.delimiter) | cr | lf;
    std::uint64_t counting = ~std::uint64_t{0};
    if (scan.limit - at < block_size) counting >>= block_size - (scan.limit - at);
    const std::uint64_t quote = Masks::find(block, '"') & quotes_on & counting;
    if ((quote | inside | after_close) != 0) {
      const std::uint64_t quoted = prefix_xor(quote) ^ inside;
      const std::uint64_t closing = quote & ~quoted;
      const std::uint64_t follows_close = closing << 1U | after_close;
      const std::uint64_t stray = (quote & quoted & ~(breaks << 1U | after_break | follows_close)) |
                                  (follows_close & ~(breaks | quote));
      if (stray != 0) scan.limit = at;
      counting &= ~quoted & (stray - 1) & ~stray;
      inside = 0 - (quoted >> 63U);
      after_close = closing >> 63U;
      scan.saw_quote = true;
    }
    const std::uint64_t separators = breaks & counting & ~(lf & (cr << 1U | after_cr));
    after_cr = cr >> 63U;
    after_break = breaks >> 63U;
    scan.end_count +=
        write_bits<2>(separators & (cr | lf), scan.ends + scan.end_count, [&](auto m) {
          return scan.bound_count +
                 static_cast<std::uint32_t>(std::popcount(separators & (m - 1) & ~m));
        });
    scan.bound_count += write_bits<6>(separators, scan.bounds + scan.bound_count, [&](auto m) {
      return static_cast<std::uint32_t>(at + 1) + static_cast<std::uint32_t>(std::countr_zero(m));
    });
  }
  state = scan;
}

#if defined(__x86_64__)
[[gnu::target("avx2,bmi,popcnt"), gnu::flatten]] inline void scan_blocks_avx2(BlockScan& scan) {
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

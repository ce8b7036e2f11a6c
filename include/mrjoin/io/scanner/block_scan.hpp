// Finds the fields of well-formed text 64 bytes at a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/platform/block_masks.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// The arguments and the results of one scan.
struct BlockScan {
  const char* text;
  std::size_t at;  // the start of a row
  std::size_t limit;
  char delimiter;
  bool quotes;
  bool dense;  // whether most blocks are likely to have many fields
  // Both arrays need room for `block_size` more entries than are found.
  std::uint32_t* bounds;  // gets the position after each delimiter and line end
  std::uint32_t* ends;    // gets the index in `bounds` of each line end
  std::uint32_t bound_count;
  std::uint32_t end_count;
  bool saw_needless_quotes = false;
  bool saw_quoted_line_end = false;
  bool saw_cr = false;
};

// Writes `each(rest)` for each set bit of `mask`, where that bit is the lowest of `rest`. It writes
// some garbage after them: a loop that ran once per bit would mispredict its exit in nearly every
// block.
template <unsigned Step, class Each>
[[gnu::always_inline]] inline void write_bits(std::uint64_t mask, std::uint32_t* to, Each each) {
  do {
    MRJOIN_UNROLL(4)
    for (unsigned i = 0; i < Step; ++i, mask &= mask - 1) *to++ = each(mask);
  } while (mask != 0);
}

// Takes each step for many blocks before the next step. Short loops keep their values in registers,
// and text without quotes or CRs skips those steps whole.
template <class Masks>
class BlockScanner {
 public:
  // It works on a copy, which its stores cannot alias.
  explicit BlockScanner(const BlockScan& scan) : scan_(scan) {}

  [[gnu::always_inline]] BlockScan run() {
    std::array<Block, 64> storage;  // NOLINT(*-member-init): `classify` fills what is used
    while (scan_.at < scan_.limit) {
      const std::size_t size = std::min(scan_.limit - scan_.at, storage.size() * block_size);
      std::span<Block> blocks(storage.data(), (size + block_size - 1) / block_size);
      const Block any = classify(blocks, blocks.size() * block_size - size);
      const std::uint64_t ends_in_separator = blocks.back().separators >> 63U;
      if (scan_.quotes && (any.quotes | quoted_ | after_closing_) != 0) {
        blocks = drop_quoted(blocks);
      }
      after_separator_ = ends_in_separator;
      if ((any.cr | after_cr_) != 0) drop_lf_after_cr(blocks);
      write_bounds(blocks);
      scan_.at += size;
    }
    return scan_;
  }

 private:
  // The masks of one block, with a bit for each byte.
  struct Block {
    std::uint64_t separators;  // delimiters and line ends
    std::uint64_t line_ends;
    std::uint64_t cr;
    std::uint64_t quotes;
  };

  // Fills in the blocks' masks, and returns the union of their quotes and CRs. The last `excess`
  // bytes are no part of the text.
  [[gnu::always_inline]] Block classify(std::span<Block> blocks, std::size_t excess) const {
    const char* text = scan_.text + scan_.at;
    Block any{};
    for (Block& block : blocks) {
      block.cr = Masks::find(text, '\r');
      block.line_ends = Masks::find(text, '\n') | block.cr;
      block.separators = Masks::find(text, scan_.delimiter) | block.line_ends;
      block.quotes = Masks::find(text, '"');
      any.quotes |= block.quotes;
      any.cr |= block.cr;
      text += block_size;
    }
    blocks.back().separators &= ~std::uint64_t{0} >> excess;
    blocks.back().quotes &= ~std::uint64_t{0} >> excess;
    return any;
  }

  // Clears the separators inside quotes. It ends the scan at a quote that neither opens nor closes
  // a field, where counting quotes goes wrong, and returns the blocks up to there.
  [[gnu::always_inline]] std::span<Block> drop_quoted(std::span<Block> blocks) {
    std::uint64_t line_ends = 0;
    std::uint64_t needless = 0;
    std::size_t count = 0;
    for (std::uint64_t stray = 0; count < blocks.size() && stray == 0; ++count) {
      Block& block = blocks[count];
      const std::uint64_t quoted = Masks::prefix_xor(block.quotes) ^ quoted_;
      const std::uint64_t closing = block.quotes & ~quoted;
      const std::uint64_t follows_closing = closing << 1U | after_closing_;
      const std::uint64_t may_open = block.separators << 1U | after_separator_ | follows_closing;
      stray = (block.quotes & quoted & ~may_open) |
              (follows_closing & ~(block.separators | block.quotes));
      needless |= after_needless_quotes(block, quoted, block.quotes & quoted & ~follows_closing);
      quoted_ = 0 - (quoted >> 63U);
      after_closing_ = closing >> 63U;
      after_separator_ = block.separators >> 63U;
      line_ends |= quoted & block.line_ends;
      block.separators &= ~quoted;
      if (stray != 0) [[unlikely]] {
        block.separators &= (stray - 1) & ~stray;
        scan_.limit = 0;
      }
    }
    scan_.saw_needless_quotes |= needless != 0;
    scan_.saw_quoted_line_end |= line_ends != 0;
    return blocks.first(count);
  }

  // Returns a mask of the byte after each quoted field that holds no separator and no quote. An
  // addition carries each opening quote along plain bytes, to the first that is not plain.
  [[gnu::always_inline]] std::uint64_t after_needless_quotes(const Block& block,
                                                             std::uint64_t quoted,
                                                             std::uint64_t opening) {
    const std::uint64_t plain = quoted & ~block.separators;
    const std::uint64_t sum = plain + (opening | in_plain_field_);
    in_plain_field_ = sum < plain ? 1 : 0;
    const std::uint64_t closing = sum & block.quotes & ~quoted;
    return (closing << 1U | std::exchange(after_plain_field_, closing >> 63U)) & ~block.quotes;
  }

  [[gnu::always_inline]] void drop_lf_after_cr(std::span<Block> blocks) {
    for (Block& block : blocks) {
      block.separators &= ~(block.line_ends & ~block.cr & (block.cr << 1U | after_cr_));
      after_cr_ = block.cr >> 63U;
    }
    scan_.saw_cr = true;
  }

  [[gnu::always_inline]] void write_bounds(std::span<const Block> blocks) {
    const auto count = [](std::uint64_t bits) {
      return static_cast<std::uint32_t>(std::popcount(bits));
    };
    auto base = static_cast<std::uint32_t>(scan_.at + 1);
    std::uint32_t bound_count = scan_.bound_count;
    std::uint32_t* next_end = scan_.ends + scan_.end_count;
    for (const Block& block : blocks) {
      const std::uint64_t separators = block.separators;
      const std::uint64_t ends = separators & block.line_ends;
      std::uint32_t* const next_bound = scan_.bounds + bound_count;
      if constexpr (requires { &Masks::write_positions; }) {
        Masks::write_positions(Masks::extract(ends, separators), bound_count, next_end);
        Masks::write_positions(separators, base, next_bound);
      } else {
        write_bits<2>(ends, next_end, [&](std::uint64_t rest) {
          return bound_count + count(separators & (rest - 1) & ~rest);
        });
        if (scan_.dense) {
          write_positions(block.separators, base, next_bound);
        } else {
          write_bits<4>(separators, next_bound, [base](std::uint64_t rest) {
            return base + static_cast<std::uint32_t>(std::countr_zero(rest));
          });
        }
      }
      next_end += count(ends);
      bound_count += count(separators);
      base += block_size;
    }
    scan_.bound_count = bound_count;
    scan_.end_count = static_cast<std::uint32_t>(next_end - scan_.ends);
  }

  BlockScan scan_;
  // The state at the last byte of the previous block: 1 or 0, but all bits or none for `quoted_`.
  std::uint64_t after_cr_ = 0;
  std::uint64_t after_separator_ = 1;
  std::uint64_t after_closing_ = 0;
  std::uint64_t in_plain_field_ = 0;
  std::uint64_t after_plain_field_ = 0;
  std::uint64_t quoted_ = 0;
};

inline void scan_blocks_baseline(BlockScan& scan) {
  scan = BlockScanner<BaselineMasks>(scan).run();
}

#ifdef MRJOIN_HAS_AVX_MASKS
[[gnu::target("avx2,bmi,popcnt,pclmul"), gnu::flatten]] inline void scan_blocks_avx2(
    BlockScan& scan) {
  scan = BlockScanner<Avx2Masks>(scan).run();
}

[[gnu::target("avx512vbmi2,avx512bw,bmi,bmi2,popcnt,pclmul"), gnu::flatten]] inline void
scan_blocks_avx512(BlockScan& scan) {
  scan = BlockScanner<Avx512Masks>(scan).run();
}
#endif

inline void scan_blocks(BlockScan& scan) {
#ifdef MRJOIN_HAS_AVX_MASKS
  if (Avx512Masks::supported()) return scan_blocks_avx512(scan);
  if (Avx2Masks::supported()) return scan_blocks_avx2(scan);
#endif
  scan_blocks_baseline(scan);
}

}  // namespace mrjoin::detail

#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

// Bits that any threads may set. A block of them is allocated when its first one is set, so a small
// run does not pay for a large table.
template <OnDemand...>
class SparseBits {
 public:
  explicit SparseBits(std::size_t size) : blocks_(size / block_bits + 1) {}
  SparseBits(const SparseBits&) = delete;
  SparseBits& operator=(const SparseBits&) = delete;
  ~SparseBits() {
    for (const auto& block : blocks_) delete block.load();
  }

  // Returns true for the one call that has changed the bit.
  [[gnu::always_inline]] bool set(std::size_t at) {
    Block* block = blocks_[at / block_bits].load(std::memory_order_acquire);
    if (block == nullptr) [[unlikely]] {
      block = add_block(at / block_bits);
    }
    std::atomic<Word>& word = (*block)[at % block_bits / 64];
    const Word bit = Word{1} << at % 64;
    return (word.load(std::memory_order_relaxed) & bit) == 0 &&
           (word.fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
  }

  bool is_set(std::size_t at) const { return (bits_from(at) & 1U) != 0; }

  // Returns the first bit from `at` on that is not set, or else `end`.
  std::size_t next_unset(std::size_t at, std::size_t end) const {
    while (at < end) {
      const auto ones = static_cast<std::size_t>(std::countr_one(bits_from(at)));
      if (ones == 0) return at;
      at += ones;
    }
    return end;
  }

  // Call this only while no thread is setting bits.
  template <class Visit>
  void for_each_set(Visit visit) const {
    for (std::size_t number = 0; number < blocks_.size(); ++number) {
      const Block* const block = blocks_[number];
      for (std::size_t word = 0; block != nullptr && word < block->size(); ++word) {
        for (Word bits = (*block)[word].load(std::memory_order_relaxed); bits != 0;
             bits &= bits - 1) {
          visit(number * block_bits + word * 64 + static_cast<std::size_t>(std::countr_zero(bits)));
        }
      }
    }
  }

 private:
  using Word = std::uint64_t;
  using Block = std::array<std::atomic<Word>, 256>;
  static constexpr std::size_t block_bits = 8 * sizeof(Block);

  // Returns the bits from index `at` up to the end of its word.
  Word bits_from(std::size_t at) const {
    const Block* const block = blocks_[at / block_bits].load(std::memory_order_acquire);
    return block == nullptr
               ? 0
               : (*block)[at % block_bits / 64].load(std::memory_order_relaxed) >> at % 64;
  }

  [[gnu::noinline]] Block* add_block(std::size_t number) {
    auto block = std::make_unique<Block>();
    Block* earlier = nullptr;
    return blocks_[number].compare_exchange_strong(earlier, block.get()) ? block.release()
                                                                         : earlier;
  }

  std::vector<std::atomic<Block*>> blocks_;
};

}  // namespace mrjoin::detail

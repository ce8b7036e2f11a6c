#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "mrjoin/join/hash/join_table.hpp"

namespace mrjoin::detail {

// Notes, for one run, which records of a `LookupTable` have a partner, with a bit for each entry of
// its hash table. A block of bits is allocated at its first mark, so a small run does not pay for a
// large hash table.
template <OnDemand...>
class RunMarks {
 public:
  using Entry = JoinTable::Entry;

  // `entries` are the hash table's slots and group members, which lie side by side.
  explicit RunMarks(std::span<Entry> entries)
      : first_(entries.data()), blocks_(entries.size() / block_bits + 1) {}
  RunMarks(const RunMarks&) = delete;
  RunMarks& operator=(const RunMarks&) = delete;
  ~RunMarks() {
    for (const auto& block : blocks_) delete block.load();
  }

  [[gnu::always_inline]] void mark(Entry& entry) {
    const std::size_t at = index_of(&entry);
    Block* block = blocks_[at / block_bits].load(std::memory_order_acquire);
    if (block == nullptr) [[unlikely]] {
      block = add_block(at / block_bits);
    }
    std::atomic<Word>& word = (*block)[at % block_bits / 64];
    const Word bit = Word{1} << at % 64;
    if ((word.load(std::memory_order_relaxed) & bit) == 0) {
      word.fetch_or(bit, std::memory_order_relaxed);
    }
  }

  bool is_marked(Entry& entry) const { return (bits_from(index_of(&entry)) & 1U) != 0; }

  // Returns the first unmarked entry from `entry` on, or else `end`.
  Entry* next_unmarked(Entry* entry, Entry* end) const {
    for (std::size_t at = index_of(entry); at < index_of(end);) {
      const auto marked = static_cast<std::size_t>(std::countr_one(bits_from(at)));
      if (marked == 0) return first_ + at;
      at += marked;
    }
    return end;
  }

  // Call this only while no task is marking.
  template <class Visit>
  void for_each_marked(Visit visit) const {
    for (std::size_t number = 0; number < blocks_.size(); ++number) {
      const Block* const block = blocks_[number];
      for (std::size_t word = 0; block != nullptr && word < block->size(); ++word) {
        for (Word bits = (*block)[word].load(std::memory_order_relaxed); bits != 0;
             bits &= bits - 1) {
          visit((first_ + number * block_bits + word * 64)[std::countr_zero(bits)]);
        }
      }
    }
  }

 private:
  using Word = std::uint64_t;
  using Block = std::array<std::atomic<Word>, 256>;
  static constexpr std::size_t block_bits = 8 * sizeof(Block);

  std::size_t index_of(const Entry* entry) const {
    return static_cast<std::size_t>(entry - first_);
  }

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

  Entry* first_;
  std::vector<std::atomic<Block*>> blocks_;
};

}  // namespace mrjoin::detail

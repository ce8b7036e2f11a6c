// The distinct values of a chunk, numbered in the order in which they came.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin::detail::parquet {

class Dictionary {
 public:
  // With `has_sizes`, each value of the page follows its size.
  explicit Dictionary(bool has_sizes) : prefix_(has_sizes ? 4 : 0) {}

  std::size_t size() const { return ends_.size(); }
  std::string_view page() const { return page_.view(); }
  std::size_t memory() const { return page_.size() + 4 * size() + sizeof(Slot) * slots_.size(); }

  [[gnu::always_inline]] std::string_view operator[](std::size_t index) const {
    const std::size_t start = (index == 0 ? 0 : ends_[index - 1]) + prefix_;
    return {page_.data() + start, ends_[index] - start};
  }

  // Adds the value if it is new.
  [[gnu::always_inline]] std::uint32_t index_of(std::string_view value) {
    const bool is_short = value.size() <= sizeof(Slot::word);
    const std::uint64_t word = is_short ? load_short(value) : hash_bytes(value);
    for (std::size_t at = home_of(word);; ++at) {
      Slot& slot = slots_[at & mask_];
      if (slot.word == word && slot.size == value.size() &&
          (is_short || equal_bytes((*this)[slot.index], value))) [[likely]] {
        return slot.index;
      }
      if (slot.size == vacant) return add(slot, word, value);
    }
  }

  void clear() { *this = Dictionary(prefix_ > 0); }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;

  struct Slot {
    std::uint64_t word = 0;  // a short value itself, or else its hash
    std::uint32_t size = vacant;
    std::uint32_t index = 0;
  };

  static std::size_t home_of(std::uint64_t word) { return fold_multiply(word, 0x9e3779b97f4a7c15); }

  [[gnu::noinline]] std::uint32_t add(Slot& slot, std::uint64_t word, std::string_view value) {
    const auto index = static_cast<std::uint32_t>(size());
    slot = {word, static_cast<std::uint32_t>(value.size()), index};
    if (prefix_ > 0) page_.append_raw(slot.size);
    page_.append(value);
    ends_.push_back(static_cast<std::uint32_t>(page_.size()));
    if (2 * size() > mask_) grow();
    return index;
  }

  void grow() {
    const std::vector<Slot> before = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    mask_ = slots_.size() - 1;
    for (const Slot& slot : before) {
      if (slot.size == vacant) continue;
      std::size_t at = home_of(slot.word);
      while (slots_[at & mask_].size != vacant) ++at;
      slots_[at & mask_] = slot;
    }
  }

  std::size_t prefix_;
  ByteBuffer page_;
  std::vector<std::uint32_t> ends_;  // of each value in the page
  std::vector<Slot> slots_ = std::vector<Slot>(4);
  std::size_t mask_ = 3;
};

}  // namespace mrjoin::detail::parquet

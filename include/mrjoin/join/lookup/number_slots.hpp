#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin::detail {

// A second hash table, for a `LookupTable` whose keys are unique integers. A slot has the key
// itself and the value's address. A search takes so few instructions that the processor can wait
// for the memory of several at once.
class NumberSlots {
 public:
  static std::size_t bytes_for(std::size_t keys) { return (2 * keys + 1) * sizeof(Slot); }

  NumberSlots() = default;
  // Its slots must be cleared before the first `add`.
  explicit NumberSlots(std::size_t keys) : slots_(bytes_for(keys)), count_(2 * keys + 1) {}

  bool empty() const { return count_ == 0; }

  // Workers may call each of these two at once.

  void clear(std::size_t part, std::size_t parts) {
    for (std::size_t at = count_ * part / parts; at < count_ * (part + 1) / parts; ++at) {
      slots_.as<Slot>()[at] = {};
    }
  }

  void add(std::string_view encoded_key, const void* value) {
    const std::uint64_t word = load_short(encoded_key);
    std::size_t at = home(word);
    while (!claim(slots_.as<Slot>()[at], value)) at = next(at);
    slots_.as<Slot>()[at].word = word;
  }

  // Returns null if the key has no value.
  template <std::integral Key>
  [[gnu::always_inline]] const void* find(Key key) const {
    // A key is encoded as big-endian, with its sign bit flipped.
    using Bits = std::make_unsigned_t<Key>;
    const std::uint64_t word = reverse_bytes(static_cast<Bits>(
        static_cast<Bits>(key) ^ static_cast<Bits>(std::numeric_limits<Key>::min())));
    const Slot* const slots = slots_.as<Slot>();
    std::size_t at = home(word);
    while (slots[at].word != word && slots[at].value != nullptr) at = next(at);
    return slots[at].value;
  }

 private:
  struct Slot {
    std::uint64_t word = 0;
    const void* value = nullptr;
  };

  static bool claim(Slot& slot, const void* value) {
    const void* vacant = nullptr;
    return std::atomic_ref(slot.value)
        .compare_exchange_strong(vacant, value, std::memory_order_relaxed);
  }

  [[gnu::always_inline]] std::size_t home(std::uint64_t word) const {
    return scale(static_cast<std::uint32_t>(rehash(word, 1)), count_);
  }
  [[gnu::always_inline]] std::size_t next(std::size_t at) const {
    return at + 1 == count_ ? 0 : at + 1;
  }

  Buffer slots_;
  std::size_t count_ = 0;
};

}  // namespace mrjoin::detail

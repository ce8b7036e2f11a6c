// A cache of blocks of spill files, for reads in no strict order. Each worker has its own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/engine/record_log.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class BlockCache {
 public:
  explicit BlockCache(std::size_t memory)
      : block_size_(std::bit_floor(std::clamp(memory / 64, kib, 32 * kib))),
        slots_(std::max<std::size_t>(memory / block_size_, 2)),
        memory_(slots_.size() * block_size_) {}

  // Returns a view that is valid until the next call. The file must have been flushed, and must not
  // change.
  [[gnu::always_inline]] std::string_view read(const RecordLog& file, std::uint64_t offset,
                                               std::size_t size) {
    const std::size_t within = offset & (block_size_ - 1);
    if (within + size > block_size_) [[unlikely]] {
      file.read(offset, {straddling_.at_least(size), size});
      return {straddling_.data(), size};
    }
    const std::uint64_t start = offset - within;
    const std::uint64_t hash = rehash(start, reinterpret_cast<std::uintptr_t>(&file));
    const std::size_t slot = partition_of(hash, slots_.size() - 1);
    return {block_of(file, start, slot) + within, size};
  }

  template <class T>
  [[gnu::always_inline]] T get(const RecordLog& file, std::uint64_t offset) {
    return load<T>(read(file, offset, sizeof(T)).data());
  }

 private:
  struct Slot {
    const RecordLog* file = nullptr;
    std::uint64_t start = 0;
    std::uint64_t last_use = 0;
  };

  // A block has two slots to choose from, so that two which are read in turn can both stay.
  [[gnu::always_inline]] const char* block_of(const RecordLog& file, std::uint64_t start,
                                              std::size_t slot) {
    const auto is_in = [&](std::size_t at) MRJOIN_INLINED {
      return slots_[at].start == start && slots_[at].file == &file;
    };
    slot += is_in(slot) ? 0U : 1U;
    if (!is_in(slot)) [[unlikely]] {
      slot -= slots_[slot - 1].last_use < slots_[slot].last_use ? 1U : 0U;
      fill(slot, file, start);
    }
    slots_[slot].last_use = ++uses_;
    return memory_.data() + slot * block_size_;
  }

  [[gnu::noinline]] void fill(std::size_t slot, const RecordLog& file, std::uint64_t start) {
    const auto size = std::min<std::size_t>(block_size_, file.size() - start);
    file.read(start, {memory_.data() + slot * block_size_, size});
    slots_[slot] = {&file, start};
  }

  std::size_t block_size_;
  std::vector<Slot> slots_;
  Buffer memory_;
  Buffer straddling_;
  std::uint64_t uses_ = 0;
};

}  // namespace mrjoin::detail

// Gathers the keys that are alike, and counts the rows of each way in which they are spelled.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/kind.hpp"

namespace mrjoin::detail {

// A key as it is now, and how many rows of each side have it.
struct Spelling {
  std::string_view key;
  Sides<std::uint64_t> rows;
};

// Equal for keys that are alike, and by chance for a few others.
using Likeness = std::uint32_t;

// One worker's table of one partition, whose records have a likeness as their key and a spelling as
// their value. Each likeness has a slot, from which its spellings are linked:
//
//   slots    | vacant | likeness, first | ...
//                                   v
//   entries  ... | rows, next, size | text | ... | rows, next, size | text | ...
//                          +---------------------^
class SpellingTable {
 public:
  // The spellings of a likeness are compared each with each.
  static constexpr std::size_t most_alike = 64;

  // Returns false if the partition has too many spellings, in all or of one likeness.
  bool fill(const Dataset& dataset, std::size_t partition, Task& task) {
    const Extent extent = dataset.extent(partition);
    const std::size_t memory = std::min(resources_of(task).read_memory / 2, 256 * mib);
    limit_ = std::min<std::size_t>(
        memory, extent.bytes + (extent.records + 1) * (sizeof(Entry) + alignment));
    entries_.at_least(limit_);
    used_ = alignment;  // so that no entry is at 0
    slots_.assign(2 * std::min<std::size_t>(extent.records, limit_ / sizeof(Entry)) + 1, {});
    bool fits = true;
    dataset.read_partition(partition, task, [&](Batch batch) {
      for (const Record& record : batch) prefetch(&slots_[home(record)]);
      for (const Record& record : batch) fits = fits && add(record);
    });
    return fits;
  }

  // Calls `visit` with the spellings of each likeness.
  template <class Visit>
  void for_each_likeness(Visit visit) const {
    std::array<Spelling, most_alike> alike;
    for (std::uint32_t first = alignment; first < used_; first += bytes_of(entry(first).size)) {
      if (!entry(first).is_first) continue;
      std::size_t count = 0;
      for (std::uint32_t at = first; at != 0; at = entry(at).next) {
        alike[count].key = text_of(at);
        alike[count++].rows = entry(at).rows;
      }
      visit(std::span<const Spelling>(alike.data(), count));
    }
  }

 private:
  struct Slot {
    Likeness likeness = 0;
    std::uint32_t first = 0;
  };

  struct Entry {
    Sides<std::uint64_t> rows;
    std::uint32_t next;
    std::uint32_t size : 31;
    bool is_first : 1;
  };

  static constexpr std::uint32_t alignment = alignof(Entry);

  static std::uint32_t bytes_of(std::uint32_t text_size) {
    return std::uint32_t{sizeof(Entry)} + (text_size + alignment - 1) / alignment * alignment;
  }

  std::size_t home(const Record& record) const {
    return scale(load<Likeness>(record.key.data()), slots_.size());
  }
  Entry& entry(std::uint32_t at) const { return *reinterpret_cast<Entry*>(entries_.data() + at); }
  std::string_view text_of(std::uint32_t at) const {
    return {entries_.data() + at + sizeof(Entry), entry(at).size};
  }

  bool add(const Record& record) {
    const auto likeness = load<Likeness>(record.key.data());
    std::size_t index = home(record);
    while (slots_[index].first != 0 && slots_[index].likeness != likeness) {
      index = index + 1 == slots_.size() ? 0 : index + 1;
    }
    Slot& slot = slots_[index];
    slot.likeness = likeness;
    std::size_t alike = 0;
    std::uint32_t* link = &slot.first;
    for (; *link != 0 && !equal_bytes(text_of(*link), record.value); ++alike) {
      link = &entry(*link).next;
    }
    if (*link == 0) {
      if (alike == most_alike || used_ + sizeof(Entry) + record.value.size() > limit_) return false;
      const auto size = static_cast<std::uint32_t>(record.value.size());
      entry(used_) = {.rows = {}, .next = 0, .size = size & 0x7fffffffU, .is_first = alike == 0};
      copy_bytes(entries_.data() + used_ + sizeof(Entry), record.value);
      *link = std::exchange(used_, used_ + bytes_of(size));
    }
    ++entry(*link).rows[JoinSide{record.tag}];
    return true;
  }

  std::vector<Slot> slots_;
  Buffer entries_;
  std::uint32_t used_ = 0;
  std::size_t limit_ = 0;
};

}  // namespace mrjoin::detail

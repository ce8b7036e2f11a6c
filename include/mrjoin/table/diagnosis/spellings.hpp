// Gathers the keys that are alike, and counts the rows of each way in which they are spelled.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/hash/partition_table.hpp"
#include "mrjoin/join/kind.hpp"

namespace mrjoin::detail {

// A key as it is now, and how many rows of each side have it.
struct Spelling {
  std::string_view key;
  Sides<std::uint64_t> rows;
};

// Equal for keys that are alike, and by chance for a few others.
using Likeness = std::uint32_t;

// The spellings of a likeness are compared each with each, so their number is limited.
inline constexpr std::size_t most_alike = 64;

// Takes a table whose records have a likeness as their key and a spelling as their value, and calls
// `visit` with the spellings of each likeness. Returns false at the first one that has too many.
template <class Visit>
bool for_each_likeness(const JoinTable& table, Visit visit) {
  std::array<Spelling, most_alike> alike;
  for (JoinTable::Entry& slot : table.slots()) {
    if (slot == 0) continue;
    std::size_t count = 0;
    for (const JoinTable::Entry entry : table.records_in(&slot)) {
      const Record record = stored::read(JoinTable::address_of(entry));
      std::size_t i = 0;
      while (i < count && !equal_bytes(alike[i].key, record.value)) ++i;
      if (i == most_alike) return false;
      if (i == count) alike[count++] = {record.value, {}};
      ++alike[i].rows[JoinSide{record.tag}];
    }
    visit(std::span<const Spelling>(alike.data(), count));
  }
  return true;
}

}  // namespace mrjoin::detail

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/text/columns.hpp"

namespace mrjoin::detail {

// Returns the same hash for texts that are loosely equal.
inline std::uint64_t loose_hash(std::string_view text) {
  std::uint64_t hash = 0;
  for (const char byte : trim(text)) {
    hash = rehash(hash + 1, static_cast<unsigned char>(lower(byte)));
  }
  return hash;
}

MRJOIN_INLINE bool fits(std::string_view member, std::string_view column) {
  const auto skip_gaps = [](std::string_view& name) {
    while (name.starts_with(' ') || name.starts_with('_') || name.starts_with('-')) {
      name.remove_prefix(1);
    }
  };
  member = trim(member);
  column = trim(column);
  for (;; member.remove_prefix(1), column.remove_prefix(1)) {
    skip_gaps(member);
    skip_gaps(column);
    if (member.empty() || column.empty()) return member.empty() && column.empty();
    if (lower(member[0]) != lower(column[0])) return false;
  }
}

MRJOIN_INLINE bool any_fits(std::span<const std::string> names, std::string_view name) {
  for (const std::string& each : names) {
    if (fits(each, name)) return true;
  }
  return false;
}

[[gnu::cold]] MRJOIN_INLINE Columns::Columns(std::vector<std::string> names)
    : names_(std::move(names)),
      slots_(std::bit_ceil(2 * names_.size() + 64), vacant),
      loose_slots_(slots_.size(), vacant) {
  for (std::uint32_t column = 0; column < names_.size(); ++column) {
    for (std::uint32_t* slot :
         {&slots_[slot_of(names_[column])], &loose_slots_[loose_slot_of(names_[column])]}) {
      *slot = *slot == vacant ? column : *slot | repeated;
    }
  }
  for (const std::string& name : names_) {
    ShortName& known = short_names_[hash_bytes(name) % short_names_.size()];
    if (known.size != vacant || name.size() > ShortName::longest) continue;
    known.size = static_cast<std::uint32_t>(name.copy(known.bytes.data(), name.size()));
    known.column = static_cast<std::uint32_t>(search(name));
  }
}

MRJOIN_INLINE Columns Columns::numbered(std::size_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  while (names.size() < count) names.push_back(message("column", names.size() + 1));
  return Columns(std::move(names));
}

MRJOIN_INLINE std::string Columns::why_not(std::string_view name) const {
  return message(mentions(name) ? "more than one column is named " : "no column is named ",
                 in_quotes(name), "; the columns are ", listed(names_));
}

MRJOIN_INLINE std::size_t Columns::loose_slot_of(std::string_view name) const {
  const std::size_t mask = loose_slots_.size() - 1;
  std::size_t slot = loose_hash(name) & mask;
  while (loose_slots_[slot] != vacant &&
         !loosely_equal(name, names_[loose_slots_[slot] % repeated])) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

[[gnu::noinline]] MRJOIN_INLINE std::size_t Columns::slot_of(std::string_view name) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = hash_bytes(name) & mask;
  while (slots_[slot] != vacant && !equal_bytes(name, names_[slots_[slot] % repeated])) {
    slot = (slot + 1) & mask;
  }
  return slot;
}

[[gnu::noinline]] MRJOIN_INLINE std::size_t Columns::search(std::string_view name) const {
  const std::uint32_t column = slots_[slot_of(name)];
  return column != vacant ? column : loose_slots_[loose_slot_of(name)];
}

}  // namespace mrjoin::detail

// The right side's rows as an index has them: by group, then by their low ends, then by their
// row ids. An index can be in memory or on disk, and both are searched alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/core/run/record.hpp"
#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/match_writer.hpp"

namespace mrjoin::detail {

// Returns the first eight bytes of a position as a number, so that most comparisons need no record.
[[gnu::always_inline]] inline std::uint64_t position_prefix(std::string_view position) {
  return reverse_bytes(position.size() >= 8 ? load<std::uint64_t>(position.data())
                                            : load_short(position));
}

[[gnu::always_inline]] inline std::uint64_t low_prefix(const KeyParts& key) {
  return key.has_low ? position_prefix(key.low) : 0;
}

[[gnu::always_inline]] inline std::uint64_t high_prefix(const KeyParts& key) {
  return key.has_high ? position_prefix(key.high) : UINT64_MAX;
}

// Rows of an index, by their numbers.
struct RowRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Returns whether the row has a null key or an empty interval. It also counts reversed intervals.
[[gnu::always_inline]] inline bool can_never_match(const Record& record, const KeyParts& key,
                                                   bool has_intervals, Task& task) {
  if (record.null) return true;
  if (!has_intervals || !key.is_empty()) return false;
  if (key.is_reversed()) task.count("reversed_intervals");
  return true;
}

[[gnu::always_inline]] inline Record unnumbered(Record record) {
  record.value = without_row_id(record.value);
  return record;
}

// The tag of a stored right row that can have no partner. An index leaves it out.
inline constexpr std::uint8_t never_matches = 2;

}  // namespace mrjoin::detail

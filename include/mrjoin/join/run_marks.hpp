#pragma once

#include <cstddef>
#include <span>

#include "mrjoin/join/hash/join_table.hpp"
#include "mrjoin/join/sparse_bits.hpp"

namespace mrjoin::detail {

// Notes, for one run, which records of a `LookupTable` have a partner, with a bit for each entry of
// its hash table.
template <OnDemand... None>
class RunMarks {
 public:
  using Entry = JoinTable::Entry;

  // `entries` are the hash table's slots and group members, which lie side by side.
  explicit RunMarks(std::span<Entry> entries) : first_(entries.data()), bits_(entries.size()) {}

  [[gnu::always_inline]] void mark(Entry& entry) { bits_.set(index_of(&entry)); }
  bool is_marked(Entry& entry) const { return bits_.is_set(index_of(&entry)); }

  // Returns the first unmarked entry from `entry` on, or else `end`.
  Entry* next_unmarked(Entry* entry, Entry* end) const {
    return first_ + bits_.next_unset(index_of(entry), index_of(end));
  }

  // Call this only while no task is marking.
  template <class Visit>
  void for_each_marked(Visit visit) const {
    bits_.for_each_set([&](std::size_t at) { visit(first_[at]); });
  }

 private:
  std::size_t index_of(const Entry* entry) const {
    return static_cast<std::size_t>(entry - first_);
  }

  Entry* first_;
  SparseBits<None...> bits_;
};

}  // namespace mrjoin::detail

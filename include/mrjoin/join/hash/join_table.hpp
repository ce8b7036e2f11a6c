// A hash table over stored records, which it does not copy.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/match_writer.hpp"

namespace mrjoin::detail {

// Open addressing, with one word in each slot. A vacant slot is 0.
//
//   bit 63     62      61 ......... 48   47 ......... 0
//   | matched | group | 14 bits of hash | address      |    48 bits are all that a process has
//
// A key with one record points at that record. One that repeats points at a group, whose members
// lie side by side rather than in the probe sequence:
//
//   slots     | 0 | entry | entry, group | 0 | ...
//                     |          |
//                     v          v
//                  record     Group{first, begin, size}
//                                         |
//                                         v
//   members                     ... | entry | entry | entry | ...   each points at a record
//
// Once it is built, any number of tasks may probe it.
class JoinTable {
 public:
  using Entry = std::uint64_t;

  // `slots` has `slot_bytes`. `groups` has `group_bytes`, and stays untouched unless keys repeat.
  struct Memory {
    std::span<char> slots;
    char* groups;
  };

  // A look-up that has to pass a slot mispredicts a branch, so a small hash table gets spare slots.
  // Those of all the `shards` that one stream probes must fit the cache together.
  static std::size_t slot_bytes(std::uint64_t records, std::size_t shards = 1) {
    const std::size_t most_spare = 32768 / std::max<std::size_t>(shards, 8);
    return (2 * records + std::min<std::size_t>(32 * records, most_spare) + 1) * sizeof(Entry);
  }
  static std::size_t group_bytes(std::uint64_t records) {
    return records * sizeof(Entry) + records / 2 * sizeof(Group);
  }
  static std::uint64_t index_bytes(std::uint64_t records, std::size_t shards = 1) {
    return slot_bytes(records, shards) + group_bytes(records);
  }
  // Divides the `index_bytes` of a hash table that has one shard.
  static Memory memory_at(char* index, std::uint64_t records) {
    return {{index, slot_bytes(records)}, index + slot_bytes(records)};
  }

  void clear() { pages_.clear(); }

  // The page must stay valid while the hash table is in use.
  void add_page(std::string_view page) { pages_.push_back(page); }

  // `memory` must have room for the bytes of the partition that are on disk, and a reader's slack.
  void add_pages(PageReader& reader, char* memory) { reader.read_all(memory, pages_); }

  // Indexes the pages that have been added, which hold `records` records.
  void build(const Task& task, std::uint64_t records, Memory memory) {
    std::size_t bytes = 0;
    for (const std::string_view page : pages_) bytes += page.size();
    build_from(records, bytes, memory, [&](FunctionRef<void(Batch)> visit) {
      BatchReader batches;
      for (const std::string_view page : pages_) {
        task.check_stop();
        batches.read(page, visit);
      }
    });
  }

  // Gives all of some stored records to a function, in the same order each time.
  using Batches = FunctionRef<void(FunctionRef<void(Batch)>)>;

  // Indexes records that need not lie together, and that take about `bytes`.
  void build_from(std::uint64_t records, std::size_t bytes, Memory memory, Batches batches) {
    records_ = records;
    capacity_ = memory.slots.size() / sizeof(Entry);
    MRJOIN_ASSERT(capacity_ > 2 * records);
    slots_ = reinterpret_cast<Entry*>(memory.slots.data());
    std::fill_n(slots_, capacity_, 0);
    auto* const groups = reinterpret_cast<Group*>(memory.groups + records * sizeof(Entry));
    Group* groups_end = groups;
    has_nulls_ = false;
    marked_slots_ = 0;
    usual_record_size_ = std::max<std::size_t>(bytes / std::max<std::size_t>(records, 1), 1);
    for_each_slot(batches, [&](Entry& slot, const Record& record) {
      if (slot == 0) {
        slot = entry_of(stored::start_of(record), record.hash);
      } else if ((slot & group_flag) != 0) {
        ++group_of(slot).size;
      } else {
        *groups_end = {.first = address_of(slot), .size = 2};
        slot = entry_of(groups_end++, record.hash) | group_flag;
      }
    });
    largest_group_ = 1;
    if (groups_end == groups) return;
    members_ = reinterpret_cast<Entry*>(memory.groups);
    std::uint32_t members = 0;
    for (Group* group = groups; group != groups_end; ++group) {
      largest_group_ = std::max<std::size_t>(largest_group_, group->size);
      group->begin = members;
      members += std::exchange(group->size, 0);
    }
    for_each_slot(batches, [&](const Entry& slot, const Record& record) {
      if ((slot & group_flag) == 0) return;
      Group& group = group_of(slot);
      members_[group.begin + group.size++] = entry_of(stored::start_of(record), 0);
    });
  }

  std::size_t records() const { return records_; }
  // Returns the most records that one key has, and at least 1.
  std::size_t largest_group() const { return largest_group_; }
  std::span<Entry> slots() const { return {slots_, capacity_}; }
  const std::vector<std::string_view>& pages() const { return pages_; }

  // A look-up has the steps `home`, `candidate` and `confirm`, so that a batch can work on one
  // record while it waits for the memory of the next ones.

  // Returns the slot at which the search starts, which is never the last one.
  Entry* home(std::uint64_t hash) const {
    return slots_ + scale(static_cast<std::uint32_t>(hash), capacity_ - 1);
  }

  // Returns the first slot from `slot` on that is vacant or may hold the key.
  [[gnu::always_inline]] Entry* candidate(Entry* slot, std::uint64_t hash) const {
    for (Entry entry = peek(*slot); entry != 0 && ((entry ^ (hash << 16U)) & hash_bits) != 0;) {
      slot = next(slot);
      entry = peek(*slot);
    }
    return slot;
  }

  [[gnu::always_inline]] Entry* candidate(std::uint64_t hash) const {
    return candidate(home(hash), hash);
  }

  // Returns 1 if the entry is in use and has other hash bits, and otherwise 0.
  [[gnu::always_inline]] static std::size_t is_other_key(Entry entry, std::uint64_t hash) {
    return std::min(entry, (entry ^ (hash << 16U)) & hash_bits) != 0 ? 1 : 0;
  }

  std::size_t usual_record_size() const { return usual_record_size_; }

  // Returns the first slot from a candidate on that is vacant or does hold the key.
  [[gnu::always_inline]] Entry* confirm(Entry* slot, const Record& record) const {
    for (Entry entry = peek(*slot); entry != 0; entry = peek(*slot)) {
      const char* first = (entry & group_flag) != 0 ? group_of(entry).first : address_of(entry);
      if (equal_bytes(stored::read(first).key, record.key)) break;
      slot = candidate(next(slot), record.hash);
    }
    return slot;
  }

  // Returns the entries of the records in a slot. For a vacant slot, that is the slot itself.
  [[gnu::always_inline]] std::span<Entry> records_in(Entry* slot) const {
    const Entry entry = peek(*slot);
    if ((entry & group_flag) == 0) return {slot, 1};
    return {members_ + group_of(entry).begin, group_of(entry).size};
  }

  static Entry peek(Entry& entry) { return std::atomic_ref(entry).load(std::memory_order_relaxed); }
  static char* address_of(Entry entry) {
    return reinterpret_cast<char*>(entry & address_bits);  // NOLINT(*-no-int-to-ptr)
  }
  static bool is_group(Entry entry) { return (entry & group_flag) != 0; }
  static bool is_marked(Entry entry) { return (entry & mark_flag) != 0; }

  // Notes that the record has a partner. Tasks that race here all store the same word.
  static void mark(Entry& entry) {
    const Entry before = peek(entry);
    if (!is_marked(before)) {
      std::atomic_ref(entry).store(before | mark_flag, std::memory_order_relaxed);
    }
  }

  // Returns the first unmarked member of a group from `entry` on, or else `end`. A member has no
  // use for its hash bits, so a marked one keeps there how many after it are marked too. Tasks that
  // race here may store different counts, all of which are true.
  static Entry* next_unmarked(Entry* entry, Entry* end) {
    constexpr std::ptrdiff_t longest_leap = (hash_bits >> 48U) + 1;
    for (Entry* from = entry; entry < end && is_marked(peek(*entry));) {
      Entry* const next = entry + 1 + ((peek(*entry) & hash_bits) >> 48U);
      if (next - from > longest_leap) from = entry;
      if (from != entry) {
        const Entry leap = (peek(*from) & ~hash_bits) | static_cast<Entry>(next - from - 1) << 48U;
        std::atomic_ref(*from).store(leap, std::memory_order_relaxed);
      }
      entry = next;
    }
    return entry;
  }

  // Returns whether every record whose key is not null has a partner. No other task may be probing.
  bool all_marked() {
    for (; marked_slots_ < capacity_; ++marked_slots_) {
      Entry* const slot = slots_ + marked_slots_;
      if (*slot == 0 || is_marked(*slot)) continue;
      const std::span<Entry> entries = records_in(slot);
      Entry* const end = entries.data() + entries.size();
      if (next_unmarked(entries.data(), end) != end) return false;
    }
    return true;
  }

  // Settles the records of the build side. Call it once all probing is done.
  void settle_own_records(JoinSide side, MatchWriter& out) const {
    if (out.needs_record(side, true) || out.gives_unmatched(side)) {
      settle_each(side, out);
    } else {
      count_marks(side, out);
    }
    for (const std::string_view page : pages_) {
      if (!has_nulls_) break;
      BatchReader().read(page, [&](Batch batch) {
        for (const Record& record : batch) {
          if (record.null) out.settle(record, false);
        }
      });
    }
    out.flush();
  }

 private:
  struct Group {
    const char* first;
    std::uint32_t begin = 0;  // in `members_`
    std::uint32_t size;
  };

  static constexpr Entry address_bits = (Entry{1} << 48U) - 1;
  static constexpr Entry group_flag = Entry{1} << 62U;
  static constexpr Entry mark_flag = Entry{1} << 63U;
  static constexpr Entry hash_bits = ~(address_bits | group_flag | mark_flag);

  // An entry keeps bits 32 to 45 of the hash: the low half chose the slot, and the highest bits the
  // partition.
  static Entry entry_of(const void* address, std::uint64_t hash) {
    return reinterpret_cast<std::uintptr_t>(address) | ((hash << 16U) & hash_bits);
  }
  static Group& group_of(Entry entry) { return *reinterpret_cast<Group*>(address_of(entry)); }

  Entry* next(Entry* slot) const { return slot + 1 == slots_ + capacity_ ? slots_ : slot + 1; }

  // Calls `visit(slot, record)` for each record whose key is not null.
  template <class Visit>
  void for_each_slot(Batches batches, Visit visit) {
    batches([&](Batch batch) {
      for (const Record& record : batch) prefetch(home(record.hash));
      for (const Record& record : batch) {
        has_nulls_ |= record.null;
        if (!record.null) visit(*confirm(candidate(record.hash), record), record);
      }
    });
  }

  void settle_each(JoinSide side, MatchWriter& out) const {
    for (Entry& slot : std::span(slots_, capacity_)) {
      if (slot == 0) continue;
      for (const Entry entry : records_in(&slot)) settle_entry(entry, side, out);
    }
  }

  static void settle_entry(Entry entry, JoinSide side, MatchWriter& out) {
    const bool matched = is_marked(entry);
    if (out.needs_record(side, matched)) {
      out.settle(stored::read(address_of(entry)), matched);
    } else {
      out.count(side, matched ? 1 : 0, matched ? 0 : 1);
    }
  }

  // Replaces `settle_each` if the rows are only counted. It has no branch on whether a slot is
  // vacant.
  void count_marks(JoinSide side, MatchWriter& out) const {
    std::span<Entry> rest(slots_, capacity_);
    for (; !rest.empty() && out.needs_record(side, false); rest = rest.subspan(1)) {
      if (rest[0] == 0) continue;
      for (const Entry entry : records_in(rest.data())) settle_entry(entry, side, out);
    }
    std::uint64_t used = 0;
    std::uint64_t marked = 0;
    for (const Entry slot : rest) {
      used += slot != 0 ? 1 : 0;
      marked += slot >> 63U;
    }
    for (Entry& slot : largest_group_ > 1 ? rest : rest.first(0)) {
      if (!is_group(slot)) continue;
      used += records_in(&slot).size() - 1;
      for (const Entry entry : records_in(&slot)) marked += entry >> 63U;
    }
    out.count(side, marked, used - marked);
  }

  Entry* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t records_ = 0;
  std::size_t usual_record_size_ = 0;
  Entry* members_ = nullptr;
  bool has_nulls_ = false;
  std::size_t largest_group_ = 1;
  std::size_t marked_slots_ = 0;  // leading slots that are known to be vacant or marked
  std::vector<std::string_view> pages_;
};

}  // namespace mrjoin::detail

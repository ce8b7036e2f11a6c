// Looks up a batch of the probe side in the hash tables of the build side.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "mrjoin/config.hpp"
#include "mrjoin/join/hash/join_table.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// A probe prefetches this many records ahead, so that it has work while the memory is on its way.
inline constexpr std::size_t probe_lead = 32;

// What a probe does. A join in blocks streams a record past several hash tables, so it cannot do
// both at once.
struct ProbeWork {
  bool pair = true;             // give the pairs, rather than only mark the build side
  bool report_streamed = true;  // say of each streamed record whether it has a partner
};

// Notes which build records have a partner, in the hash table itself. A hash table that several
// runs share uses `RunMarks` instead, which has the same functions.
struct MarksInTable {
  using Entry = JoinTable::Entry;

  static void mark(Entry& entry) { JoinTable::mark(entry); }
  static bool is_marked(Entry& entry) { return JoinTable::is_marked(JoinTable::peek(entry)); }
  static Entry* next_unmarked(Entry* entry, Entry* end) {
    return JoinTable::next_unmarked(entry, end);
  }
};

// Returns whether the record has a partner, given its candidate slot. The result means nothing if
// both flags of `work` are false.
template <class Marks>
[[gnu::noinline]] bool find_partners(const Record& record, JoinSide cached_side,
                                     const JoinTable& table, JoinTable::Entry* slot, ProbeWork work,
                                     Marks& marks, MatchWriter& out) {
  slot = table.confirm(slot, record);
  if (JoinTable::peek(*slot) == 0) return false;
  const std::span<JoinTable::Entry> entries = table.records_in(slot);
  bool matched = false;
  const auto offer = [&](JoinTable::Entry& entry) {
    const Record cached = stored::read(JoinTable::address_of(JoinTable::peek(entry)));
    const Record& left = cached_side == JoinSide::left ? cached : record;
    const Record& right = cached_side == JoinSide::left ? record : cached;
    if (work.pair ? out.pair(left, right) : out.accepts(left, right)) {
      marks.mark(entry);
      matched = true;
    }
  };
  JoinTable::Entry* entry = entries.data();
  JoinTable::Entry* const end = entry + entries.size();
  while (entry != end && (work.pair || (work.report_streamed && !matched))) offer(*entry++);
  // Without pairs, one partner is enough for any record. So a hot key costs its size once, rather
  // than for every probe. With no predicate they are marked in order, so the last stands for all.
  if (entries.size() == 1 || (!out.has_predicate() && marks.is_marked(entries.back()))) {
    if (entry != end && !marks.is_marked(entries.back())) offer(*entry);
  } else {
    while ((entry = marks.next_unmarked(entry, end)) != end) offer(*entry++);
  }
  return matched;
}

inline const JoinTable& shard_of(std::span<const JoinTable> shards, const Record& record) {
  return shards[partition_of(record.hash, shards.size())];
}

// The records of a batch that need a closer look, each with its candidate slot.
class Candidates {
 public:
  struct Candidate {
    const Record* record;
    JoinTable::Entry* slot;
    JoinTable::Entry entry;  // a copy, since the slot may have left the L1 cache
  };

  // Leaves out the records that surely have no partner, unless `keeps_all`.
  // NOLINTNEXTLINE(*-member-init): each is set before its use
  [[gnu::noinline]] Candidates(std::span<const JoinTable> shards, Batch batch, bool keeps_all)
      : record_size_(shards[0].usual_record_size()),
        is_far_(shards.size() * shards[0].records() *
                    (record_size_ + 2 * sizeof(JoinTable::Entry)) >
                second_cache) {
    MRJOIN_ASSERT(batch.size() <= batch_size);
    const auto ask_for_slot = [&](std::size_t i) MRJOIN_INLINED {
      prefetch(all_[i].slot = shard_of(shards, batch[i]).home(batch[i].hash));
      if (is_far_) prefetch(all_[i].slot + 2);  // to pass a slot may reach the next line
    };
    for (std::size_t i = 0; i < std::min(probe_lead, batch.size()); ++i) ask_for_slot(i);
    Candidate* kept = all_.data();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (i + probe_lead < batch.size()) ask_for_slot(i + probe_lead);
      const Record& record = batch[i];
      // Most look-ups pass at most one slot, for which this takes no branch.
      JoinTable::Entry* slot = all_[i].slot;
      slot += JoinTable::is_other_key(JoinTable::peek(*slot), record.hash);
      JoinTable::Entry entry = JoinTable::peek(*slot);
      if (JoinTable::is_other_key(entry, record.hash) != 0) [[unlikely]] {
        slot = shard_of(shards, record).candidate(slot, record.hash);
        entry = JoinTable::peek(*slot);
      }
      kept->record = &record;
      kept->slot = slot;
      kept->entry = entry;
      kept += (entry | std::uint64_t{keeps_all} | std::uint64_t{record.null}) != 0 ? 1 : 0;
    }
    end_ = kept;
    for (std::size_t i = 0; i < record_lead; ++i) kept[i].entry = 0;  // for `fetch_after`
    for (std::size_t i = 0; i < record_lead; ++i) fetch(all_[i]);
  }

  // Prefetches the stored record of a candidate some way after this one.
  [[gnu::always_inline]] void fetch_after(const Candidate& candidate) const {
    fetch((&candidate)[record_lead]);
  }

  const Candidate* begin() const { return all_.data(); }
  const Candidate* end() const { return end_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin()); }

 private:
  static constexpr std::size_t record_lead = 48;  // more than for slots, as that loop is quicker
  static constexpr std::size_t second_cache = 512 * kib;

  [[gnu::always_inline]] void fetch(const Candidate& candidate) const {
    // A prefetch of null would walk the page tables.
    const char* const stored = JoinTable::address_of(candidate.entry);
    const char* address = reinterpret_cast<const char*>(&candidate);
    hide_from_optimizer(address);  // so that GCC chooses without a branch
    address = stored != nullptr ? stored : address;
    is_far_ ? prefetch_lines(address, record_size_) : prefetch_into_l1(address);
  }

  std::array<Candidate, batch_size + record_lead> all_;
  const Candidate* end_;
  std::size_t record_size_;
  bool is_far_;  // the hash table exceeds the L2 cache; if not, records are prefetched to L1
};

template <JoinSide Cached, class Marks>
void probe_side(std::span<const JoinTable> shards, Batch batch, ProbeWork work, Marks& marks,
                MatchWriter& out) {
  work.pair &= gives_pairs(out.kind());
  const Candidates candidates(shards, batch,
                              work.report_streamed && out.needs_record(other(Cached), false));
  // Most records have no partner or just one. The loop itself handles only those cases.
  const bool plain = work.pair && !out.has_predicate();
  std::uint64_t paired = candidates.size();
  for (const Candidates::Candidate& candidate : candidates) {
    candidates.fetch_after(candidate);
    const Record& record = *candidate.record;
    const JoinTable::Entry entry = candidate.entry;
    bool matched = false;
    if (entry != 0 && !record.null) [[likely]] {
      if (plain && !JoinTable::is_group(entry)) [[likely]] {
        const Record cached = stored::read(JoinTable::address_of(entry));
        if (equal_bytes(cached.key, record.key)) [[likely]] {
          if (!JoinTable::is_marked(entry)) marks.mark(*candidate.slot);
          Cached == JoinSide::left ? out.add_pair(record.key, cached.value, record.value)
                                   : out.add_pair(record.key, record.value, cached.value);
          continue;
        }
      }
      matched =
          find_partners(record, Cached, shard_of(shards, record), candidate.slot, work, marks, out);
    }
    --paired;
    if (work.report_streamed) out.settle(record, matched);
  }
  if (work.report_streamed) out.count(other(Cached), paired, batch.size() - candidates.size());
}

// `shards` hold the `cached` side, divided by hash as partitions are.
template <class Marks = const MarksInTable>
void probe(std::span<const JoinTable> shards, JoinSide cached, Batch batch, MatchWriter& out,
           ProbeWork work = {}, Marks& marks = {}) {
  const auto probe_some = cached == JoinSide::left ? probe_side<JoinSide::left, Marks>
                                                   : probe_side<JoinSide::right, Marks>;
  for (std::size_t at = 0; at < batch.size(); at += batch_size) {
    probe_some(shards, batch.subspan(at, std::min(batch_size, batch.size() - at)), work, marks,
               out);
  }
  out.flush();
}

}  // namespace mrjoin::detail

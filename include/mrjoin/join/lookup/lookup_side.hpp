// A `LookupTable` as one side of a join. Its index outlives the run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/join/hash/map_side_matches.hpp"
#include "mrjoin/join/lookup/lookup_index.hpp"
#include "mrjoin/join/lookup/ordered_index.hpp"
#include "mrjoin/join/prepared/side.hpp"
#include "mrjoin/join/run_marks.hpp"

namespace mrjoin::detail {

// Streams the other side past the index. Unless the join gives the index's unmatched rows, the time
// does not grow with the size of the index.
template <OnDemand...>
class LookupMatches final : public MapSideMatches {
 public:
  LookupMatches(const LookupIndex<>& index, JoinSide side, SourcePtr stream, RunningJoin& state)
      : MapSideMatches(std::move(stream), state.gives_unmatched(side) ? index.shards().size() : 1,
                       state),
        index_(index),
        side_(side),
        marks_(index.entries()) {}

 private:
  using Entry = JoinTable::Entry;

  void probe_table(Source& stream, Task& task, MatchWriter& out) override {
    stream.read(task, [&](Batch batch) { probe(index_.shards(), side_, batch, out, {}, marks_); });
  }

  void settle_table(std::size_t part, Task& /*task*/, MatchWriter& out) override {
    if (out.gives_unmatched(side_)) {
      settle_each(index_.shards()[part], out);
      if (part == 0 && index_.null_keys() > 0) settle_null_keys(out);
    } else {
      settle_matched_and_count(out);
    }
    out.flush();
  }

  void settle(Record record, bool matched, MatchWriter& out) const {
    record.tag = static_cast<std::uint8_t>(side_);
    out.settle(record, matched);
  }

  void settle_entry(Entry entry, bool matched, MatchWriter& out) const {
    if (!out.needs_record(side_, matched)) {
      return out.count(side_, matched ? 1 : 0, matched ? 0 : 1);
    }
    settle(LookupIndex<>::record_of(entry), matched, out);
  }

  void settle_each(const JoinTable& shard, MatchWriter& out) const {
    for (Entry& slot : shard.slots()) {
      if (slot == 0) continue;
      for (Entry& entry : shard.records_in(&slot)) {
        settle_entry(entry, marks_.is_marked(entry), out);
      }
    }
  }

  void settle_null_keys(MatchWriter& out) const {
    for (const std::string_view page : index_.pages()) {
      BatchReader().read(page, [&](Batch batch) {
        for (const Record& record : batch) {
          if (record.null) settle(record, false, out);
        }
      });
    }
  }

  void settle_matched_and_count(MatchWriter& out) const {
    std::size_t settled = 0;
    marks_.for_each_marked([&](Entry entry) {
      settle_entry(entry, true, out);
      ++settled;
    });
    // The scan for samples is bounded by the number of matched rows.
    std::size_t most_slots = 8192 + 64 * settled;
    for (const JoinTable& shard : index_.shards()) {
      const std::size_t slots = std::min(shard.slots().size(), most_slots);
      settled += sample_unmatched(shard, slots, out);
      most_slots -= slots;
    }
    out.count(side_, 0, index_.rows() - settled, index_.null_keys());
  }

  // Settles the unmatched keys that the report wants from the first slots. Returns their number.
  std::size_t sample_unmatched(const JoinTable& shard, std::size_t slots, MatchWriter& out) const {
    std::size_t settled = 0;
    for (Entry& slot : shard.slots().first(slots)) {
      if (slot == 0) continue;
      if (!out.needs_record(side_, false)) break;
      const std::span<Entry> entries = shard.records_in(&slot);
      Entry* const end = entries.data() + entries.size();
      if (const Entry* const unmatched = marks_.next_unmarked(entries.data(), end);
          unmatched != end) {
        settle_entry(*unmatched, false, out);
        ++settled;
      }
    }
    return settled;
  }

  const LookupIndex<>& index_;
  JoinSide side_;
  RunMarks<> marks_;
};

template <OnDemand...>
class LookupSide final : public IndexedSide {
 public:
  LookupSide(const LookupIndex<>& index, const OrderedIndexes<>& ordered, JoinSide side)
      : index_(index), ordered_(ordered), side_(side) {
    properties_.size = index.record_bytes();
    properties_.ordered = true;
    properties_.unique_keys = index.is_unique();
  }

  MatchSourcePtr probe_with(SourcePtr stream, RunningJoin& state,
                            const Runner& runner) const override {
    if (const auto& inexact = state.settings().inexact) {
      return prepared::Side<>(ordered_.for_rule(inexact->rule()), side_, {})
          .probe_with(std::move(stream), state, runner);
    }
    return std::make_shared<LookupMatches<>>(index_, side_, std::move(stream), state);
  }

  std::size_t splits() const override { return index_.pages().size(); }

  // Gives the rows to a strategy that stores them itself.
  void read(Task& task, const Sink& sink) override {
    std::vector<Record> tagged;
    while (const auto split = task.next_split(splits())) {
      const std::string_view page = index_.pages()[*split];
      BatchReader().read(page, [&](Batch batch) {
        tagged.assign(batch.begin(), batch.end());
        for (Record& record : tagged) record.tag = static_cast<std::uint8_t>(side_);
        sink(tagged);
      });
      task.advance(page.size());
    }
  }

 private:
  const LookupIndex<>& index_;
  const OrderedIndexes<>& ordered_;
  JoinSide side_;
};

}  // namespace mrjoin::detail

// Merges sorted runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/engine/sort/sort_buffer.hpp"
#include "mrjoin/engine/sort/sorted_run.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// Returns how many sorted runs can be read side by side in `memory`.
inline std::size_t fan_in(std::size_t memory, std::size_t largest_record) {
  return std::clamp<std::size_t>(memory / std::max(2 * kib, largest_record), 2, 512);
}

inline std::size_t merge_buffer_size(std::size_t memory, std::size_t runs) {
  return std::min(memory / std::max<std::size_t>(runs, 1), 64 * kib);
}

// A loser tree. Each inner node keeps the sorted run that lost there, so the winner's next record
// needs one comparison on each level, with no branch on its outcome.
template <OnDemand...>
class Merge {
 public:
  Merge(std::vector<SortedRunReader> readers, bool by_value)
      : readers_(std::move(readers)),
        fronts_(readers_.size()),
        losers_(readers_.size()),
        by_value_(by_value) {
    const std::size_t runs = readers_.size();
    std::vector<std::size_t> winners(2 * runs);
    for (std::size_t run = 0; run < runs; ++run) advance(winners[runs + run] = run);
    for (std::size_t node = runs; node-- > 1;) {
      const std::size_t first = before(winners[2 * node + 1], winners[2 * node]) ? 1 : 0;
      winners[node] = winners[2 * node + first];
      losers_[node] = winners[2 * node + 1 - first];
    }
    if (runs > 0) least_ = winners[1];
  }

  explicit operator bool() const { return !fronts_.empty() && partition() != ended; }
  // The record is valid until `next`.
  const Record& operator*() const { return readers_[least_].record(); }
  std::uint32_t partition() const { return fronts_[least_].partition; }

  void next() {
    std::size_t least = least_;
    advance(least);
    for (std::size_t node = (readers_.size() + least) / 2; node > 0; node /= 2) {
      const std::size_t rival = losers_[node];
      const std::size_t swap = (rival ^ least) & (0 - std::size_t{before(rival, least)});
      losers_[node] = rival ^ swap;
      least ^= swap;
    }
    least_ = least;
  }

 private:
  static constexpr std::uint32_t ended = UINT32_MAX;

  // The sort key of a sorted run's current record. It covers 15 bytes, since keys often share their
  // first eight, as when they start with a name and go on with a time.
  struct Front {
    std::uint64_t start = 0;   // the key's first eight bytes, padded with zeros
    std::uint64_t prefix = 0;  // the `key_prefix` of the rest
    std::uint32_t partition = ended;
  };

  [[gnu::always_inline]] void advance(std::size_t run) {
    SortedRunReader& reader = readers_[run];
    Front& front = fronts_[run];
    if (!reader.next()) return void(front = {});
    const std::string_view key = reader.record().key;
    front.start =
        reverse_bytes(key.size() >= 8 ? load<std::uint64_t>(key.data()) : load_short(key));
    front.prefix = key.size() > 8 ? key_prefix({key.data() + 8, key.size() - 8}) : 0;
    front.partition = reader.partition();
  }

  [[gnu::always_inline]] bool before(std::size_t a, std::size_t b) const {
    const Front& first = fronts_[a];
    const Front& second = fronts_[b];
    if (first.partition != second.partition) return first.partition < second.partition;
    const UInt128 first_key = UInt128{first.start} << 64U | first.prefix;
    const UInt128 second_key = UInt128{second.start} << 64U | second.prefix;
    if (first_key != second_key) [[likely]] {
      return first_key < second_key;
    }
    if (first.partition == ended) return false;
    const Record& x = readers_[a].record();
    const Record& y = readers_[b].record();
    const bool is_same_key = !key_goes_on(first.prefix) && x.key.size() == y.key.size();
    if (is_same_key && !by_value_ && x.null == y.null) return x.tag < y.tag;
    return sorts_before(x, y, by_value_);
  }

  std::vector<SortedRunReader> readers_;
  std::vector<Front> fronts_;
  std::vector<std::size_t> losers_;
  std::size_t least_ = 0;
  bool by_value_;
};

// Merges several sorted runs into one. `memory` is for their read buffers.
template <OnDemand...>
SortedRunPtr merge_runs(Task& task, std::span<const SortedRunPtr> runs, bool by_value,
                        std::size_t memory, const std::shared_ptr<RecordLog>& file) {
  MRJOIN_ASSERT(!runs.empty());
  std::uint64_t size = 0;
  std::vector<SortedRunReader> readers;
  readers.reserve(runs.size());
  for (const SortedRunPtr& run : runs) {
    size += run->size;
    readers.emplace_back(*run, 0, run->size, merge_buffer_size(memory, runs.size()));
  }
  SortedRunWriter<> writer(task, size, runs[0]->label_size > 0, file);
  for (Merge<> records(std::move(readers), by_value); records; records.next()) {
    writer.add(records.partition(), *records);
  }
  task.count("merged_runs", runs.size());
  return writer.finish();
}

}  // namespace mrjoin::detail

// The right side's rows as an index has them: by group, then by their low ends, then by their
// row ids. An index can be in memory or on disk, and both are searched alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/run/record.hpp"
#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/core/run/source.hpp"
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

// Puts the row id before each right value, and gives the row the hash of its group. Rows that can
// have no partner are settled here.
template <OnDemand...>
class NumberedRows final : public SourceFilter {
 public:
  // The rule must outlive this object.
  NumberedRows(SourcePtr right, const InexactRule& rule, RunningJoin& state)
      : SourceFilter(std::move(right)), rule_(rule), state_(state) {}

  void read(Task& task, const Sink& sink) override {
    const MatchSink no_rows;  // no kind here gives a right row alone
    MatchWriter out(state_, task, no_rows);
    std::vector<Record> numbered;
    Buffer values;
    RowIdWriter ids;
    input().read(task, [&](Batch batch) {
      std::size_t bytes = 0;
      for (const Record& record : batch) bytes += longest_row_id + record.value.size();
      char* end = values.at_least(bytes);
      numbered.clear();
      for (const Record& record : batch) {
        KeyParts key;
        if (!record.null) rule_.layout->split_right(record.key, key);
        if (can_never_match(record, key, rule_.has_intervals, task)) {
          out.settle(record, false);
          continue;
        }
        char* const value = end;
        end = copy_bytes(ids.write(end, split_in_input(task)), record.value);
        Record& row = numbered.emplace_back();
        row.key = record.key;
        row.value = {value, end};
        row.hash = hash_bytes(key.group);
        row.tag = record.tag;
      }
      sink(numbered);
    });
    out.finish();
  }

 private:
  const InexactRule& rule_;
  RunningJoin& state_;
};

}  // namespace mrjoin::detail

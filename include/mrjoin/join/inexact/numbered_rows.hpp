// Prepares the right side's rows for an index, and settles those that it leaves out.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "mrjoin/core/run/source.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/inexact/right_rows.hpp"
#include "mrjoin/join/running_join.hpp"

namespace mrjoin::detail {

template <OnDemand...>
void settle_never_matching(const Dataset& right, std::size_t partition, Task& task,
                           MatchWriter& out) {
  if (!out.gives_unmatched(JoinSide::right)) return;
  right.read_partition(partition, task, [&](Batch batch) {
    for (Record record : batch) {
      if (std::exchange(record.tag, 1) == never_matches) out.settle(record, false);
    }
    out.flush();
  });
}

// Puts the row id before each right value, and gives the row the hash of its group. Rows that can
// have no partner are settled here, unless the join gives them.
template <OnDemand...>
class NumberedRows final : public SourceFilter {
 public:
  // The rule must outlive this object.
  NumberedRows(SourcePtr right, const InexactRule& rule, RunningJoin& state)
      : SourceFilter(std::move(right)), rule_(rule), state_(state) {}

  void read(Task& task, const Sink& sink) override {
    const MatchSink no_rows;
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
          if (out.gives_unmatched(JoinSide::right)) {
            numbered.emplace_back(record).tag = never_matches;
          } else {
            out.settle(record, false);
          }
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

// Both sides are sorted, and the left one is merged with an index of the right one on disk.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/join/hash/map_side_matches.hpp"
#include "mrjoin/join/hash/partition_matches.hpp"
#include "mrjoin/join/inexact/disk_index.hpp"
#include "mrjoin/join/inexact/numbered_rows.hpp"

namespace mrjoin::detail {

// Joins sorted left rows with the index. The search for each row starts where the one before ended.
// Each worker has its own.
template <OnDemand...>
class SortedProbe {
  using Rows = DiskIndex<>::Rows;

 public:
  SortedProbe(DiskIndex<>& index, const InexactRule& rule, Task& task, MatchWriter& out)
      : rule_(rule), task_(task), out_(out), rows_(index, task, &out), search_(rule, rows_, out) {
    find_group();
  }

  // Each key ends in the extra byte that `SpreadRows` has added.
  void join(Batch batch) {
    for (Record left : batch) {
      left.key.remove_suffix(1);
      KeyParts key;
      if (!left.null) rule_.layout->split_left(left.key, key, scratch_);
      if (can_never_match(left, key, rule_.has_intervals, task_)) {
        out_.settle(left, false);
        continue;
      }
      if (!equal_bytes(key.group, group_key_)) {
        if (key.group < group_key_) group_ = {};
        group_key_ = key.group;
        find_group();
      }
      search_.join(left, key, group_, search_.boundary(key, group_, rows_near(high_prefix(key))));
    }
    out_.flush();
  }

  void finish() { rows_.write_marks(); }

 private:
  // Returns the first row of the range for which `is_before` is false. Its time is logarithmic in
  // the distance to that row, and not in the size of the range.
  template <class IsBefore>
  static std::size_t gallop(RowRange range, IsBefore is_before) {
    for (std::size_t step = 1; range.begin < range.end; step *= 2) {
      const std::size_t row = range.begin + std::min(step - 1, (range.end - range.begin) / 2);
      is_before(row) ? range.begin = row + 1 : range.end = row;
      step = std::min(step, range.end);
    }
    return range.begin;
  }

  void find_group() {
    const auto group_of = [&](std::size_t row) {
      KeyParts key;
      rule_.layout->split_right(rows_.record(row).key, key);
      return key.group;
    };
    group_.begin = gallop({group_.end, rows_.size()},
                          [&](std::size_t row) { return group_of(row) < group_key_; });
    group_.end = gallop({group_.begin, rows_.size()},
                        [&](std::size_t row) { return group_of(row) == group_key_; });
    find_near(0, group_.begin);
  }

  RowRange rows_near(std::uint64_t prefix) {
    if (prefix != near_prefix_) find_near(prefix, prefix > near_prefix_ ? near_.end : group_.begin);
    return near_;
  }

  void find_near(std::uint64_t prefix, std::size_t from) {
    near_prefix_ = prefix;
    near_.begin =
        gallop({from, group_.end}, [&](std::size_t row) { return rows_.low_prefix(row) < prefix; });
    near_.end = gallop({near_.begin, group_.end},
                       [&](std::size_t row) { return rows_.low_prefix(row) == prefix; });
  }

  const InexactRule& rule_;
  Task& task_;
  MatchWriter& out_;
  Rows rows_;
  PartnerSearch<Rows> search_;
  ByteBuffer scratch_;
  std::string group_key_;
  RowRange group_;
  std::uint64_t near_prefix_ = 0;
  RowRange near_;  // the rows of the group with that prefix
};

// Appends a byte to each left key. The byte changes every 64 rows, so that ranges of keys can
// divide even the rows of one key.
template <OnDemand...>
class SpreadRows final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void read(Task& task, const Sink& sink) override {
    std::vector<Record> spread;
    Buffer keys;
    std::size_t count = 0;
    input().read(task, [&](Batch batch) {
      std::size_t bytes = 0;
      for (const Record& record : batch) bytes += record.key.size() + 1;
      char* end = keys.at_least(bytes);
      spread.assign(batch.begin(), batch.end());
      for (Record& record : spread) {
        char* const key = std::exchange(end, copy_bytes(end, record.key));
        *end++ = static_cast<char>(count++ / 64);
        record.key = {key, end};
      }
      sink(spread);
    });
  }
};

// The last step where workers share memory: both sides are in ranges of keys, and there is one
// index.
template <OnDemand...>
class SortedIndexMatches final : public MapSideMatches {
 public:
  // `right` is what the index was made of. It is null unless the join gives its unmatched rows.
  SortedIndexMatches(SourcePtr left, DatasetPtr right, std::shared_ptr<DiskIndex<>> index,
                     std::size_t parts, const InexactRule& rule, RunningJoin& state)
      : MapSideMatches(std::move(left), parts, state),
        rule_(rule),
        right_(std::move(right)),
        index_(std::move(index)) {
    properties_.ordered = false;  // to keep the order would make workers wait for each other
  }

 private:
  void probe_table(Source& left, Task& task, MatchWriter& out) override {
    SortedProbe<> probe(*index_, rule_, task, out);
    left.read(task, [&](Batch batch) {
      task.count("shuffled_records", batch.size());
      probe.join(batch);
    });
    probe.finish();
  }

  void settle_table(std::size_t part, Task& task, MatchWriter& out) override {
    if (right_) settle_never_matching(*right_, part, task, out);
    DiskIndex<>::Rows rows(*index_, task, &out);
    const RowRange range = index_->rows_of(part);
    settle_right_rows(rows, range, out);
    task.count("shuffled_records", range.end - range.begin);
  }

  const InexactRule& rule_;
  DatasetPtr right_;
  std::shared_ptr<DiskIndex<>> index_;
};

// Joins sorted partitions that have whole groups, each with an index of its own.
template <OnDemand...>
class GroupedMatches final : public PartitionMatches {
 public:
  GroupedMatches(Sides<DatasetPtr> both, const InexactRule& rule, RunningJoin& state,
                 EngineRunner& runner)
      : PartitionMatches(std::move(both), state), rule_(rule) {
    allow_spreading({.left = true}, false, runner);
  }

 private:
  // Each partition has a process to itself.
  void join_all(Task& task, MatchWriter& out) override {
    for_each_partition(task, out, [&](std::size_t partition) {
      join_guests(task, out, [&](const Dataset& left, const Dataset& right, MatchWriter& own) {
        join(left, right, 0, task, own);
      });
      join(*sides().left, *sides().right, partition, task, out);
    });
  }

  void join(const Dataset& left, const Dataset& right, std::size_t partition, Task& task,
            MatchWriter& out) const {
    DiskIndex<> index(environment_of(task), rule_, 1, task.worker() + 1);
    index.add_part(0, right, partition, task);
    index.finish(task);
    {
      SortedProbe<> probe(index, rule_, task, out);
      left.read_partition(partition, task, [&](Batch batch) { probe.join(batch); });
      probe.finish();
    }
    settle_never_matching(right, partition, task, out);
    DiskIndex<>::Rows rows(index, task, &out);
    settle_right_rows(rows, index.rows_of(0), out);
  }

  const InexactRule& rule_;
};

// `right` must have row ids. The rule must outlive the run.
template <OnDemand...>
MatchSourcePtr sort_and_merge(SourcePtr left, SourcePtr right, const InexactRule& rule,
                              RunningJoin& state, EngineRunner& runner) {
  const auto sorted = [&](SourcePtr side, Stage stage) {
    stage.sorted = true;
    stage.inputs.push_back(std::move(side));
    return runner.run(std::move(stage));
  };
  if (runner.shares_memory()) {
    DatasetPtr ranges = sorted(std::move(right), {.sort_values = true, .by_range = true});
    const std::size_t parts = ranges->splits();
    const std::size_t workers = workers_for(runner.environment(), SIZE_MAX);
    auto index = std::make_shared<DiskIndex<>>(runner.environment(), rule, parts, workers);
    runner.parallel_for(
        parts, [&](Task& task, std::size_t part) { index->add_part(part, *ranges, part, task); });
    if (!state.gives_unmatched(JoinSide::right)) ranges.reset();
    runner.parallel_for(1, [&](Task& task, std::size_t /*only*/) { index->finish(task); });
    left = sorted(std::make_shared<SpreadRows<>>(std::move(left)),
                  {.partitions = workers == 1 ? 1 : 8 * workers, .by_range = true});
    return std::make_shared<SortedIndexMatches<>>(std::move(left), std::move(ranges),
                                                  std::move(index), parts, rule, state);
  }
  // Each process has only one worker, so the copies of `by_group` can share their scratch buffer.
  const std::size_t partitions =
      runner.fewest_partitions(add_sizes(left->size_hint(), right->size_hint()));
  const auto by_group = [&rule, scratch = std::make_shared<ByteBuffer>()](const Record& record,
                                                                          std::size_t count) {
    if (record.null || record.tag == never_matches) return partition_of(record.hash, count);
    KeyParts key;
    JoinSide{record.tag} == JoinSide::right
        ? rule.layout->split_right(record.key, key)
        : rule.layout->split_left(record.key.substr(0, record.key.size() - 1), key, *scratch);
    return partition_of(hash_bytes(key.group), count);
  };
  DatasetPtr rights = sorted(
      std::move(right), {.partitions = partitions, .sort_values = true, .partitioner = by_group});
  DatasetPtr lefts = sorted(std::make_shared<SpreadRows<>>(std::move(left)),
                            {.partitions = partitions, .partitioner = by_group});
  return std::make_shared<GroupedMatches<>>(Sides<DatasetPtr>{std::move(lefts), std::move(rights)},
                                            rule, state, runner);
}

}  // namespace mrjoin::detail

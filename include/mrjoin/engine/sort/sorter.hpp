// One worker's part in a sorted stage: it turns records into sorted runs.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/engine/sort/merge.hpp"
#include "mrjoin/engine/stage.hpp"

namespace mrjoin::detail {

// Leaves a quarter of the write memory for a combiner. The cap keeps one sort short enough to
// cancel.
inline std::size_t sort_memory(const Resources& resources) {
  return std::min(resources.write_memory / 4 * 3, 32 * mib);
}

// Leaves the other half of the read memory for a reducer's values.
inline std::size_t merge_memory(const Resources& resources) { return resources.read_memory / 2; }

// Returns a record's partition, for a stage that is not by range.
inline std::size_t choose_partition(const decltype(Stage::partitioner)& partitioner,
                                    const Record& record, std::size_t partitions) {
  if (!partitioner) return partition_of(record.hash, partitions);
  const std::size_t partition = partitioner(record, partitions);
  if (partition < partitions) return partition;
  throw UsageError(message("the partitioner chose partition ",
                           std::to_string(static_cast<std::ptrdiff_t>(partition)),
                           ", but there are only ", partitions, ", numbered from 0"));
}

template <OnDemand...>
class Sorter {
 public:
  // All sorters of a stage add to `counts`, which has the number of records in each partition.
  // Sorted runs that will be read by range have one partition.
  Sorter(const Stage& stage, std::span<std::uint64_t> counts, const Resources& resources)
      : counts_(counts),
        by_value_(stage.sort_values),
        partitioner_(stage.partitioner),
        memory_(sort_memory(resources)),
        buffer_(memory_, by_value_) {}

  void add(Task& task, Batch batch) {
    for (const Record& record : batch) {
      const std::size_t partition = choose_partition(partitioner_, record, counts_.size());
      while (!buffer_.add(partition, record)) write_run(task);
    }
  }

  std::vector<SortedRunPtr> finish(Task& task) {
    if (buffer_.count() > 0) write_run(task);
    buffer_ = SortBuffer<>(memory_, by_value_);
    std::vector<SortedRunPtr> runs;
    for (Level& level : std::exchange(levels_, {})) {
      std::move(level.runs.begin(), level.runs.end(), std::back_inserter(runs));
    }
    return runs;
  }

 private:
  // A full level is merged into one sorted run of the next level. That bounds the number of sorted
  // runs, and gives the level's disk space back.
  struct Level {
    std::vector<SortedRunPtr> runs;
    std::shared_ptr<RecordLog> file;
  };

  void write_run(Task& task) {
    MRJOIN_ASSERT(buffer_.count() > 0);
    if (levels_.empty()) levels_.push_back({{}, new_run_file(task)});
    const bool partitioned = counts_.size() > 1;
    SortedRunWriter<> writer(task, buffer_.bytes() + buffer_.count() * label_size_for(partitioned),
                             partitioned, levels_[0].file);
    const std::span<const SortBuffer<>::Entry> entries = buffer_.sort(task);
    const std::size_t usual_size = buffer_.bytes() / entries.size();
    for (std::size_t i = 0, counted = 0; i < entries.size(); ++i) {
      prefetch_lines(buffer_.address(entries[std::min(i + 16, entries.size() - 1)]), usual_size);
      writer.add(entries[i].partition, buffer_.record(entries[i]));
      if (i + 1 < entries.size() && entries[i + 1].partition == entries[i].partition) continue;
      std::atomic_ref(counts_[entries[i].partition]) += i + 1 - std::exchange(counted, i + 1);
    }
    buffer_.clear();
    // The budget may have been a provisional one.
    if (const std::size_t memory = sort_memory(resources_of(task)); memory != memory_) {
      buffer_ = SortBuffer<>(memory_ = memory, by_value_);
    }
    largest_ = std::max(largest_, levels_[0].runs.emplace_back(writer.finish())->largest_record);
    for (std::size_t level = 0; levels_[level].runs.size() >= fan_in(memory_, largest_); ++level) {
      buffer_ = SortBuffer<>(memory_, by_value_);  // the merge needs its memory
      if (level + 1 == levels_.size()) levels_.push_back({{}, new_run_file(task)});
      Level& next = levels_[level + 1];
      const std::vector<SortedRunPtr> runs =
          std::exchange(levels_[level], {{}, new_run_file(task)}).runs;
      next.runs.push_back(merge_runs(task, runs, by_value_, memory_, next.file));
    }
  }

  std::span<std::uint64_t> counts_;
  bool by_value_;
  decltype(Stage::partitioner) partitioner_;
  std::size_t memory_;
  SortBuffer<> buffer_;
  std::vector<Level> levels_;
  std::size_t largest_ = 0;
};

}  // namespace mrjoin::detail

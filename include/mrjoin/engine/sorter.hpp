// One worker's share of a sorted stage: it turns records into a few sorted runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "mrjoin/engine/merge.hpp"
#include "mrjoin/engine/stage.hpp"

namespace mrjoin::detail {

// A quarter of the tail is left for a combiner. The limit keeps one sort short enough to cancel.
inline std::size_t sort_memory(const Resources& resources) {
  return std::min(resources.tail / 4 * 3, 32 * mib);
}

// The other half of the head is for a reducer's values.
inline std::size_t merge_memory(const Resources& resources) { return resources.head / 2; }

class Sorter {
 public:
  // Runs that will be read by range have one partition.
  Sorter(const Stage& stage, std::size_t partitions, const Resources& resources)
      : partitions_(partitions),
        by_range_(stage.by_range),
        by_value_(stage.sort_values),
        partitioner_(stage.partitioner),
        memory_(sort_memory(resources)),
        buffer_(memory_, by_value_) {}

  void add(Task& task, Batch batch) {
    for (const Record& record : batch) {
      const std::size_t partition = choose_partition(partitioner_, record, partitions_);
      while (!buffer_.add(partition, record)) write_run(task);
    }
  }

  // Leaves so few runs that a reader can merge those of all `sorters` at once.
  std::vector<RunPtr> finish(Task& task, std::size_t sorters) {
    if (buffer_.count() > 0) write_run(task);
    buffer_ = SortBuffer(memory_, by_value_);
    std::vector<RunPtr> runs;  // smallest first
    for (Level& level : levels_) {
      std::move(level.runs.begin(), level.runs.end(), std::back_inserter(runs));
    }
    levels_.clear();
    const std::size_t readable = fan_in(merge_memory(task.environment().resources()), largest_);
    const std::size_t most = std::max<std::size_t>(1, readable / sorters);
    const auto file = std::make_shared<SpillFile>();
    while (runs.size() > most) {
      const std::size_t count = std::min(runs.size() - most + 1, fan_in(memory_, largest_));
      runs.push_back(merge(task, std::span(runs).first(count), file));
      runs.erase(runs.begin(), runs.begin() + static_cast<std::ptrdiff_t>(count));
    }
    return runs;
  }

 private:
  // A full level is merged into one run of the next. That bounds the runs that are kept track of,
  // and gives the level's disk space back.
  struct Level {
    std::vector<RunPtr> runs;
    std::shared_ptr<SpillFile> file = std::make_shared<SpillFile>();
  };

  void write_run(Task& task) {
    if (levels_.empty()) levels_.emplace_back();
    RunWriter writer(task, buffer_.bytes(), partitions_, by_range_, levels_[0].file);
    const std::span<const SortBuffer::Entry> entries = buffer_.sort(task);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      prefetch(buffer_.address(entries[std::min(i + 16, entries.size() - 1)]));
      writer.add(entries[i].partition, buffer_.record(entries[i]));
    }
    buffer_.clear();
    largest_ = std::max(largest_, levels_[0].runs.emplace_back(writer.finish())->largest_record);
    for (std::size_t level = 0; levels_[level].runs.size() >= fan_in(memory_, largest_); ++level) {
      buffer_ = SortBuffer(memory_, by_value_);  // the merge needs its memory
      if (level + 1 == levels_.size()) levels_.emplace_back();
      Level& next = levels_[level + 1];
      const std::vector<RunPtr> runs = std::exchange(levels_[level], {}).runs;
      next.runs.push_back(merge(task, runs, next.file));
    }
  }

  RunPtr merge(Task& task, std::span<const RunPtr> runs,
               const std::shared_ptr<SpillFile>& file) const {
    std::uint64_t size = 0;
    for (const RunPtr& run : runs) size += run->size();
    RunWriter writer(task, size, partitions_, by_range_, file);
    for (std::size_t partition = 0; partition < partitions_; ++partition) {
      std::vector<RunReader> readers;
      readers.reserve(runs.size());
      for (const RunPtr& run : runs) {
        readers.emplace_back(*run, run->starts[partition], run->starts[partition + 1],
                             merge_buffer_size(memory_, runs.size()));
      }
      for (Merge records(std::move(readers), by_value_); records; records.next()) {
        writer.add(partition, *records);
      }
    }
    task.count("merged_runs", runs.size());
    return writer.finish();
  }

  std::size_t partitions_;
  bool by_range_;
  bool by_value_;
  decltype(Stage::partitioner) partitioner_;
  std::size_t memory_;
  SortBuffer buffer_;
  std::vector<Level> levels_;
  std::size_t largest_ = 0;
};

}  // namespace mrjoin::detail

// The result of a stage that sorts. Reading a partition merges its part of every sorted run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/sort/run_index.hpp"
#include "mrjoin/engine/sort/sorter.hpp"
#include "mrjoin/engine/workers.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class SortedDataset final : public Dataset {
 public:
  // `counts` has the number of records in each partition, or one sum for all ranges. `index_memory`
  // covers the indexes of the sorted runs.
  SortedDataset(const Stage& stage, std::size_t partitions, std::vector<IndexedRun> runs,
                std::vector<std::uint64_t> counts, MemoryReservation index_memory,
                Environment& environment)
      : partitions_(partitions),
        runs_(std::move(runs)),
        counts_(std::move(counts)),
        index_memory_(std::move(index_memory)),
        environment_(environment),
        by_range_(stage.by_range),
        by_value_(stage.sort_values) {
    properties_.size = total().bytes;
    properties_.ordered = by_range_;
    properties_.sorted = true;
    for (const auto& [run, starts] : runs_) {
      if (run->file && std::find(files_.begin(), files_.end(), run->file) == files_.end()) {
        files_.push_back(run->file);
      }
    }
  }

  ~SortedDataset() override {
    runs_.clear();
    std::uint64_t spilled = 0;
    for (const auto& file : files_) spilled += file->size();
    release_spilled(environment_, files_, spilled);
  }

  std::size_t splits() const override { return partitions_; }

  Extent extent(std::size_t partition) const override {
    Extent sum{.records = !by_range_ ? counts_[partition]
                                     : (counts_[0] + partitions_ - 1 - partition) / partitions_};
    for (const auto& [run, starts] : runs_) {
      const std::uint64_t bytes = starts[partition + 1] - starts[partition];
      sum += {.bytes = bytes, .spilled = run->file ? bytes : 0};
    }
    if (!runs_.empty()) sum.bytes -= sum.records * runs_[0].run->label_size;
    sum.spilled = std::min(sum.spilled, sum.bytes);
    return sum;
  }

  std::unique_ptr<PageReader> pages(std::size_t partition, Task& task) const override {
    const Resources& resources = resources_of(task);
    const std::size_t buffer_size = merge_buffer_size(merge_memory(resources), runs_.size());
    std::vector<SortedRunReader> readers;
    for (const auto& [run, starts] : runs_) {
      if (starts[partition] == starts[partition + 1]) continue;
      readers.emplace_back(*run, starts[partition], starts[partition + 1], buffer_size);
    }
    return std::make_unique<MergedPages>(std::move(readers), by_value_,
                                         std::min(resources.chunk, 32 * kib));
  }

 private:
  class MergedPages final : public PageReader {
   public:
    MergedPages(std::vector<SortedRunReader> readers, bool by_value, std::size_t page_size)
        : merge_(std::move(readers), by_value), page_size_(page_size) {}

    std::optional<std::size_t> room() override {
      if (!merge_) return std::nullopt;
      return std::max(page_size_, stored::size(*merge_));
    }

    std::string_view next(char* memory) override {
      char* end = memory;
      do {
        end = copy_bytes(end, {stored::start_of(*merge_), stored::end_of(*merge_)});
        merge_.next();
      } while (merge_ &&
               static_cast<std::size_t>(end - memory) + stored::size(*merge_) <= page_size_);
      return {memory, end};
    }

   private:
    Merge<> merge_;
    std::size_t page_size_;
  };

  std::size_t partitions_;
  std::vector<IndexedRun> runs_;
  std::vector<std::shared_ptr<RecordLog>> files_;  // of the sorted runs
  std::vector<std::uint64_t> counts_;
  MemoryReservation index_memory_;
  Environment& environment_;
  bool by_range_;
  bool by_value_;
};

}  // namespace mrjoin::detail

// The result of a stage that sorts. Reading a partition merges its part of every run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/sorter.hpp"

namespace mrjoin::detail {

class SortedDataset final : public Dataset {
 public:
  SortedDataset(const Stage& stage, std::size_t partitions, std::vector<RunPtr> runs,
                const Resources& resources)
      : runs_(std::move(runs)),
        workers_(resources.workers),
        by_range_(stage.by_range),
        by_value_(stage.sort_values),
        extents_(partitions) {
    for (const RunPtr& run : runs_) {
      for (std::size_t partition = 0; partition < partitions; ++partition) {
        const std::uint64_t bytes = run->starts[partition + 1] - run->starts[partition];
        extents_[partition] += {run->counts[partition], bytes, run->file ? bytes : 0};
      }
    }
    if (by_range_) choose_ranges(stage.partitions, resources);
  }

  ~SortedDataset() override { release_spilled(runs_, total().spilled, workers_); }

  std::size_t splits() const override { return extents_.size(); }
  bool ordered() const override { return by_range_; }
  Extent extent(std::size_t partition) const override { return extents_[partition]; }

  std::unique_ptr<PageReader> pages(std::size_t partition, Task& task) const override {
    const Resources& resources = task.environment().resources();
    const std::size_t buffer_size = merge_buffer_size(merge_memory(resources), runs_.size());
    const Bounds bounds{by_range_ && partition > 0 ? &splitters_[partition - 1] : nullptr,
                        partition < splitters_.size() ? &splitters_[partition] : nullptr};
    std::vector<RunReader> readers;
    readers.reserve(runs_.size());
    for (const RunPtr& run : runs_) {
      readers.emplace_back(*run, by_range_ ? start_in(*run, bounds.from) : run->starts[partition],
                           by_range_ ? run->size() : run->starts[partition + 1], buffer_size);
    }
    return std::make_unique<MergedPages>(std::move(readers), by_value_, bounds,
                                         std::min(resources.chunk, 32 * kib));
  }

 private:
  // Keys from `from` to before `to`. Null is no bound.
  struct Bounds {
    const std::string* from;
    const std::string* to;
  };

  class MergedPages final : public PageReader {
   public:
    MergedPages(std::vector<RunReader> readers, bool by_value, Bounds bounds, std::size_t page_size)
        : merge_(std::move(readers), by_value), to_(bounds.to), page_size_(page_size) {
      while (bounds.from != nullptr && merge_ && (*merge_).key < *bounds.from) merge_.next();
    }

    std::optional<std::size_t> room() override {
      if (!has_record()) return std::nullopt;
      return std::max(page_size_, stored::size(*merge_));
    }

    std::string_view next(char* memory) override {
      char* end = memory;
      do {
        end = copy_bytes(end, {stored::start_of(*merge_), stored::end_of(*merge_)});
        merge_.next();
      } while (has_record() &&
               static_cast<std::size_t>(end - memory) + stored::size(*merge_) <= page_size_);
      return {memory, end};
    }

   private:
    bool has_record() const { return merge_ && (to_ == nullptr || (*merge_).key < *to_); }

    Merge merge_;
    const std::string* to_;
    std::size_t page_size_;
  };

  // The last mark that is sure to be before every key from `from` on. A mark that is cut short
  // still is, because no bound is longer than it.
  static std::uint64_t start_in(const Run& run, const std::string* from) {
    if (from == nullptr) return 0;
    const auto after =
        std::partition_point(run.marks.begin(), run.marks.end(),
                             [&](const Run::Mark& mark) { return mark.key < *from; });
    return after == run.marks.begin() ? 0 : std::prev(after)->offset;
  }

  void choose_ranges(std::size_t wanted, const Resources& resources) {
    const Extent all = extents_[0];
    const bool chosen = wanted > 0;
    // Several for each worker even out their load, and keep small what waits for its turn.
    if (!chosen) {
      wanted =
          std::min(all.bytes / (4 * resources.split) + 1,
                   resources.workers == 1 ? 1 : std::max<std::size_t>(32, 4 * resources.workers));
    }
    std::vector<std::pair<std::string_view, std::uint64_t>> samples;  // and the bytes that follow
    for (const RunPtr& run : runs_) {
      for (std::size_t i = 0; i < run->marks.size(); ++i) {
        const std::uint64_t end =
            i + 1 < run->marks.size() ? run->marks[i + 1].offset : run->size();
        samples.emplace_back(run->marks[i].key, end - run->marks[i].offset);
      }
    }
    std::sort(samples.begin(), samples.end());
    std::uint64_t below = 0;
    for (const auto& [key, bytes] : samples) {
      const bool is_new = splitters_.empty() || key != splitters_.back();
      if (is_new && below * wanted >= all.bytes * (splitters_.size() + 1)) {
        splitters_.emplace_back(key);
      }
      below += bytes;
    }
    // A repeated splitter makes an empty range.
    if (chosen) {
      splitters_.resize(wanted - 1, splitters_.empty() ? "" : std::string(splitters_.back()));
    }
    const std::size_t ranges = splitters_.size() + 1;
    extents_.assign(ranges, {all.records / ranges, all.bytes / ranges, all.spilled / ranges});
    extents_[0] += {all.records % ranges, all.bytes % ranges, all.spilled % ranges};
  }

  std::vector<RunPtr> runs_;  // those that share a file are neighbours
  std::size_t workers_;
  bool by_range_;
  bool by_value_;
  std::vector<Extent> extents_;
  std::vector<std::string> splitters_;  // the first key of each range but the first
};

}  // namespace mrjoin::detail

// The result of a stage that does not sort.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/page_writer.hpp"

namespace mrjoin::detail {

// So many that a partition's table fits the cache, as far as pages stay large enough to write
// quickly; and beyond that, so many that it fits a worker's memory, which saves a whole pass.
inline std::size_t partitions_for(std::uint64_t bytes, const Resources& resources) {
  constexpr std::size_t fewest_allowed = 16;
  const auto count = [&](std::size_t partition, std::size_t page, std::size_t most) {
    return std::min<std::size_t>(bytes / partition + 1,
                                 std::clamp(resources.write_memory / page, fewest_allowed, most));
  };
  // Past some 256 open pages, writing misses the cache more than smaller tables save.
  const std::size_t for_cache =
      std::max(count(512 * kib, 24 * kib, 256), count(2 * mib, 24 * kib, 1024));
  return bytes == unknown_size
             ? for_cache
             : std::max(for_cache, count(resources.read_memory / 3, 4 * kib, 8192));
}

class PagedDataset final : public Dataset {
 public:
  PagedDataset(std::size_t partitions, std::vector<std::unique_ptr<PageWriter>> writers)
      : partitions_(partitions), writers_(std::move(writers)) {}

  ~PagedDataset() override { release_spilled(writers_, total().spilled, writers_.size()); }

  std::size_t splits() const override { return partitions_; }

  Extent extent(std::size_t partition) const override {
    Extent sum;
    for (const auto& writer : writers_) sum += writer->chain(partition).extent;
    return sum;
  }

  std::unique_ptr<PageReader> pages(std::size_t partition, Task& /*task*/) const override {
    return unique_as<PageReader, ChainReader>(*this, partition);
  }

 private:
  class ChainReader final : public PageReader {
   public:
    ChainReader(const PagedDataset& dataset, std::size_t partition)
        : writers_(dataset.writers_), partition_(partition) {}

    std::optional<std::size_t> room() override {
      while (in_memory_.empty() && link_.size == 0) {
        if (writers_.empty()) return std::nullopt;
        writer_ = writers_.front().get();
        writers_ = writers_.subspan(1);
        in_memory_ = writer_->chain(partition_).in_memory;
        link_ = writer_->chain(partition_).last_on_disk;
      }
      return in_memory_.empty() ? link_.size + sizeof(PageLink) : 0;
    }

    std::string_view next(char* memory) override {
      if (!in_memory_.empty()) return std::exchange(in_memory_, in_memory_.subspan(1)).front();
      const std::size_t size = link_.size;
      writer_->file().read(link_.offset, {memory, size + sizeof(PageLink)});
      link_ = load<PageLink>(memory + size);
      return {memory, size};
    }

   private:
    std::span<const std::unique_ptr<PageWriter>> writers_;  // those still to come
    std::size_t partition_;
    const PageWriter* writer_ = nullptr;
    std::span<const std::string_view> in_memory_;
    PageLink link_;
  };

  std::size_t partitions_;
  std::vector<std::unique_ptr<PageWriter>> writers_;
};

}  // namespace mrjoin::detail

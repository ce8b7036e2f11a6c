// The result of a stage that does not sort.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/page_writer.hpp"
#include "mrjoin/engine/workers.hpp"

namespace mrjoin::detail {

// Returns enough partitions for each one's hash table to fit the cache, as long as pages stay large
// enough to write quickly. It returns more if a hash table would otherwise exceed a worker's
// memory, which saves a whole pass.
inline std::size_t partitions_for(std::uint64_t bytes, const Resources& resources) {
  constexpr std::size_t fewest_allowed = 16;
  const auto count = [&](std::size_t partition, std::size_t page, std::size_t most) {
    return std::min<std::size_t>(bytes / partition + 1,
                                 std::clamp(resources.write_memory / page, fewest_allowed, most));
  };
  // Past some 256 open pages, cache misses in writing cost more than smaller hash tables save.
  const std::size_t for_cache =
      std::max(count(512 * kib, 24 * kib, 256), count(2 * mib, 24 * kib, 1024));
  return bytes == unknown_size
             ? for_cache
             : std::max(for_cache, count(resources.read_memory / 3, 4 * kib, 8192));
}

class PagedDataset final : public Dataset {
 public:
  PagedDataset(Environment& environment, std::size_t partitions,
               std::vector<std::unique_ptr<PageWriter>> writers)
      : environment_(environment), partitions_(partitions), writers_(std::move(writers)) {
    properties_.size = total().bytes;
    properties_.hash_partitions = partitions;
  }

  ~PagedDataset() override { release_spilled(environment_, writers_, total().spilled); }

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
  // Reads one partition's pages from each writer in turn.
  class ChainReader final : public PageReader {
   public:
    ChainReader(const PagedDataset& dataset, std::size_t partition)
        : writers_(dataset.writers_), partition_(partition) {}

    std::optional<std::size_t> room() override {
      while (!has_page_in_memory() && link_.size == 0) {
        if (next_writer_ == writers_.size()) return std::nullopt;
        writer_ = writers_[next_writer_++].get();
        page_ = writer_->chain(partition_).in_memory.data();
        pages_end_ = page_ + writer_->chain(partition_).in_memory.size();
        link_ = writer_->chain(partition_).last_on_disk;
      }
      return has_page_in_memory() ? 0 : link_.size + sizeof(PageLink);
    }

    std::string_view next(char* memory) override {
      if (has_page_in_memory()) return *page_++;
      const std::size_t size = link_.size;
      writer_->log().read(link_.offset, {memory, size + sizeof(PageLink)});
      link_ = load<PageLink>(memory + size);
      return {memory, size};
    }

   private:
    bool has_page_in_memory() const { return page_ != pages_end_; }

    const std::vector<std::unique_ptr<PageWriter>>& writers_;
    std::size_t partition_;
    std::size_t next_writer_ = 0;
    const PageWriter* writer_ = nullptr;
    const std::string_view* page_ = nullptr;
    const std::string_view* pages_end_ = nullptr;
    PageLink link_;
  };

  Environment& environment_;
  std::size_t partitions_;
  std::vector<std::unique_ptr<PageWriter>> writers_;
};

}  // namespace mrjoin::detail

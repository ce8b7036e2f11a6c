// One worker's portion of a partitioned dataset. It stays in memory until the pool runs low, and
// then all of it spills.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/record_log.hpp"

namespace mrjoin::detail {

// A page is whole stored records of one partition. On disk it ends with a link to that partition's
// page before it, so that the memory that keeps track of pages does not grow with the data.
//
//   | record | record | ... | link |  other partitions' pages  | record | ... | link |
//   ^                                                                            |
//   +------------------------------ offset, size --------------------------------+
struct PageLink {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;  // without the link; 0 if there is no page
};
static_assert(sizeof(PageLink) <= PageReader::slack);

// The pages that one worker has written for one partition.
struct PageChain {
  Extent extent;
  std::vector<std::string_view> in_memory;
  PageLink last_on_disk;
};

class PageWriter {
 public:
  // `memory` applies once the writer has spilled: one chunk of it buffers the file, and the rest
  // holds the open pages.
  PageWriter(Environment& environment, std::size_t partitions, std::size_t memory)
      : resources_(environment.resources()),
        page_size_(page_size((memory - resources_.chunk) / partitions)),
        chains_(partitions),
        open_(partitions),
        reservation_(environment.budget()),
        log_(environment, std::bit_floor(resources_.chunk)) {
    MRJOIN_ASSERT(partitions > 0);
  }

  // `choose(record)` gives the partition of a record whose key is not null.
  template <class Choose>
  [[gnu::always_inline]] void add(Batch batch, Choose choose) {
    for (const Record& record : batch) {
      const std::size_t partition = record.null ? nulls_++ % open_.size() : choose(record);
      OpenPage& page = open_[partition];
      const std::size_t size = stored::size(record);
      ++page.records;
      if (static_cast<std::size_t>(page.end - page.at) < size) [[unlikely]] {
        if (!turn_page(partition, record)) continue;
      }
      // There are too many open pages for the processor to see that each is filled in order.
      prefetch_into_l1(page.at + size + 2 * cache_line);
      page.at = stored::write(page.at, record);
    }
  }

  [[gnu::noinline]] void add_by_hash(Batch batch) {
    const std::size_t partitions = open_.size();
    add(batch, [partitions](const Record& each) { return partition_of(each.hash, partitions); });
  }

  // Moves the pages that are in memory to disk, and sends all later pages there too.
  [[gnu::cold]] void spill() {
    close_pages();
    on_disk_ = true;
    for (PageChain& chain : chains_) {
      for (const std::string_view page : std::exchange(chain.in_memory, {})) {
        write_page(chain, page);
      }
    }
    slabs_.clear();
    slab_rest_ = {};
    reservation_.release();
  }

  // Writes the last block. Pages can be read only after this.
  void finish() {
    close_pages();
    log_.flush();
    if (on_disk_) slabs_.clear();
  }

  const PageChain& chain(std::size_t partition) const { return chains_[partition]; }
  const RecordLog& log() const { return log_; }

 private:
  struct OpenPage {
    char* at = nullptr;
    char* end = nullptr;
    char* begin = nullptr;
    std::uint64_t records = 0;
  };

  // Returns an odd number of cache lines. Otherwise the ends of all open pages would compete for
  // the same cache sets.
  static std::size_t page_size(std::size_t most) {
    return ((std::clamp(most, 4 * cache_line, 64 * kib) / cache_line - 1) | 1U) * cache_line;
  }

  // Opens a new page for the partition. Returns false if the record is too large for a page, and
  // has been stored as a page of its own instead.
  [[gnu::noinline]] bool turn_page(std::size_t partition, const Record& record) {
    const std::size_t size = stored::size(record);
    if (size + sizeof(PageLink) > page_size_) {
      char* memory = allocate_or_spill(size + sizeof(PageLink));
      Buffer passing;
      if (memory == nullptr) memory = passing.at_least(size + sizeof(PageLink));
      stored::write(memory, record);
      keep_page(chains_[partition], {memory, size});
      return false;
    }
    close_page(partition);
    // In memory, a partition's first pages are small, since a mapper may write far less than it
    // reads.
    const std::size_t wanted = std::max<std::size_t>(
        4 * kib, 4 * (chains_[partition].extent.bytes + size + sizeof(PageLink)));
    std::size_t room = std::min(page_size_, page_size(wanted));
    char* memory = allocate_or_spill(room);
    if (memory == nullptr) {
      room = page_size_;
      if (slabs_.empty()) add_slab(page_size_ * open_.size());
      memory = slabs_[0].data() + partition * page_size_;
    }
    OpenPage& page = open_[partition];
    page.begin = page.at = memory;
    page.end = memory + room - sizeof(PageLink);
    return true;
  }

  char* add_slab(std::size_t size) { return slabs_.emplace_back(size).data(); }

  // Returns memory from the pool, or null once the writer has spilled. It leaves half of the pool
  // for hash tables.
  char* allocate_or_spill(std::size_t size) {
    if (on_disk_) return nullptr;
    if (slab_rest_.size() < size) {
      const std::size_t largest = std::min(16 * mib, resources_.shared / 8 / resources_.workers);
      const std::size_t slab = std::max(size, std::min(4 * reservation_.bytes(), largest));
      if (!reservation_.grow(slab, resources_.shared / 2)) {
        spill();
        return nullptr;
      }
      slab_rest_ = {add_slab(slab), slab};
    }
    return std::exchange(slab_rest_, slab_rest_.subspan(size)).data();
  }

  void close_pages() {
    for (std::size_t partition = 0; partition < open_.size(); ++partition) {
      close_page(partition);
    }
  }

  void close_page(std::size_t partition) {
    const OpenPage page = std::exchange(open_[partition], {});
    chains_[partition].extent.records += page.records;
    if (page.at != page.begin) keep_page(chains_[partition], {page.begin, page.at});
  }

  void keep_page(PageChain& chain, std::string_view page) {
    chain.extent.bytes += page.size();
    on_disk_ ? write_page(chain, page) : chain.in_memory.push_back(page);
  }

  void write_page(PageChain& chain, std::string_view page) {
    // Every page has room for the link after it.
    store(const_cast<char*>(page.data()) + page.size(), chain.last_on_disk);
    chain.last_on_disk = {log_.size(), page.size()};
    log_.append({page.data(), page.size() + sizeof(PageLink)});
    chain.extent.spilled += page.size();
  }

  const Resources& resources_;
  std::size_t page_size_;
  std::vector<PageChain> chains_;
  std::vector<OpenPage> open_;
  std::size_t nulls_ = 0;
  MemoryReservation reservation_;
  std::vector<Buffer> slabs_;
  std::span<char> slab_rest_;
  bool on_disk_ = false;
  RecordLog log_;
};

}  // namespace mrjoin::detail

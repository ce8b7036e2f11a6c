// A table of a whole dataset, which the tasks that need it build together.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "mrjoin/core/shared_pass.hpp"
#include "mrjoin/join/join_table.hpp"

namespace mrjoin::detail {

// What it takes from the pool, beyond what the dataset has in memory.
inline std::uint64_t cached_table_bytes(const Dataset& dataset) {
  std::uint64_t bytes = 0;
  for (std::size_t partition = 0; partition < dataset.splits(); ++partition) {
    const Extent extent = dataset.extent(partition);
    bytes += extent.spilled + PageReader::slack + JoinTable::index_bytes(extent.records);
  }
  return bytes;
}

class SharedTable {
 public:
  // The dataset must outlive it.
  explicit SharedTable(const Dataset& dataset) : dataset_(dataset) {}

  // A shard for each partition. Tasks that call it at once share the work.
  std::span<const JoinTable> build(Task& task) {
    std::unique_lock lock(mutex_);
    if (shards_.empty()) lay_out();
    while (claimed_ < shards_.size()) {
      const std::size_t shard = claimed_++;
      lock.unlock();
      build_shard(shard, task);
      lock.lock();
      if (++built_ == shards_.size()) all_built_.notify_all();
    }
    await_task(task.environment(), all_built_, lock, [&] { return built_ == shards_.size(); });
    return shards_;
  }

 private:
  struct Offsets {
    std::size_t slots = 0;
    std::size_t groups = 0;
    std::size_t pages = 0;
  };

  // One block of memory for all shards, which huge pages can back.
  void lay_out() {
    offsets_.assign(1, {});
    for (std::size_t shard = 0; shard < dataset_.splits(); ++shard) {
      const Extent extent = dataset_.extent(shard);
      const Offsets last = offsets_.back();
      offsets_.push_back({last.slots + JoinTable::slot_bytes(extent.records),
                          last.groups + JoinTable::group_bytes(extent.records),
                          last.pages + extent.spilled + PageReader::slack});
    }
    const Offsets total = offsets_.back();
    memory_ = Buffer(total.slots + total.groups + total.pages);
    shards_.resize(dataset_.splits());
  }

  void build_shard(std::size_t shard, Task& task) {
    char* const slots = memory_.data();
    char* const groups = slots + offsets_.back().slots;
    char* const pages = groups + offsets_.back().groups;
    const Offsets at = offsets_[shard];
    shards_[shard].add_pages(*dataset_.pages(shard, task), pages + at.pages);
    shards_[shard].build(task, dataset_.extent(shard).records,
                         {slots + at.slots, groups + at.groups});
  }

  const Dataset& dataset_;
  std::vector<Offsets> offsets_;
  Buffer memory_;
  std::vector<JoinTable> shards_;
  std::mutex mutex_;
  std::condition_variable all_built_;
  std::size_t claimed_ = 0;
  std::size_t built_ = 0;
};

}  // namespace mrjoin::detail

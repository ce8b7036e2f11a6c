// A table of a whole dataset, which the tasks that need it build together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/join/hash/join_table.hpp"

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
  // The dataset must outlive it. `finish`, if any, is called with each shard once that is built.
  explicit SharedTable(const Dataset& dataset, void (*finish)(const JoinTable&) = nullptr)
      : dataset_(dataset), finish_(finish) {}

  // One for each partition, once `build` has returned.
  std::span<const JoinTable> shards() const { return {shards_.data(), shards_.size()}; }

  // Tasks that call it at once share the work.
  void build(Task& task) {
    building_.run(
        task.environment(), dataset_.splits(), [&] { lay_out(); },
        [&](std::size_t shard) { build_shard(shard, task); });
  }

 private:
  struct Offsets {
    std::size_t slots = 0;
    std::size_t groups = 0;
    std::size_t pages = 0;
  };

  // One block of memory for all shards, which huge pages can back.
  [[gnu::cold]] void lay_out() {
    shards_ = std::vector<JoinTable>(dataset_.splits());
    offsets_ = Buffer(shards_.size() * sizeof(Offsets));
    for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
      const Extent extent = dataset_.extent(shard);
      offsets_.as<Offsets>()[shard] = total_;
      total_.slots += JoinTable::slot_bytes(extent.records);
      total_.groups += JoinTable::group_bytes(extent.records);
      total_.pages += extent.spilled + PageReader::slack;
    }
    memory_ = Buffer(total_.slots + total_.groups + total_.pages);
  }

  void build_shard(std::size_t shard, Task& task) {
    const Offsets at = offsets_.as<Offsets>()[shard];
    char* const slots = memory_.data();
    char* const groups = slots + total_.slots;
    char* const pages = groups + total_.groups;
    shards_[shard].add_pages(*dataset_.pages(shard, task), pages + at.pages);
    shards_[shard].build(task, dataset_.extent(shard).records,
                         {slots + at.slots, groups + at.groups});
    if (finish_ != nullptr) finish_(shards_[shard]);
  }

  const Dataset& dataset_;
  void (*finish_)(const JoinTable&);
  Offsets total_;
  Buffer offsets_;  // of each shard
  Buffer memory_;
  std::vector<JoinTable> shards_;
  SharedWork building_;
};

}  // namespace mrjoin::detail

// A hash table of a whole dataset, which the tasks that need it build together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/join/hash/join_table.hpp"

namespace mrjoin::detail {

// Returns what a `SharedTable` takes from the pool, beyond what the dataset has in memory.
inline std::uint64_t cached_table_bytes(const Dataset& dataset) {
  std::uint64_t bytes = 0;
  for (std::size_t partition = 0; partition < dataset.splits(); ++partition) {
    const Extent extent = dataset.extent(partition);
    bytes += extent.spilled + PageReader::slack +
             JoinTable::index_bytes(extent.records, dataset.splits());
  }
  return bytes;
}

class SharedTable {
 public:
  // The dataset must outlive this object. With `orders_groups`, each value starts with a row id,
  // and a key's records are put in that order.
  explicit SharedTable(const Dataset& dataset, bool orders_groups)
      : dataset_(dataset), orders_groups_(orders_groups) {}

  // Returns a hash table for each partition. They are ready once `build` has returned.
  std::span<const JoinTable> shards() const { return {shards_.data(), shards_.size()}; }

  // Tasks that call this at once share the work.
  void build(Task& task) {
    building_.run(
        environment_of(task), dataset_.splits(), [&] { lay_out(); },
        [&](std::size_t shard) { build_shard(shard, task); });
  }

 private:
  struct Offsets {
    std::size_t slots = 0;
    std::size_t groups = 0;
    std::size_t pages = 0;
  };

  // Allocates one block of memory for all shards, which huge pages can back.
  [[gnu::cold]] void lay_out() {
    shards_ = std::vector<JoinTable>(dataset_.splits());
    offsets_ = Buffer(shards_.size() * sizeof(Offsets));
    for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
      const Extent extent = dataset_.extent(shard);
      offsets_.as<Offsets>()[shard] = total_;
      total_.slots += JoinTable::slot_bytes(extent.records, shards_.size());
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
    shards_[shard].add_pages(*pages_of(dataset_, shard, task), pages + at.pages);
    const std::uint64_t records = dataset_.extent(shard).records;
    shards_[shard].build(
        task, records,
        {{slots + at.slots, JoinTable::slot_bytes(records, shards_.size())}, groups + at.groups});
    if (orders_groups_) order_groups(shards_[shard]);
  }

  [[gnu::cold]] static void order_groups(const JoinTable& table) {
    if (table.largest_group() == 1) return;
    const auto id_of = [](JoinTable::Entry entry) {
      return row_id_of(stored::read(JoinTable::address_of(entry)).value.data());
    };
    const auto before = [&](JoinTable::Entry a, JoinTable::Entry b) { return id_of(a) < id_of(b); };
    for (JoinTable::Entry& slot : table.slots()) {
      if (!JoinTable::is_group(slot)) continue;
      const std::span<JoinTable::Entry> group = table.records_in(&slot);
      if (!std::is_sorted(group.begin(), group.end(), before)) {
        std::sort(group.begin(), group.end(), before);
      }
    }
  }

  const Dataset& dataset_;
  bool orders_groups_;
  Offsets total_;
  Buffer offsets_;  // of each shard
  Buffer memory_;
  std::vector<JoinTable> shards_;
  SharedWork building_;
};

}  // namespace mrjoin::detail

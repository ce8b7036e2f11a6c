// Folds any number of keys in a fixed amount of memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/operators/fold/fold_table.hpp"

namespace mrjoin::detail {

// Keys that the hash table has no room for spill, into parts that are then folded in turn. If the
// states outgrow their memory, all keys spill.
template <OnDemand...>
class SpillingFold {
 public:
  SpillingFold(FoldTable<>& table, Task& task, std::size_t memory, std::uint64_t depth = 0)
      : table_(table), task_(task), memory_(memory), depth_(depth) {}

  void add(Batch batch) {
    table_.add(
        batch, [&](std::size_t bytes) { return bytes <= memory_ / 4 * 3; },
        [&](const Record& record) { put_aside(record); });
  }

  // Calls `drain` whenever the hash table has keys whose states are complete. It must empty the
  // table.
  void finish(FunctionRef<void()> drain) {  // NOLINT(*-recursion): a few levels
    if (table_.is_overgrown() && !rest_.empty()) {
      table_.drain_states(task_, [&](Batch states) {
        for (const Record& record : states) put_aside(record);
      });
    }
    drain();
    if (rest_.empty()) return;
    rest_[0]->finish();
    const PagedDataset aside(environment_of(task_), parts, std::move(rest_));
    rest_.clear();
    for (std::size_t part = 0; part < parts; ++part) {
      SpillingFold deeper(table_, task_, memory_, depth_ + 1);
      aside.read_partition(part, task_, [&](Batch batch) { deeper.add(batch); });
      deeper.finish(drain);
    }
  }

 private:
  static constexpr std::size_t parts = 32;

  void put_aside(const Record& record) {
    if (rest_.empty()) {
      task_.count("resplit_partitions");
      // A page writer needs a chunk for itself, and some more for its pages.
      const std::size_t memory = std::max(memory_ / 4, 2 * resources_of(task_).chunk);
      rest_.push_back(std::make_unique<PageWriter>(environment_of(task_), parts, memory));
      rest_[0]->spill();
    }
    rest_[0]->add({&record, 1}, [&](const Record& each) {
      return partition_of(rehash(each.hash, depth_ + 1), parts);
    });
  }

  FoldTable<>& table_;
  Task& task_;
  std::size_t memory_;
  std::uint64_t depth_;
  std::vector<std::unique_ptr<PageWriter>> rest_;
};

}  // namespace mrjoin::detail

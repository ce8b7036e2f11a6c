// Lets the tasks of a pass build a `MemoryIndex` together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/join/inexact/memory_index.hpp"

namespace mrjoin::detail {

// A task builds a whole shard, but for its large groups. All tasks share those, since a join with
// no key has only one: they sort buckets of its prefixes, and then make nodes for blocks of its
// rows.
template <OnDemand... None>
class IndexBuilder {
  using Index = MemoryIndex<None...>;
  using Group = typename Index::Group;
  using Entries = std::span<typename Index::Entry>;

 public:
  explicit IndexBuilder(Index& index) : index_(index) {}

  // Tasks call this at once. It returns when the index is whole.
  void build(Task& task) {
    const Environment& environment = environment_of(task);
    grouping_.run(
        environment, index_.shards(), [&] { index_.lay_out(); },
        [&](std::size_t turn) {
          build_shard((index_.largest_shard() + turn) % index_.shards(), task);
        });
    const auto nothing = [] {};
    sorting_.run(environment, buckets_.size(), nothing,
                 [&](std::size_t i) { Index::sort(buckets_[i], task); });
    summing_.run(environment, large_.size() + blocks_.size(), nothing, [&](std::size_t i) {
      task.check_stop();
      if (i < large_.size()) return index_.make_directory(*large_[i].group);
      Block& block = blocks_[i - large_.size()];
      index_.add_nodes(block.rows, block.tree);
    });
    linking_.run(environment, large_.size(), nothing,
                 [&](std::size_t i) { link_blocks(large_[i]); });
  }

  // Returns how many tasks can share the work on an index of that many rows.
  static std::size_t useful_workers(std::size_t rows) { return rows / block_rows; }

 private:
  static constexpr std::size_t block_rows = 8192;

  struct Block {
    RowRange rows;
    EndTreeBuilder<None...> tree{};
  };

  struct LargeGroup {
    Group* group;
    RowRange blocks;
  };

  void build_shard(std::size_t shard, Task& task) {
    EndTreeBuilder<None...> tree;
    index_.group_rows(shard, task, [&](Group& group) {
      if (group.size >= 4 * block_rows) return share(group);
      Index::sort(index_.entries_of(group), task);
      index_.make_directory(group);
      tree.start_group();
      index_.add_nodes({group.begin, std::size_t{group.begin} + group.size}, tree);
    });
  }

  void share(Group& group) {
    std::vector<Entries> buckets;
    divide(index_.entries_of(group), std::max(block_rows, std::size_t{group.size} / 32), buckets);
    const std::lock_guard lock(mutex_);
    buckets_.insert(buckets_.end(), buckets.begin(), buckets.end());
    const std::size_t count = index_.has_nodes() ? group.size / block_rows : 0;
    large_.push_back({&group, {blocks_.size(), blocks_.size() + count}});
    for (std::size_t first = group.begin; blocks_.size() < large_.back().blocks.end;
         first += block_rows) {
      blocks_.push_back({{first, first + block_rows}});
    }
  }

  // NOLINTBEGIN(*-recursion): as deep as a prefix has bytes
  static void divide(Entries entries, std::size_t largest, std::vector<Entries>& buckets) {
    const auto divide_further = [&](Entries bucket) { divide(bucket, largest, buckets); };
    if (entries.size() <= largest || !divide_by_prefix(entries, divide_further)) {
      buckets.push_back(entries);
    }
  }
  // NOLINTEND(*-recursion)

  void link_blocks(const LargeGroup& large) {
    EndTreeBuilder<None...> tree;
    RowRange rest{large.group->begin, std::size_t{large.group->begin} + large.group->size};
    for (std::size_t i = large.blocks.begin; i < large.blocks.end; ++i) {
      tree.append(blocks_[i].tree, index_.nodes_of(blocks_[i].rows));
      rest.begin = blocks_[i].rows.end;
    }
    index_.add_nodes(rest, tree);
  }

  Index& index_;
  std::mutex mutex_;  // guards the next three while shards are built
  std::vector<LargeGroup> large_;
  std::vector<Entries> buckets_;
  std::vector<Block> blocks_;
  SharedWork grouping_;
  SharedWork sorting_;
  SharedWork summing_;
  SharedWork linking_;
};

}  // namespace mrjoin::detail

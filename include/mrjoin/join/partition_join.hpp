// Joins one partition of each side within a worker's memory, however large or skewed they are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/join/probe.hpp"
#include "mrjoin/join/strategy.hpp"

namespace mrjoin::detail {

struct Partition {
  const Dataset* dataset = nullptr;
  std::size_t index = 0;

  Extent extent() const { return dataset->extent(index); }
};

class PartitionJoiner {
 public:
  PartitionJoiner(Task& task, JoinWriter& out)
      : task_(task), out_(out), memory_(task.environment().resources().head / 8 * 7) {}

  void join(Sides<Partition> sides) { join(sides, {}); }

 private:
  // How the splitting of a partition has gone so far.
  struct Descent {
    std::uint64_t depth = 0;
    std::uint64_t last_size = unknown_size;
    int stalls = 0;
  };

  static std::uint64_t table_size(const Extent& extent) {
    return extent.spilled + JoinTable::index_bytes(extent.records);
  }

  void join(Sides<Partition> sides, Descent descent) {  // NOLINT(*-recursion): a few levels
    const Sides<Extent> extents{sides.left.extent(), sides.right.extent()};
    const JoinSide cached = smaller_side(table_size(extents.left), table_size(extents.right));
    const std::uint64_t size = table_size(extents[cached]);
    if (size <= memory_) {
      join_at_once(sides, cached);
      return;
    }
    // No split divides one key. But two large keys may fall together by chance, so it takes a
    // second split without gain to be sure.
    if (size > descent.last_size / 4 * 3 && ++descent.stalls == 2) {
      join_in_blocks(sides, cached);
      return;
    }
    task_.count("resplit_partitions");
    pages_ = {};
    index_ = {};
    const std::size_t most = std::clamp<std::size_t>(memory_ / (16 * kib), 16, 512);
    const std::size_t parts = std::clamp<std::size_t>(4 * size / memory_, 16, most);
    descent = {descent.depth + 1, size, descent.stalls};
    const auto part_of = [&](const Record& record) {
      return partition_of(rehash(record.hash, descent.depth), parts);
    };
    const PagedDataset left = rewrite(
        sides.left, parts, [&](PageWriter& to, Batch batch) { to.add(task_, batch, part_of); });
    const PagedDataset right = rewrite(
        sides.right, parts, [&](PageWriter& to, Batch batch) { to.add(task_, batch, part_of); });
    for (std::size_t part = 0; part < parts; ++part) join({{&left, part}, {&right, part}}, descent);
  }

  template <class Consume>
  void read(Partition partition, Consume consume) {
    partition.dataset->read_pages(partition.index, task_, streamed_, consume);
  }

  // What `add(writer, batch)` makes of a partition, on disk.
  template <class Add>
  PagedDataset rewrite(Partition from, std::size_t parts, Add add) {
    std::vector<std::unique_ptr<PageWriter>> writers;
    PageWriter& writer =
        *writers.emplace_back(std::make_unique<PageWriter>(task_.environment(), parts, memory_));
    writer.spill(task_);
    read(from, [&](Batch batch) { add(writer, batch); });
    writer.finish(task_);
    return {parts, std::move(writers)};
  }

  void build(std::uint64_t records) {
    char* memory = index_.at_least(JoinTable::index_bytes(records));
    table_.build(task_, records, {memory, memory + JoinTable::slot_bytes(records)});
  }

  void stream(Partition partition, JoinSide cached, ProbeWork work) {
    read(partition, [&](Batch batch) { probe({&table_, 1}, cached, batch, out_, work); });
    table_.settle(cached, out_);
  }

  void join_at_once(Sides<Partition> sides, JoinSide cached) {
    const Extent extent = sides[cached].extent();
    // Both buffers are kept for the next partition, unless together they would outgrow the memory.
    if (std::max<std::uint64_t>(pages_.size(), extent.spilled) +
            std::max(index_.size(), JoinTable::index_bytes(extent.records)) >
        memory_) {
      pages_ = {};
      index_ = {};
    }
    table_.clear();
    table_.add_pages(*sides[cached].dataset->pages(sides[cached].index, task_),
                     pages_.at_least(extent.spilled + PageReader::slack));
    build(extent.records);
    stream(sides[other(cached)], cached, {});
  }

  // Each side in turn is cached block by block, which settles it. So nothing has to be remembered
  // about the side that streams, which may have more rows than memory has bits.
  void join_in_blocks(Sides<Partition> sides, JoinSide first) {
    task_.count("block_joins");
    for (const JoinSide cached : {first, other(first)}) {
      const ProbeWork work{.pair = cached == first && gives_pairs(out_.kind()), .settle = false};
      if (work.pair || out_.has_predicate()) {
        stream_past_blocks(sides[cached], cached, sides[other(cached)], work);
      } else {
        const PagedDataset keys = fewer_keys(sides[other(cached)]);
        stream_past_blocks(sides[cached], cached, {&keys, 0}, work);
      }
    }
  }

  void stream_past_blocks(Partition blocks, JoinSide cached, Partition streamed, ProbeWork work) {
    const auto reader = blocks.dataset->pages(blocks.index, task_);
    pages_ = {};
    index_ = {};
    for (auto room = reader->room(); room;) {
      table_.clear();
      pages_.at_least(std::max(memory_ / 2, *room));
      std::size_t used = 0;
      std::uint64_t records = 0;
      do {
        const std::string_view page = reader->next(pages_.data() + used);
        table_.add_page(page);
        used += page.size();
        BatchReader().read(page, [&](Batch batch) { records += batch.size(); });
        room = reader->room();
      } while (room && used + *room <= pages_.size() &&
               JoinTable::index_bytes(records) < memory_ / 4);
      build(records);
      stream(streamed, cached, work);
    }
  }

  // The partition's keys without most repeats, which is all that it takes to tell who has a
  // partner.
  PagedDataset fewer_keys(Partition partition) {
    std::vector<std::optional<std::string>> recent(256);
    return rewrite(partition, 1, [&](PageWriter& to, Batch batch) {
      for (Record record : batch) {
        std::optional<std::string>& seen = recent[record.hash % recent.size()];
        if (record.null || seen == record.key) continue;
        if (record.key.size() <= kib) seen = record.key;
        record.value = {};
        to.add(task_, {&record, 1}, [](const Record& /*record*/) { return std::size_t{0}; });
      }
    });
  }

  Task& task_;
  JoinWriter& out_;
  std::size_t memory_;
  JoinTable table_;
  Buffer pages_;
  Buffer index_;
  Buffer streamed_;
};

}  // namespace mrjoin::detail

// Joins one partition of each side within a worker's memory, however large or skewed they are.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/join/hash/shared_probe.hpp"
#include "mrjoin/join/sides/store_side.hpp"

namespace mrjoin::detail {

struct Partition {
  const Dataset* dataset = nullptr;
  std::size_t index = 0;

  Extent extent() const { return dataset->extent(index); }
};

// Each worker has its own. A partition that does not fit borrows memory, or else is split again, or
// else, if it has only one key, is joined in blocks.
class PartitionJoiner {
 public:
  PartitionJoiner(Task& task, MatchWriter& out, ProbeBoard& board)
      : task_(task), out_(out), board_(board), memory_(resources_of(task).read_memory / 8 * 7) {}

  void join(Sides<Partition> sides) { join(sides, 0, false); }

 private:
  static std::uint64_t table_size(const Extent& extent) {
    return extent.spilled + JoinTable::index_bytes(extent.records);
  }

  // NOLINTNEXTLINE(*-recursion): a few levels
  [[gnu::cold]] void join(Sides<Partition> sides, std::uint64_t depth, bool one_key) {
    const Sides<Extent> extents{sides.left.extent(), sides.right.extent()};
    const Sides<std::uint64_t> sizes{table_size(extents.left), table_size(extents.right)};
    // If the sides are about as large, the right one is the build side. It more often has unique
    // keys, which are quicker to index.
    const JoinSide cached =
        smaller_side(sizes.left + (sizes.right <= memory_ ? sizes.left / 8 : 0), sizes.right);
    const std::uint64_t size = sizes[cached];
    if (size <= memory_) return join_at_once(sides, cached);
    if (join_on_loan(sides, cached, size)) return;
    if (one_key) return join_in_blocks(sides, cached);
    // Splitting cannot divide one key, so the key that seems largest gets the first part to itself.
    const std::uint64_t hot = commonest_hash(sides[cached]);
    if (has_only(sides.left, hot) && has_only(sides.right, hot)) {
      return join_in_blocks(sides, cached);
    }
    task_.count("resplit_partitions");
    pages_ = {};
    index_ = {};
    const std::size_t most = std::clamp<std::size_t>(memory_ / (16 * kib), 16, 512);
    const std::size_t parts = std::clamp<std::size_t>(4 * size / memory_, 16, most);
    const PagedDataset left = split(sides.left, parts, hot, depth + 1);
    const PagedDataset right = split(sides.right, parts, hot, depth + 1);
    for (std::size_t part = 0; part < parts; ++part) {
      join({{&left, part}, {&right, part}}, depth + 1, part == 0);
    }
  }

  // Borrows from the pool, up to the memory that a worker would have in a run with two workers. So
  // more workers do not make a partition spill again. Returns false if it cannot borrow enough.
  bool join_on_loan(Sides<Partition> sides, JoinSide cached, std::uint64_t size) {
    if (size > memory_ * resources_of(task_).workers / 2) return false;
    return board_.with_loan(task_, out_, size - memory_, [&] {
      join_at_once(sides, cached);
      pages_ = {};
      index_ = {};
    });
  }

  // Gives `consume` the partition's batches, a page at a time, for as long as `wanted()`.
  void read(Partition partition, FunctionRef<bool()> wanted, FunctionRef<void(Batch)> consume) {
    BatchReader batches;
    const auto reader = pages_of(*partition.dataset, partition.index, task_);
    for (auto room = reader->room(); room && wanted(); room = reader->room()) {
      task_.check_stop();
      batches.read(reader->next(streamed_.at_least(*room)), consume);
    }
  }

  // Guesses the hash of the commonest key from the first pages, by a majority vote of their bytes.
  std::uint64_t commonest_hash(Partition partition) {
    std::uint64_t hash = 0;
    std::uint64_t lead = 0;
    int pages = 0;
    read(
        partition, [&] { return pages++ < 8; },
        [&](Batch batch) {
          for (const Record& record : batch) {
            const std::uint64_t size = stored::size(record);
            if (size > lead && record.hash != hash) {
              hash = record.hash;
              lead = size - lead;
            } else {
              lead = record.hash == hash ? lead + size : lead - size;
            }
          }
        });
    return hash;
  }

  // Returns whether all records have that hash. Reading costs far less than the split that it may
  // save, and stops at the first other key.
  bool has_only(Partition partition, std::uint64_t hash) {
    bool only = true;
    read(
        partition, [&] { return only; },
        [&](Batch batch) {
          for (const Record& record : batch) only &= record.hash == hash && !record.null;
        });
    return only;
  }

  // Splits a partition into parts on disk. Null keys have no partner in any part, and are settled
  // here.
  PagedDataset split(Partition from, std::size_t parts, std::uint64_t hot, std::uint64_t salt) {
    const auto part_of = [&](const Record& record) -> std::size_t {
      return record.hash == hot ? 0 : 1 + partition_of(rehash(record.hash, salt), parts - 1);
    };
    std::vector<std::unique_ptr<PageWriter>> writers;
    PageWriter& writer =
        *writers.emplace_back(std::make_unique<PageWriter>(environment_of(task_), parts, memory_));
    writer.spill();
    read(
        from, [] { return true; },
        [&](Batch batch) {
          for (const Record& record : batch) {
            record.null ? out_.settle(record, false) : writer.add({&record, 1}, part_of);
          }
          out_.flush();
        });
    writer.finish();
    return {environment_of(task_), parts, std::move(writers)};
  }

  [[gnu::noinline]] void build(std::uint64_t records) {
    char* memory = index_.at_least(JoinTable::index_bytes(records));
    table_.build(task_, records, JoinTable::memory_at(memory, records));
  }

  [[gnu::noinline]] void stream(Partition partition, JoinSide cached, ProbeWork work) {
    const auto pages = pages_of(*partition.dataset, partition.index, task_);
    SharedProbe probe(table_, cached, *pages, work);
    const auto probe_all = [&] {
      while ((work.pair || work.report_streamed || !table_.all_marked()) &&
             probe.step(task_, streamed_, out_)) {
      }
    };
    // A probe that only marks can end early, as long as no other worker marks.
    work.pair || work.report_streamed ? board_.offer(probe, probe_all) : probe_all();
    table_.settle_own_records(cached, out_);
  }

  [[gnu::noinline]] void join_at_once(Sides<Partition> sides, JoinSide cached) {
    const Extent extent = sides[cached].extent();
    // Both buffers are kept for the next partition, unless together they would outgrow the memory.
    if (std::max<std::uint64_t>(pages_.size(), extent.spilled) +
            std::max<std::uint64_t>(index_.size(), JoinTable::index_bytes(extent.records)) >
        memory_) {
      pages_ = {};
      index_ = {};
    }
    table_.clear();
    char* const memory = pages_.at_least(extent.spilled + PageReader::slack);
    // A read into fresh pages takes the process's memory lock for each one.
    touch_pages(memory, extent.spilled);
    table_.add_pages(*pages_of(*sides[cached].dataset, sides[cached].index, task_), memory);
    build(extent.records);
    stream(sides[other(cached)], cached, {});
  }

  // Caches each side in turn, a block at a time, and reports each block's rows as matched or not.
  // So it remembers nothing of the streamed side, whose marks might not fit in memory.
  void join_in_blocks(Sides<Partition> sides, JoinSide first) {
    task_.count("block_joins");
    for (const JoinSide cached : {first, other(first)}) {
      const ProbeWork work{.pair = cached == first && gives_pairs(out_.kind()),
                           .report_streamed = false};
      stream_past_blocks(sides[cached], cached, sides[other(cached)], work);
    }
  }

  [[gnu::cold]] void stream_past_blocks(Partition blocks, JoinSide cached, Partition streamed,
                                        ProbeWork work) {
    const auto reader = pages_of(*blocks.dataset, blocks.index, task_);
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

  Task& task_;
  MatchWriter& out_;
  ProbeBoard& board_;
  std::size_t memory_;
  JoinTable table_;
  Buffer pages_;
  Buffer index_;
  Buffer streamed_;
};

}  // namespace mrjoin::detail

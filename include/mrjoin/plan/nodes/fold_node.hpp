// An aggregation, in two steps. Each worker folds its mapper's records in a hash table, and empties
// that into an unsorted stage whenever it is full. Then each partition of the stage is folded by
// itself.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/join/sides/store_side.hpp"
#include "mrjoin/operators/fold/fold_table.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// The first step. It gives states, and the records that it has not folded.
template <OnDemand...>
class PartlyFolded final : public SourceFilter {
 public:
  PartlyFolded(SourcePtr input, const FoldLoopMaker& make_fold)
      : SourceFilter(std::move(input)), make_fold_(make_fold) {}

  void read(Task& task, const Sink& sink) override {
    const std::unique_ptr<FoldLoop> fold = make_fold_();
    MemoryReservation memory(environment_of(task).budget());
    const auto may_grow = [&](std::size_t bytes) {
      return reserve(bytes, memory, resources_of(task));
    };
    FoldTable<> table(*fold);
    std::vector<Record> unfolded;
    const auto pass_on = [&](const Record& record) {
      Record& copy = unfolded.emplace_back(record);
      copy.tag = std::exchange(copy.null, false) ? FoldTag::null_key : 0;
    };
    std::uint64_t folded = 0;   // bytes, since the hash table was last emptied
    std::uint64_t to_pass = 0;  // bytes to pass on unfolded before it is tried again
    input().read(task, [&](Batch batch) {
      unfolded.clear();
      if (to_pass > 0) {
        to_pass -= std::min(to_pass, bytes_of(batch));
        for (const Record& record : batch) pass_on(record);
      } else {
        table.add(batch, may_grow, pass_on);
        folded += bytes_of(batch);
      }
      if (!unfolded.empty()) sink({unfolded.data(), unfolded.size()});
      if (!table.is_full()) return;
      std::uint64_t drained = 0;
      table.drain_states(task, [&](Batch states) {
        for (const Record& state : states) drained += bytes_of({&state, 1});
        sink(states);
      });
      // Where keys hardly repeat, or states are large, the hash table costs more than it saves.
      if (2 * folded < 3 * drained) to_pass = 32 * std::max(folded, drained);
      folded = 0;
    });
    table.drain_states(task, sink);
  }

 private:
  // Estimates the cost of shuffling a batch, as if all its records were like the first. Each record
  // costs as much as 64 more bytes.
  static std::uint64_t bytes_of(Batch batch) {
    return batch.empty() ? 0 : batch.size() * (64 + batch[0].key.size() + batch[0].value.size());
  }

  // A small hash table fits the worker's own buffers, and the rest comes from the shared pool.
  // Above 16 MiB, too many look-ups would miss the caches.
  static bool reserve(std::size_t bytes, MemoryReservation& memory, const Resources& resources) {
    const std::size_t held = std::min(resources.chunk * 2, 128 * kib) + memory.bytes();
    if (bytes <= held) return true;
    return bytes <= 16 * mib && memory.grow(bytes - held, resources.shared / 2);
  }

  const FoldLoopMaker& make_fold_;
};

// The second step. It gives each key with its result.
template <OnDemand...>
class FoldedSource final : public SourceFilter {
 public:
  FoldedSource(const DatasetPtr& stored, const FoldLoopMaker& make_fold)
      : SourceFilter(stored), stored_(stored.get()), make_fold_(make_fold) {}

  void read(Task& task, const Sink& sink) override {
    const std::unique_ptr<FoldLoop> fold = make_fold_();
    FoldTable<> table(*fold);
    while (const auto partition = task.next_split(splits())) {
      fold_partition({*fold, table, task, sink}, *stored_, *partition, 0);
      task.count("shuffled_records", stored_->extent(*partition).records);
      task.advance(stored_->extent(*partition).bytes);
    }
  }

 private:
  struct Worker {
    FoldLoop& fold;
    FoldTable<>& table;
    Task& task;
    const Sink& sink;
  };

  // Keys that the hash table has no room for spill, into parts that are then folded in turn. If the
  // states outgrow their memory, all keys spill.
  // NOLINTNEXTLINE(*-recursion): a few levels
  static void fold_partition(Worker worker, const Dataset& dataset, std::size_t partition,
                             std::uint64_t depth) {
    constexpr std::size_t parts = 32;
    Task& task = worker.task;
    const Resources& resources = resources_of(task);
    std::vector<std::unique_ptr<PageWriter>> rest;
    const auto put_aside = [&](const Record& record) {
      if (rest.empty()) {
        task.count("resplit_partitions");
        rest.push_back(
            std::make_unique<PageWriter>(environment_of(task), parts, resources.read_memory / 4));
        rest[0]->spill();
      }
      rest[0]->add({&record, 1}, [&](const Record& each) {
        return partition_of(rehash(each.hash, depth + 1), parts);
      });
    };
    const auto may_grow = [&](std::size_t bytes) { return bytes <= resources.read_memory / 4 * 3; };
    dataset.read_partition(partition, task,
                           [&](Batch batch) { worker.table.add(batch, may_grow, put_aside); });
    if (worker.table.is_overgrown() && !rest.empty()) {
      worker.table.drain_states(task, [&](Batch states) {
        for (const Record& record : states) put_aside(record);
      });
    }
    worker.table.drain(task, worker.sink, [&](Record& record, const void* state, ByteBuffer& to) {
      record.null = std::exchange(record.tag, 0) != 0;
      worker.fold.write_result(record, state, to);
    });
    if (rest.empty()) return;
    rest[0]->finish();
    const PagedDataset aside(environment_of(task), parts, std::move(rest));
    for (std::size_t part = 0; part < parts; ++part) fold_partition(worker, aside, part, depth + 1);
  }

  const Dataset* stored_;
  const FoldLoopMaker& make_fold_;
};

template <OnDemand...>
class FoldNode final : public PlanNode {
 public:
  FoldNode(PlanPtr input, FoldLoopMaker make_fold)
      : PlanNode({std::move(input)}), make_fold_(std::move(make_fold)) {}

  std::string name() const override { return "aggregation"; }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    const DatasetPtr stored = store_side(
        runner, std::make_shared<PartlyFolded<>>(std::move(inputs[0].records), make_fold_));
    return {.records = std::make_shared<FoldedSource<>>(stored, make_fold_),
            .phase = Phase::shuffle};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {{.size = inputs[0].size},
            "  fold: in a hash table for each worker, and then by partitions of the keys\n"};
  }

 private:
  FoldLoopMaker make_fold_;
};

}  // namespace mrjoin::detail

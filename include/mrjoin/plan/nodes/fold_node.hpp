// An aggregation, in two steps. Each worker folds its mapper's records in a hash table, and empties
// that into a stage whenever it is full. Then each partition of the stage is folded by itself.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/join/sides/store_side.hpp"
#include "mrjoin/operators/fold/spilling_fold.hpp"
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
    // Above 16 MiB, too many look-ups would miss the caches. A state that gathers values becomes
    // one record, of which a merge must hold many.
    const std::size_t gathered =
        std::max(2 * resources_of(task).chunk, resources_of(task).read_memory / 16);
    const std::size_t most = std::min(16 * mib, fold->shape().gathers ? gathered : SIZE_MAX);
    const auto may_grow = [&](std::size_t bytes) {
      return bytes <= most && reserve(bytes, memory, resources_of(task));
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
  static bool reserve(std::size_t bytes, MemoryReservation& memory, const Resources& resources) {
    const std::size_t held = std::min(resources.chunk * 2, 128 * kib) + memory.bytes();
    return bytes <= held || memory.grow(bytes - held, resources.shared / 2);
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
      SpillingFold<> keys(table, task, resources_of(task).read_memory);
      stored_->read_partition(*partition, task, [&](Batch batch) { keys.add(batch); });
      keys.finish([&] {
        table.drain(task, sink, [&](Record& record, const void* state, ByteBuffer& to) {
          record.null = std::exchange(record.tag, 0) != 0;
          fold->write_result(record, state, to);
        });
      });
      task.count("shuffled_records", stored_->extent(*partition).records);
      task.advance(stored_->extent(*partition).bytes);
    }
  }

 private:
  const Dataset* stored_;
  const FoldLoopMaker& make_fold_;
};

// The second step of a fold that gathers values. Its stage is sorted, so that one key at a time has
// all the memory, and can spill.
template <OnDemand...>
class FoldedInOrder final : public SourceFilter {
 public:
  FoldedInOrder(const DatasetPtr& sorted, const FoldLoopMaker& make_fold)
      : SourceFilter(sorted), sorted_(sorted.get()), make_fold_(make_fold) {}

  void read(Task& task, const Sink& sink) override {
    const std::unique_ptr<FoldLoop> fold = make_fold_();
    while (const auto partition = task.next_split(splits())) {
      for (Cursor records(*sorted_, *partition, task); records;) {
        fold_key(*fold, records, task, sink);
      }
      task.count("shuffled_records", sorted_->extent(*partition).records);
    }
  }

 private:
  static bool has_null_key(const Record& record) { return (record.tag & FoldTag::null_key) != 0; }

  // Gives the result of the cursor's key, and leaves the cursor at the next one.
  static void fold_key(FoldLoop& fold, Cursor& records, Task& task, const Sink& sink) {
    const std::string key(records->key);
    Record result{.key = key, .value = {}, .hash = hash_bytes(key), .null = has_null_key(*records)};
    const FoldState state(fold);
    do {
      fold.fold({&*records, 1}, state.address());
      fold.set_aside(*state.address(), task, resources_of(task).read_memory / 2);
      records.next();
    } while (records && has_null_key(*records) == result.null && records->key == key);
    std::array<char, 256> stack;  // NOLINT(*-member-init): only what is written is read
    ByteBuffer value(stack);
    fold.write_result(result, *state.address(), value);
    result.value = value.view();
    sink({&result, 1});
  }

  // One state, outside any hash table.
  class FoldState {
   public:
    explicit FoldState(FoldLoop& fold)
        : fold_(fold), memory_(fold.shape().size + fold.shape().alignment) {
      state_ = memory_.data() +
               -reinterpret_cast<std::uintptr_t>(memory_.data()) % fold.shape().alignment;
      fold.construct(state_);
    }
    FoldState(const FoldState&) = delete;
    FoldState& operator=(const FoldState&) = delete;
    ~FoldState() { fold_.destroy(state_); }

    void* const* address() const { return &state_; }

   private:
    FoldLoop& fold_;
    Buffer memory_;
    void* state_;
  };

  const Dataset* sorted_;
  const FoldLoopMaker& make_fold_;
};

// Runs the first step, and returns the second. `make_fold` must outlive the run.
template <OnDemand...>
SourcePtr folded(SourcePtr records, const FoldLoopMaker& make_fold, EngineRunner& runner) {
  records = std::make_shared<PartlyFolded<>>(std::move(records), make_fold);
  if (!make_fold()->shape().gathers) {
    return std::make_shared<FoldedSource<>>(store_side(runner, std::move(records)), make_fold);
  }
  Stage stage{.sorted = true};
  stage.inputs.push_back(std::move(records));
  return std::make_shared<FoldedInOrder<>>(runner.run(std::move(stage)), make_fold);
}

template <OnDemand...>
class FoldNode final : public PlanNode {
 public:
  FoldNode(PlanPtr input, FoldLoopMaker make_fold)
      : PlanNode({std::move(input)}), make_fold_(std::move(make_fold)) {}

  std::string name() const override { return "aggregation"; }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    return {.records = folded(std::move(inputs[0].records), make_fold_, runner),
            .phase = Phase::shuffle};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {{.size = inputs[0].size},
            message("  fold: in a hash table for each worker, and then ",
                    make_fold_()->shape().gathers ? "sorted, with all values of one key at a time\n"
                                                  : "by partitions of the keys\n")};
  }

 private:
  FoldLoopMaker make_fold_;
};

}  // namespace mrjoin::detail

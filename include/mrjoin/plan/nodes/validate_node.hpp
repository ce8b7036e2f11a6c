// Checks that a side's keys are unique, before any row is written.
//
// It looks for repeats in a hash table of each partition. Only the keys of partitions that have
// one, or that are too large to tell, are sorted, which finds the least key that repeats.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/join/hash/partition_table.hpp"
#include "mrjoin/join/sides/keep_side.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// Drops the values, and the records with null keys.
template <OnDemand...>
class KeysOnly final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void read(Task& task, const Sink& sink) override {
    std::vector<Record> keys;
    input().read(task, [&](Batch batch) {
      keys.clear();
      for (const Record& record : batch) {
        if (!record.null) keys.push_back({.key = record.key, .value = {}, .hash = record.hash});
      }
      sink(keys);
    });
  }
};

// Gives the keys of the partitions in which a key may repeat.
template <OnDemand...>
class SuspectKeys final : public SourceFilter {
 public:
  explicit SuspectKeys(const DatasetPtr& keys) : SourceFilter(keys), keys_(*keys) {}

  void read(Task& task, const Sink& sink) override {
    PartitionTable table;
    while (const auto partition = task.next_split(splits())) {
      task.advance(keys_.extent(*partition).bytes);
      if (table.load(keys_, *partition, task) && table.largest_group() == 1) continue;
      keys_.read_partition(*partition, task, sink);
    }
  }

 private:
  const Dataset& keys_;
};

// Reads sorted keys, and gives no records. It calls `fail` for the first key that repeats.
template <OnDemand...>
class RepeatedKeyCheck final : public SourceFilter {
 public:
  using Fail = FunctionRef<void(std::string_view key, std::uint64_t count)>;

  RepeatedKeyCheck(const DatasetPtr& sorted, Fail fail)
      : SourceFilter(sorted), sorted_(*sorted), fail_(fail) {}

  void read(Task& task, const Sink& /*sink*/) override {
    std::string key;
    while (const auto range = task.next_split(splits())) {
      for (Cursor records(sorted_, *range, task); records;) {
        key = records->key;
        std::uint64_t count = 0;
        for (; records && records->key == key; records.next()) ++count;
        if (count > 1) fail_(key, count);
      }
    }
  }

 private:
  const Dataset& sorted_;
  Fail fail_;
};

template <OnDemand...>
class ValidateNode final : public PlanNode {
 public:
  ValidateNode(PlanPtr records, JoinSide side, JoinSettings settings)
      : PlanNode({std::move(records)}), side_(side), settings_(std::move(settings)) {}

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    if (inputs[0].records->properties().unique_keys) return std::move(inputs[0]);
    runner.passes().enter_step("validation");
    SourcePtr kept = keep_side(runner, std::move(inputs[0].records));
    DatasetPtr suspects = store_side(runner, std::make_shared<SuspectKeys<>>(store_side(
                                                 runner, std::make_shared<KeysOnly<>>(kept))));
    if (suspects->total().records == 0) return {.records = std::move(kept)};

    const auto fail = [&](std::string_view key, std::uint64_t count) {
      throw GuardError(message(Option::validate, " ", cardinality(), " failed: the key ",
                               in_quotes(settings_.key_text(side_, key)), " is in ", count,
                               " rows of the ", name_of(side_), " side"));
    };
    Stage sort{.sorted = true, .by_range = true};
    sort.inputs.push_back(std::move(suspects));
    // Measuring the result keeps the runner from putting the check off.
    store_side(runner, std::make_shared<RepeatedKeyCheck<>>(runner.run(std::move(sort)), fail), 1)
        ->total();
    return {.records = std::move(kept)};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    if (inputs[0].unique_keys) return {inputs[0]};
    return {inputs[0],
            message("  first: the ", name_of(side_), " side, which is 1 in ", cardinality(),
                    inputs[0].is_repeatable ? ", has its keys" : ", is stored, and its keys are",
                    " searched for any that repeats\n")};
  }

 private:
  std::string_view cardinality() const {
    constexpr std::array names{"m:m", "1:m", "m:1", "1:1"};
    return names.at(static_cast<std::size_t>(settings_.cardinality));
  }

  JoinSide side_;
  JoinSettings settings_;
};

}  // namespace mrjoin::detail

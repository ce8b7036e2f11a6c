#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/lookup/lookup_side.hpp"
#include "mrjoin/operators/output/stored_records_loop.hpp"
#include "mrjoin/plan/node.hpp"
#include "mrjoin/plan/nodes/lookup.hpp"
#include "mrjoin/plan/steps.hpp"

namespace mrjoin::detail {

// A leaf of the plan that has records, and an index of them, rather than items.
template <OnDemand...>
class LookupNode final : public PlanNode {
 public:
  LookupNode(BuiltLookupPtr table, RecordForm form)
      : table_(std::move(table)), side_(JoinSide{form.side.value_or(0)}) {
    if (table_->has_doubtful_keys && form.doubtful_keys != nullptr) {
      form.doubtful_keys->add_unknown(side_);
    }
  }

  std::string name() const override {
    return message("a LookupTable of ", counted(table_->index.rows(), "row"));
  }

  TextKeys text_keys() const override { return table_->text_keys; }

  void check_runner(EngineRunner& runner) const override {
    runner.require_shared_memory("join a LookupTable",
                                 "join its input, or have a mapper load it from the cache");
  }

  NodeOutput open(std::span<NodeOutput> /*inputs*/, EngineRunner& /*runner*/) override {
    return {.records = std::make_shared<LookupSide<>>(table_->index, table_->ordered, side_)};
  }

  Forecast forecast(std::span<const Properties> /*inputs*/,
                    EngineRunner& /*runner*/) const override {
    return {LookupSide<>(table_->index, table_->ordered, side_).properties()};
  }

 private:
  BuiltLookupPtr table_;
  JoinSide side_;
};

// Receives the stored records of a `LookupTable`, and builds its index on commit.
template <OnDemand...>
class LookupDestination final : public Destination {
 public:
  LookupDestination(LookupIndex<>& index, EngineRunner& runner)
      : index_(index), runner_(runner), memory_(runner.reservation()) {}

  void write(std::size_t /*part*/, std::string_view piece) override {
    constexpr std::size_t most_rows = 2'000'000'000;  // slots are chosen by 32 bits of the hash
    if (!memory_.grow(index_.stage(piece))) {
      throw BudgetError(message("a LookupTable does not fit the budget of ",
                                readable_size(runner_.resources().budget),
                                ", of which it shares half with the steps that feed it: raise ",
                                Option::memory, ", or join its input instead"));
    }
    if (index_.rows() > most_rows) {
      throw BudgetError(message("a LookupTable has at most ", most_rows, " rows"));
    }
  }

  void commit() override {
    const auto parallel_for = [&](std::size_t count, FunctionRef<void(std::size_t)> work) {
      runner_.parallel_for(count, [&](Task& /*task*/, std::size_t index) { work(index); });
    };
    index_.build(parallel_for);
    index_.index_numbers(parallel_for, memory_);
  }

 private:
  LookupIndex<>& index_;
  EngineRunner& runner_;
  MemoryReservation memory_;
};

MRJOIN_ON_DEMAND PlanPtr lookup_node(BuiltLookupPtr table, RecordForm form) {
  return std::make_shared<LookupNode<>>(std::move(table), form);
}

MRJOIN_ON_DEMAND BuiltLookupPtr build_lookup(PlanInput input, std::unique_ptr<LookupValues> values,
                                             Options options) {
  const auto table = std::make_shared<BuiltLookup>(std::move(values), options);
  EngineRunner runner(std::move(options));
  const auto open = [&](Environment& /*environment*/, const Target& /*target*/) {
    return std::make_unique<LookupDestination<>>(table->index, runner);
  };
  DoubtfulKeys doubtful_keys;
  const PlanPtr plan = map_only_node(input({.side = 0, .doubtful_keys = &doubtful_keys}));
  table->counters =
      run_plan(plan, {{Target::container, {}, open}, StoredRecordsLoop<>::make}, runner);
  table->text_keys = plan->text_keys();
  table->has_doubtful_keys = doubtful_keys.is_seen(JoinSide::left);
  return table;
}

}  // namespace mrjoin::detail

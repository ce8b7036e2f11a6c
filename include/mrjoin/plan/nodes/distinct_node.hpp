// Keeps the first record of each key. That is a fold which keeps the lowest row id, and then, if
// the input has an order, a sort by those ids.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/plan/nodes/fold_node.hpp"
#include "mrjoin/plan/nodes/sort_node.hpp"

namespace mrjoin::detail {

// A value starts with its row id, so the first is the least. It is also the state.
template <OnDemand...>
class LeastValueLoop final : public FoldLoop {
 public:
  StateShape shape() const override {
    return {sizeof(std::string), alignof(std::string), StateShape::steady};
  }
  void construct(void* state) override { new (state) std::string(); }
  void destroy(void* state) noexcept override { std::destroy_at(static_cast<std::string*>(state)); }

  std::ptrdiff_t fold(Batch batch, void* const* states) override {
    std::size_t growth = 0;
    for (const Record& record : batch) {
      auto* const least = static_cast<std::string*>(*states++);
      if (least == nullptr || (!least->empty() && *least < record.value)) continue;
      const std::size_t before = least->empty() ? 0 : least->capacity();
      growth += least->assign(record.value).capacity() - before;
    }
    return static_cast<std::ptrdiff_t>(growth);
  }

  void write_state(const void* state, ByteBuffer& to) override {
    to.append(*static_cast<const std::string*>(state));
  }
  void write_result(const Record& /*key*/, const void* state, ByteBuffer& to) override {
    write_state(state, to);
  }
};

inline constexpr const char* duplicates_counter = "duplicate_rows";

// Makes the row id at the front of each value its key. The records that are left are no duplicates.
template <OnDemand...>
class KeyedByRowId final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void read(Task& task, const Sink& sink) override {
    std::int64_t& duplicates = task.counter(duplicates_counter);
    std::vector<Record> keyed;
    input().read(task, [&](Batch batch) {
      keyed.clear();
      for (const Record& record : batch) {
        keyed.push_back({row_id_of(record.value.data()), without_row_id(record.value)});
      }
      duplicates -= static_cast<std::int64_t>(batch.size());
      sink(keyed);
    });
  }
};

template <OnDemand... None>
class DistinctNode final : public PlanNode {
 public:
  explicit DistinctNode(PlanPtr records) : PlanNode({std::move(records)}) {}

  std::string name() const override { return "distinct"; }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    const bool is_ordered = inputs[0].records->ordered();
    SourcePtr records = std::make_shared<WithRowIds<RowIdPlace::before_value>>(
        std::move(inputs[0].records), duplicates_counter);
    records = std::make_shared<KeyedByRowId<None...>>(
        folded<None...>(std::move(records), make_fold_, runner));
    if (is_ordered) records = sorted_whole<None...>(std::move(records), runner);
    return {.records = std::move(records), .phase = Phase::shuffle};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {{.size = inputs[0].size, .ordered = inputs[0].ordered},
            "  fold: the first item of each key, and then back into any order that they had\n"};
  }

 private:
  FoldLoopMaker make_fold_ = [] { return std::make_unique<LeastValueLoop<None...>>(); };
};

}  // namespace mrjoin::detail

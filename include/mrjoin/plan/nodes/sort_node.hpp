// The node of `order_by`. No key may be a prefix of another.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "mrjoin/operators/row_ids.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// Returns the records in the order of their keys.
template <OnDemand...>
SourcePtr sorted_whole(SourcePtr records, EngineRunner& runner) {
  Stage stage{.sorted = true, .by_range = true};
  stage.inputs.push_back(std::move(records));
  return runner.run(std::move(stage));
}

template <OnDemand... None>
class SortNode final : public PlanNode {
 public:
  explicit SortNode(PlanPtr records) : PlanNode({std::move(records)}) {}

  std::string name() const override { return "sort"; }

  // The row id after each key makes the sort stable.
  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    return {.records = sorted_whole<None...>(std::make_shared<WithRowIds<RowIdPlace::after_key>>(
                                                 std::move(inputs[0].records), "shuffled_records"),
                                             runner),
            .phase = Phase::shuffle};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {{.size = inputs[0].size, .ordered = true},
            "  sort: by the key, and then by the order of the input\n"};
  }
};

}  // namespace mrjoin::detail

#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/operators/reducing.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// A job with a reducer.
template <OnDemand...>
class ReduceNode final : public PlanNode {
 public:
  ReduceNode(std::vector<PlanPtr> inputs, ReduceSettings settings)
      : PlanNode(std::move(inputs)), settings_(std::move(settings)) {}

  std::string name() const override { return "job"; }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    Stage stage = choose_stage();
    for (NodeOutput& input : inputs) {
      SourcePtr& records = stage.inputs.emplace_back(std::move(input.records));
      if (!settings_.combiner) continue;
      records = std::make_shared<CombinedSource<>>(std::move(records), settings_.combiner,
                                                   runner.cache(), settings_.values());
    }
    return {
        .records = std::make_shared<ReducedSource<>>(
            runner.run(std::move(stage)), settings_.reducer, runner.cache(), settings_.values()),
        .phase = settings_.stage.partitions > 0 ? Phase::reducers : Phase::shuffle};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& runner) const override {
    const Stage stage = choose_stage();
    Forecast forecast{{.size = 0}};
    for (const Properties& input : inputs) {
      forecast.properties.size = add_sizes(forecast.properties.size, input.size);
    }
    const std::string_view by = stage.by_range      ? "ranges of keys"
                                : stage.partitioner ? "the partitioner"
                                                    : "the key's hash";
    forecast.lines =
        message(settings_.combiner ? "  first: a combiner shrinks what the mappers write\n" : "",
                "  sort: by key", stage.sort_values ? ", and then by value" : "", "\n  reduce: ",
                stage.partitions > 1 ? message(stage.partitions, " reducers, chosen by ", by)
                : stage.partitions == 0 && runner.resources().workers > 1
                    ? "one sorted part, in ranges of keys that all workers share"
                    : "one sorted part, by one worker",
                "\n");
    return forecast;
  }

 private:
  // Without `reducers(n)` the output is one sorted part, which a stateless reducer can make in
  // ranges.
  Stage choose_stage() const {
    Stage stage = settings_.stage;
    if (stage.partitions == 0) {
      if (stage.partitioner) throw UsageError("a partitioner needs reducers(n) to choose among");
      stage.by_range = true;
      if (!settings_.is_stateless) stage.partitions = 1;
    }
    check(stage);
    return stage;
  }

  ReduceSettings settings_;
};

}  // namespace mrjoin::detail

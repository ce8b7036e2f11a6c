#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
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
  ReduceNode(std::vector<PlanInput> inputs, ReduceSettings settings, CacheAdditions cache)
      : PlanNode(std::move(inputs), std::move(cache)), settings_(std::move(settings)) {}

  std::string name() const override { return "job"; }

  ReaderPtr open(const Opening& opening) const override {
    using Parts = OutputShape::Parts;
    CacheStore& cache = opening.runner.cache();
    Stage stage = choose_stage();
    for (std::size_t i = 0; i < inputs().size(); ++i) {
      SourcePtr& records =
          stage.inputs.emplace_back(opening.take_input(i, {.values = values()}).records);
      if (!settings_.combiner) continue;
      records = std::make_shared<CombinedSource<>>(std::move(records), settings_.combiner, cache,
                                                   values());
    }
    return std::make_shared<StepReader<Record>>(
        std::make_shared<ReducedSource<>>(opening.runner.run(std::move(stage)), settings_.reducer,
                                          cache, values()),
        OutputShape{true, settings_.stage.partitions > 0 ? Parts::per_split : Parts::one, 'r'});
  }

  Forecast forecast(const std::vector<std::uint64_t>& sizes, Runner& runner) const override {
    const Stage stage = choose_stage();
    Forecast forecast;
    for (const std::uint64_t size : sizes) forecast.size = add_sizes(forecast.size, size);
    const std::string_view by = stage.by_range      ? "ranges of keys"
                                : stage.partitioner ? "the partitioner"
                                                    : "the key's hash";
    forecast.lines =
        message(settings_.combiner ? "  first: a combiner shrinks what the mappers write\n" : "",
                "  sort: by key", stage.sort_values ? ", and then by value" : "", "\n  reduce: ",
                stage.partitions > 1 ? message(stage.partitions, " reducers, chosen by ", by)
                : stage.partitions == 0 && runner.shares_memory()
                    ? "one sorted part, in ranges of keys that all workers share"
                    : "one sorted part, by one worker",
                "\n");
    return forecast;
  }

 private:
  Encoding values() const {
    return settings_.stage.sort_values ? Encoding::ordered : Encoding::value;
  }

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

// The records of several sources, one after another, in a single pass.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// Its splits are those of each input in turn. Each input sees its own numbered from 0.
template <OnDemand...>
class ConcatSource final : public Source {
 public:
  explicit ConcatSource(std::vector<SourcePtr> inputs) : inputs_(std::move(inputs)) {
    properties_ = {.size = 0, .ordered = true};
    for (const SourcePtr& input : inputs_) {
      const Properties each = input->properties();
      properties_.size = add_sizes(properties_.size, each.size);
      properties_.useful_workers = add_sizes(properties_.useful_workers, each.useful_workers);
      append(properties_.lineage.inputs, each.lineage.inputs);
      append(properties_.lineage.broadcast, each.lineage.broadcast);
      append(properties_.lineage.steps, each.lineage.steps);
    }
  }

  std::size_t splits() const override {
    std::size_t sum = 0;
    for (const SourcePtr& input : inputs_) sum += input->splits();
    return sum;
  }

  void read(Task& task, const Sink& sink) override {
    const std::size_t own_first = first_split_of(task);
    for (const SourcePtr& input : inputs_) {
      input->read(task, sink);
      // An input that has no records may leave its splits unclaimed.
      while (task.next_split(input->splits())) continue;
      first_split_of(task) += input->splits();
    }
    first_split_of(task) = own_first;
  }

 private:
  static void append(auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); }

  std::vector<SourcePtr> inputs_;
};

template <OnDemand...>
class ConcatNode final : public PlanNode {
 public:
  using PlanNode::PlanNode;

  std::string name() const override { return "concatenation"; }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    std::vector<SourcePtr> sources;
    for (NodeOutput& input : inputs) {
      // Where tasks share no memory, only map tasks can read several sources in one pass.
      const bool needs_reducers =
          !runner.shares_memory() && input.records->properties().lineage.inputs.empty();
      sources.push_back(needs_reducers ? runner.keep_as_input(input.records)() : input.records);
      input.records.reset();
    }
    return {.records = std::make_shared<ConcatSource<>>(std::move(sources))};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    Forecast all{{.size = 0, .ordered = true}};
    for (const Properties& each : inputs) {
      all.properties.size = add_sizes(all.properties.size, each.size);
    }
    return all;
  }
};

}  // namespace mrjoin::detail

#pragma once

#include <span>
#include <string>
#include <utility>

#include "mrjoin/operators/mapped_source.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// Runs a mapper over its input's items, and gives the records that it writes.
class MapperNode final : public PlanNode {
 public:
  MapperNode(PlanPtr items, MapperCode mapper, RecordForm form)
      : PlanNode({std::move(items)}), mapper_(std::move(mapper)), form_(form) {}

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    if (form_.doubtful_keys != nullptr) form_.text_keys = text_keys();
    return {.records = shared_as<Source, MappedSource>(inputs[0].take_as_items(), label, *skipped(),
                                                       mapper_, runner.cache(), form_)};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    Forecast mapped{inputs[0].after_mapping()};
    mapped.properties.in_input_order = inputs[0].in_input_order;
    return mapped;
  }

 private:
  MapperCode mapper_;
  RecordForm form_;
};

// Gives a mapper's records a numbered step of their own.
template <OnDemand...>
class MapOnlyNode final : public PlanNode {
 public:
  explicit MapOnlyNode(PlanPtr records) : PlanNode({std::move(records)}) {}

  std::string name() const override { return "map-only job"; }
};

}  // namespace mrjoin::detail

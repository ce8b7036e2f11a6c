#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// A job without a reducer.
template <OnDemand...>
class MapNode final : public PlanNode {
 public:
  MapNode(std::vector<PlanInput> inputs, RecordForm form, CacheAdditions cache)
      : PlanNode(std::move(inputs), std::move(cache)), form_(form) {}

  std::string name() const override { return "map-only job"; }

  ReaderPtr open(const Opening& opening) const override {
    using Parts = OutputShape::Parts;
    const SourcePtr records = opening.take_input(0, form_).records;
    return std::make_shared<StepReader<Record>>(
        records,
        OutputShape{records->ordered(), records->ordered() ? Parts::one : Parts::per_worker, 'm'});
  }

  Forecast forecast(const std::vector<std::uint64_t>& sizes, Runner& /*runner*/) const override {
    return {sizes[0]};
  }

 private:
  RecordForm form_;
};

}  // namespace mrjoin::detail

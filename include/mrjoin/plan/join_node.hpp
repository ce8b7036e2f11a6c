#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/strategy.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

class JoinNode final : public PlanNode {
 public:
  JoinNode(std::vector<PlanInput> sides, JoinSettings settings, CacheAdditions cache)
      : PlanNode(std::move(sides), std::move(cache)), settings_(std::move(settings)) {}

  std::string name() const override { return message(name_of(settings_.kind), " join"); }

  void check_runner(Runner& runner) const override {
    for_each_check([&](const SideCheck& check) { check.check_runner(runner); });
  }

  RecordForm form_of(std::size_t input) const override {
    return {.side = static_cast<std::uint8_t>(input)};
  }

  ReaderPtr open(const Opening& opening) const override {
    using Parts = OutputShape::Parts;
    Runner& runner = opening.runner;
    OpenJoin& join =
        *opening.joins.emplace_back(std::make_unique<OpenJoin>(opening.title, settings_));
    join.skipped = {opening.inputs[0].skipped, opening.inputs[1].skipped};
    runner.sum_over_tasks(join);
    Sides<SourcePtr> sides{std::move(opening.inputs[0].records),
                           std::move(opening.inputs[1].records)};
    for_each_check([&](SideCheck& check) { check.run(sides, settings_, runner); });
    const MatchSourcePtr matches =
        settings_.strategy->join(std::move(sides.left), std::move(sides.right), join.state, runner);
    return shared_as<Reader, StepReader<Match>>(
        matches, matches->ordered() ? OutputShape{true, Parts::one, 'm'}
                                    : OutputShape{false, Parts::per_worker, 'r'});
  }

  // The next step of a run takes a map-side join to be as large as its stream.
  Forecast forecast(std::span<const std::uint64_t> sizes, Runner& runner) const override {
    Forecast forecast{std::max(sizes[0], sizes[1])};
    for_each_check([&](const SideCheck& check) {
      forecast.lines += message("  first: ", check.explain(), "\n");
    });
    forecast.lines += message(
        "  strategy: ", settings_.strategy->explain(sizes[0], sizes[1], settings_.kind, runner),
        "\n");
    return forecast;
  }

 private:
  void for_each_check(FunctionRef<void(SideCheck&)> visit) const {
    if (settings_.diagnosis) visit(*settings_.diagnosis);
    if (settings_.validation) visit(*settings_.validation);
  }

  JoinSettings settings_;
};

}  // namespace mrjoin::detail

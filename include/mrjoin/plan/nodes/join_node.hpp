#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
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

  [[gnu::cold]] ReaderPtr open(const Opening& opening) const override {
    using Parts = OutputShape::Parts;
    Runner& runner = opening.runner;
    OpenJoin& join =
        *opening.joins.emplace_back(std::make_unique<OpenJoin>(opening.title, settings_));
    Sides<SourcePtr> sides;
    for (const JoinSide side : both_sides) {
      const auto tag = static_cast<std::uint8_t>(side);
      OpenInput input = opening.take_input(
          tag,
          {.side = tag, .has_nan = settings_.has_nan[side], .doubtful_keys = &join.doubtful_keys});
      sides[side] = std::move(input.records);
      join.skipped[side] = std::move(input.skipped);
    }
    runner.sum_over_tasks(join);
    for_each_check([&](SideCheck& check) { check.run(sides, settings_, runner); });
    MatchSourcePtr matches = match(std::move(sides), join.state, runner);
    OutputShape shape = matches->ordered() ? OutputShape{true, Parts::one, 'm'}
                                           : OutputShape{false, Parts::per_worker, 'r'};
    if (settings_.ordering) {
      bool is_in_left_order = true;
      for (const auto& each : opening.joins) is_in_left_order &= each->state.is_in_left_order();
      matches = settings_.ordering->apply(std::move(matches), is_in_left_order, runner);
      shape = {true, Parts::one, 'r'};
    }
    return shared_as<Reader, StepReader<Match>>(std::move(matches), shape);
  }

  // The next step of a run takes a map-side join to be as large as its stream.
  [[gnu::cold]] Forecast forecast(const std::vector<std::uint64_t>& sizes,
                                  Runner& runner) const override {
    const std::optional<JoinSide> table = probed_table({sizes[0], sizes[1]});
    Forecast forecast{table ? sizes[table == JoinSide::left ? 1 : 0]
                            : std::max(sizes[0], sizes[1])};
    for_each_check([&](const SideCheck& check) {
      forecast.lines += message("  first: ", check.explain(), "\n");
    });
    forecast.lines +=
        message("  strategy: ",
                table ? "map-side: " + why_probed(*table)
                      : settings_.strategy->explain(sizes[0], sizes[1], settings_.kind, runner),
                "\n");
    if (settings_.ordering) {
      forecast.lines += message("  order: ", settings_.ordering->explain(), "\n");
    }
    return forecast;
  }

 private:
  const BuiltTable* table_on(JoinSide side) const {
    return inputs()[static_cast<std::size_t>(side)].node->table();
  }

  // Of two tables, the smaller is streamed.
  std::optional<JoinSide> probed_table(Sides<std::uint64_t> sizes) const {
    const JoinSide larger = sizes.left > sizes.right ? JoinSide::left : JoinSide::right;
    for (const JoinSide side : {larger, other(larger)}) {
      if (table_on(side) != nullptr && settings_.strategy->probes_lookup_table(side)) return side;
    }
    return std::nullopt;
  }

  static std::string why_probed(JoinSide side) {
    return message("the ", name_of(side), " side is a LookupTable");
  }

  MatchSourcePtr match(Sides<SourcePtr> sides, JoinState& state, Runner& runner) const {
    const Sides<std::uint64_t> sizes{sides.left->size_hint(), sides.right->size_hint()};
    if (const std::optional<JoinSide> side = probed_table(sizes)) {
      state.describe("map-side", why_probed(*side));
      return table_on(*side)->join(*side, std::move(sides[other(*side)]), state);
    }
    runner.environment().budget().expect(add_sizes(sizes.left, sizes.right));
    return settings_.strategy->join(std::move(sides.left), std::move(sides.right), state, runner);
  }

  void for_each_check(FunctionRef<void(SideCheck&)> visit) const {
    if (settings_.diagnosis) visit(*settings_.diagnosis);
    if (settings_.validation) visit(*settings_.validation);
  }

  JoinSettings settings_;
};

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "mrjoin/join/strategy.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

class JoinNode final : public PlanNode {
 public:
  JoinNode(PlanInput left, PlanInput right, std::unique_ptr<RunningJoin> join)
      : PlanNode({left(form_for(JoinSide::left, *join)), right(form_for(JoinSide::right, *join))}),
        join_(std::move(join)) {}

  std::string name() const override { return message(name_of(join_->kind()), " join"); }
  const RunningJoin* join() const override { return join_.get(); }

  // A task in another process exits after its own pass, so the counts are registered before any
  // pass runs.
  void prepare(EngineRunner& runner) override {
    runner.sum_over_tasks(*join_);
    join_->watch(JoinSide::left, inputs()[0]->skipped());
    join_->watch(JoinSide::right, inputs()[1]->skipped());
  }

  [[gnu::cold]] NodeOutput open(std::span<NodeOutput> sides, EngineRunner& runner) override {
    MatchSourcePtr matches =
        strategy().join(std::move(sides[0].records), std::move(sides[1].records), *join_, runner);
    const Phase phase = matches->ordered() ? Phase::map : Phase::shuffle;
    return {.matches = std::move(matches), .phase = phase};
  }

  // The result is taken to be as large as the side that would stream.
  [[gnu::cold]] Forecast forecast(std::span<const Properties> sides,
                                  EngineRunner& runner) const override {
    const std::uint64_t size = sides[0].has_index != sides[1].has_index
                                   ? sides[sides[0].has_index ? 1 : 0].size
                                   : std::max(sides[0].size, sides[1].size);
    return {{.size = size,
             .in_input_order = join_->settings().prefers_input_order && sides[0].in_input_order},
            message("  strategy: ", explanation_of(strategy(), sides[0], sides[1], *join_, runner),
                    "\n")};
  }

 private:
  static RecordForm form_for(JoinSide side, RunningJoin& join) {
    return {.side = static_cast<std::uint8_t>(side),
            .has_nan = join.settings().has_nan[side],
            .doubtful_keys = &join.doubtful_keys(),
            .key_check = &join.key_check(side)};
  }

  const JoinStrategy& strategy() const { return *join_->settings().strategy; }

  std::unique_ptr<RunningJoin> join_;
};

}  // namespace mrjoin::detail

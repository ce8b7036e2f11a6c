// Takes one side's unmatched rows out of a join's matches, and writes them to an output.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class WithoutUnmatched final : public bases::BasicSourceFilter<Match, Match> {
 public:
  WithoutUnmatched(MatchSourcePtr matches, JoinSide side, RunOutput& output)
      : BasicSourceFilter(std::move(matches)), is_left_(side == JoinSide::left), output_(output) {
    properties_.in_input_order = input().properties().in_input_order;
  }

  void read(Task& task, const MatchSink& sink) override {
    OutputVisitor output(task, output_);
    Origin nowhere;
    SkippedRows none;
    ReadTask writing(task, output, none, nowhere);
    const auto is_wanted = [&](const Match& match) {
      return match.is_set_aside && match.has_left == is_left_;
    };
    std::vector<Match> unmatched;
    std::vector<Match> others;
    input().read(task, [&](std::span<const Match> batch) {
      unmatched.clear();
      others.clear();
      for (const Match& match : batch) (is_wanted(match) ? unmatched : others).push_back(match);
      if (!unmatched.empty()) writing.emit(unmatched);
      if (!others.empty()) sink(others);
    });
    output.sender.finish();
  }

 private:
  bool is_left_;
  RunOutput& output_;
};

template <OnDemand...>
class UnmatchedNode final : public PlanNode {
 public:
  // `matches` is the join's node, or the `UnmatchedNode` of its other side.
  UnmatchedNode(PlanPtr matches, JoinSide side, RunOutputPtr output)
      : PlanNode({std::move(matches)}), side_(side), output_(std::move(output)) {}

  void open_outputs(RunOutputs& outputs) override { outputs.open(output_, RunOutputs::Role::side); }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& /*runner*/) override {
    MatchSourcePtr matches = std::move(inputs[0].matches);
    output_->begin({.ordered = matches->ordered(), .phase = letter_of(inputs[0].phase)});
    return {.matches = std::make_shared<WithoutUnmatched<>>(std::move(matches), side_, *output_),
            .phase = inputs[0].phase};
  }

  // A user's strategy may settle rows in a stage, where no match can come out.
  void verify() const override {
    if (own_join().tally(side_).unmatched == output_->rows()) return;
    throw UsageError(message("this strategy drops unmatched ", name_of(side_),
                             " rows before its last step, so ", Option::unmatched,
                             " cannot have them: use a built-in one"));
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {inputs[0], message("  unmatched ", name_of(side_), " rows of ", label, ": to ",
                               printable(name_of(output_->target())), "\n")};
  }

 private:
  const RunningJoin& own_join() const {
    const PlanNode* node = this;
    while (node->join() == nullptr) node = node->inputs()[0].get();
    return *node->join();
  }

  JoinSide side_;
  RunOutputPtr output_;
};

}  // namespace mrjoin::detail

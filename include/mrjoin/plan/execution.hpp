// The executor: one run of a plan, from opening its output to committing that.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/operators/write_items.hpp"
#include "mrjoin/plan/walk.hpp"

namespace mrjoin::detail {

class Execution {
 public:
  // The outputs are opened before any input, so that a file which is both can be refused.
  Execution(EngineRunner& runner, const Target& output, const Target* report = nullptr)
      : runner_(runner),
        output_(runner.storage().open(output)),
        context_(runner.environment(), *output_, random_bits()),
        report_(report != nullptr ? runner.storage().open(*report) : nullptr),
        many_parts_(output.many_parts) {
    if (output.frame) output_ = output.frame(std::move(output_), context_);
  }

  // Runs the plan, but leaves the output uncommitted where it can be held back. `upstream` of the
  // result has every join.
  Counters write(PlanNode& plan, const WriteLoopMaker& make_writer) {
    name_steps(plan);
    for_each_node(plan, [&](PlanNode& node) { node.check_runner(runner_); });
    for_each_node(plan, [&](PlanNode& node) { node.prepare(runner_); });
    auto last = walk<NodeOutput>(
        plan, [&](PlanNode& node, std::span<NodeOutput> inputs) { return open(node, inputs); });
    runner_.passes().enter_step({});
    write_items(runner_, last.take_as_items(), make_writer, *output_, context_, last.phase,
                many_parts_);

    Counters counters{runner_.environment().counts(), runner_.environment().warnings()};
    counters.passes = runner_.passes().take_passes();
    for_each_node(plan, [&](PlanNode& node) {
      if (node.join() != nullptr) counters.upstream.push_back(node.join()->report(node.title));
    });
    return counters;
  }

  // Commits the output, and writes `report` to the report's target if there is one.
  void commit(std::string_view report = {}) {
    if (report_) {
      report_->write(0, report);
      report_->prepare();
    }
    output_->commit();
    if (report_) report_->commit();
  }

 private:
  // Each node runs its stages in turn. What is left unrun is one line of operators.
  [[gnu::cold]] NodeOutput open(PlanNode& node, std::span<NodeOutput> inputs) {
    runner_.passes().enter_step(node.title);
    NodeOutput output = node.open(inputs, runner_);
    if (node.title.empty()) return output;
    if (output.records) add_step(*output.records, node.title);
    if (output.matches) add_step(*output.matches, node.title);
    if (output.items) add_step(*output.items, node.title);
    return output;
  }

  EngineRunner& runner_;
  std::unique_ptr<Destination> output_;
  OutputContext context_;
  std::unique_ptr<Destination> report_;
  bool many_parts_;
};

}  // namespace mrjoin::detail

// The executor: one run of a plan, from opening its outputs to committing them.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "mrjoin/operators/output/write_items.hpp"
#include "mrjoin/plan/walk.hpp"

namespace mrjoin::detail {

class Execution {
 public:
  // The outputs are opened before any input, so that a file which is both can be refused.
  Execution(EngineRunner& runner, RunOutputPtr output)
      : runner_(runner), outputs_(runner, std::move(output)) {}

  RunOutputs& outputs() { return outputs_; }

  // Runs the plan, and leaves the outputs ready for their commit. `upstream` of the result has
  // every join.
  Counters write(PlanNode& plan) {
    name_steps(plan);
    for_each_node(plan, [&](PlanNode& node) { node.check_runner(runner_); });
    for_each_node(plan, [&](PlanNode& node) { node.open_outputs(outputs_); });
    outputs_.divide_memory();
    for_each_node(plan, [&](PlanNode& node) { node.prepare(runner_); });
    auto last = walk<NodeOutput>(
        plan, [&](PlanNode& node, std::span<NodeOutput> inputs) { return open(node, inputs); });
    runner_.passes().enter_step({});
    // The reader is gone after this, which frees memory that the outputs may need.
    write_items(runner_, *last.take_as_items(), *plan.skipped(), last.phase, outputs_.main());
    const std::uint64_t rows = runner_.passes().rows_of_last_pass();
    for_each_node(plan, [&](PlanNode& node) { node.verify(); });

    std::vector<OutputReport> written = outputs_.finish();
    Counters counters{runner_.environment().counts(), runner_.environment().warnings()};
    counters.passes = runner_.passes().take_passes();
    counters.outputs = std::move(written);
    counters.rows_written = rows;
    for_each_node(plan, [&](PlanNode& node) {
      if (node.join() != nullptr) counters.upstream.push_back(node.join()->report(node.title));
    });
    return counters;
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
  RunOutputs outputs_;
};

}  // namespace mrjoin::detail

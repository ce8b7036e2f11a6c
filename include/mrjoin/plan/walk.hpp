// The one order in which running and explaining go through a plan.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// NOLINTBEGIN(misc-no-recursion): as deep as the pipeline is long

// Calls `visit` for each node, after those that feed it.
inline void for_each_node(PlanNode& node, FunctionRef<void(PlanNode&)> visit) {
  for (const PlanPtr& input : node.inputs()) for_each_node(*input, visit);
  visit(node);
}

// Calls `visit(node, results)` in the same order, where `results` are what it has returned for the
// node's inputs.
template <class Result>
Result walk(PlanNode& node, FunctionRef<Result(PlanNode&, std::span<Result>)> visit) {
  std::vector<Result> results(node.inputs().size());
  for (std::size_t i = 0; i < results.size(); ++i) results[i] = walk(*node.inputs()[i], visit);
  return visit(node, results);
}

inline void expand_plan(PlanNode& node, std::vector<PlanNode*>& earlier) {
  node.expand(earlier);
  if (node.identity() != nullptr) earlier.push_back(&node);
  for (const PlanPtr& input : node.inputs()) expand_plan(*input, earlier);
}

// NOLINTEND(misc-no-recursion)

// Returns a step's title. `note(i)` gives a remark on each input.
inline std::string title_of(const PlanNode& step, FunctionRef<std::string(std::size_t)> note) {
  std::string title = message(step.label, ": ", step.name());
  const std::vector<PlanPtr>& inputs = step.inputs();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    title += message(i == 0                  ? " of "
                     : i + 1 < inputs.size() ? ", "
                                             : " and ",
                     inputs[i]->label, note(i));
  }
  return title;
}

// Completes the plan, numbers its steps from 1, and gives each node its label and its title.
inline void name_steps(PlanNode& plan) {
  std::vector<PlanNode*> with_identity;
  expand_plan(plan, with_identity);
  std::size_t steps = 0;
  for_each_node(plan, [&](PlanNode& node) {
    if (node.inputs().empty()) {
      node.title = node.label = node.name();
    } else if (node.name().empty()) {
      node.label = node.inputs()[0]->label;
    } else {
      node.label = message("step ", ++steps);
      node.title = title_of(node, [](std::size_t /*input*/) { return std::string(); });
    }
  });
}

}  // namespace mrjoin::detail

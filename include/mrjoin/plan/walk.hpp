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

// Calls `visit` for each node, before those that feed it.
inline void for_each_node(const PlanNode& node, FunctionRef<void(const PlanNode&)> visit) {
  visit(node);
  for (const PlanInput& input : node.inputs()) for_each_node(*input.node, visit);
}

// A node's result, and what the step that takes it calls it.
template <class Result>
struct Named {
  std::string name;
  Result result;
};

// Calls `visit(node, number, inputs)` for each node, after those that feed it, and returns what
// that gives for the root. Nodes are numbered from 1, but a leaf is 0.
template <class Result, class Visit>
Named<Result> walk(const PlanNode& node, std::size_t& steps, const Visit& visit) {
  std::vector<Named<Result>> inputs;
  inputs.reserve(node.inputs().size());
  for (const PlanInput& input : node.inputs())
    inputs.push_back(walk<Result>(*input.node, steps, visit));
  const std::size_t number = inputs.empty() ? 0 : ++steps;
  return {number == 0 ? node.name() : message("step ", number), visit(node, number, inputs)};
}

// NOLINTEND(misc-no-recursion)

// "step 2: inner join of step 1 and b.csv".
inline std::string title_of(const PlanNode& node, std::size_t number,
                            std::span<const std::string> inputs) {
  std::string title = message("step ", number, ": ", node.name());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    title += message(i == 0 ? " of " : i + 1 < inputs.size() ? ", " : " and ", inputs[i]);
  }
  return title;
}

}  // namespace mrjoin::detail

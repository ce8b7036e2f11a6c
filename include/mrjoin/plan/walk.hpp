// The one order in which running and explaining go through a plan.
#pragma once

#include <cstddef>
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

// Calls `visit(node, number, names, results)` for each node, after those that feed it. `names` are
// what it calls those, and `results` what `visit` gave for them. Steps are numbered from 1, and a
// leaf is 0. Returns what `visit` gives for the root.
template <class Result, class Visit>
Result walk(const PlanNode& node, std::size_t& steps, const Visit& visit) {
  std::vector<std::string> names(node.inputs().size());
  std::vector<Result> results(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const PlanNode& input = *node.inputs()[i].node;
    results[i] = walk<Result>(input, steps, visit);
    names[i] = input.inputs().empty() ? input.name() : message("step ", steps);
  }
  const std::size_t number = names.empty() ? 0 : ++steps;
  return visit(node, number, names, results);
}

// NOLINTEND(misc-no-recursion)

// "step 2: inner join of step 1 and b.csv".
inline std::string title_of(const PlanNode& node, std::size_t number,
                            const std::vector<std::string>& inputs) {
  std::string title = message("step ", number, ": ", node.name());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    title += message(i == 0 ? " of " : i + 1 < inputs.size() ? ", " : " and ", inputs[i]);
  }
  return title;
}

}  // namespace mrjoin::detail

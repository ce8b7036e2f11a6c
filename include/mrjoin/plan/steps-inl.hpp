#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/local_runner.hpp"
#include "mrjoin/plan/execution.hpp"
#include "mrjoin/plan/nodes/fold_node.hpp"
#include "mrjoin/plan/nodes/join_node.hpp"
#include "mrjoin/plan/nodes/map_node.hpp"
#include "mrjoin/plan/nodes/read_node.hpp"
#include "mrjoin/plan/nodes/reduce_node.hpp"
#include "mrjoin/plan/nodes/top_node.hpp"
#include "mrjoin/plan/steps.hpp"

namespace mrjoin::detail {

// It moves them, where a vector's own braces would copy.
inline std::vector<PlanInput> inputs_of(std::initializer_list<PlanInput*> inputs) {
  std::vector<PlanInput> all(inputs.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = std::move(*inputs.begin()[i]);
  return all;
}

MRJOIN_INLINE PlanPtr read_node(Readable input) {
  return shared_as<const PlanNode, ReadNode>(std::move(input));
}

MRJOIN_ON_DEMAND PlanPtr map_node(PlanInput input, RecordForm form, CacheAdditions cache) {
  return shared_as<const PlanNode, MapNode<>>(inputs_of({&input}), form, std::move(cache));
}

MRJOIN_INLINE PlanPtr join_node(PlanInput left, PlanInput right, JoinSettings settings,
                                CacheAdditions cache) {
  return shared_as<const PlanNode, JoinNode>(inputs_of({&left, &right}), std::move(settings),
                                             std::move(cache));
}

MRJOIN_ON_DEMAND PlanPtr reduce_node(std::vector<PlanInput> inputs, ReduceSettings settings,
                                     CacheAdditions cache) {
  return shared_as<const PlanNode, ReduceNode<>>(std::move(inputs), std::move(settings),
                                                 std::move(cache));
}

MRJOIN_ON_DEMAND PlanPtr fold_node(PlanInput input, FoldLoopMaker fold, CacheAdditions cache) {
  return shared_as<const PlanNode, FoldNode<>>(inputs_of({&input}), std::move(fold),
                                               std::move(cache));
}

MRJOIN_ON_DEMAND PlanPtr top_node(PlanInput input, std::uint64_t count, CacheAdditions cache) {
  return shared_as<const PlanNode, TopNode<>>(inputs_of({&input}), count, std::move(cache));
}

MRJOIN_INLINE Counters run_plan(const PlanPtr& plan, const PlanOutput& output, Runner& runner) {
  Execution execution(runner, output.target);
  Counters counters = execution.write(*plan, output.writer);
  execution.commit();
  return counters;
}

[[gnu::cold]] MRJOIN_INLINE JoinReport last_join_of(Counters counters) {
  UpstreamJoin& last = counters.upstream.back();
  JoinReport report{.strategy = std::move(last.strategy),
                    .reason = std::move(last.reason),
                    .rows_out = last.rows_out,
                    .shuffled_records = static_cast<std::uint64_t>(counters["shuffled_records"]),
                    .spilled_bytes = static_cast<std::uint64_t>(counters["spilled_bytes"]),
                    .left = std::move(last.left),
                    .right = std::move(last.right),
                    .description = std::move(last.description)};
  counters.upstream.pop_back();
  report.upstream.swap(counters.upstream);
  report.counters = std::move(counters);
  return report;
}

MRJOIN_ON_DEMAND std::string explain_plan(const PlanPtr& plan, Runner& runner) {
  runner.environment().budget().ask_machine();
  std::string text;
  const auto explain_node = [&](const PlanNode& node, std::size_t number,
                                std::vector<std::string>& names,
                                const std::vector<std::uint64_t>& sizes) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      names[i] += sizes[i] == unknown_size ? " (of unknown size)"
                                           : message(" (about ", readable_size(sizes[i]), ")");
    }
    const Forecast forecast = node.forecast(sizes, runner);
    if (number > 0) text += message(title_of(node, number, names), "\n");
    text += forecast.lines;
    return forecast.size;
  };
  for_each_node(*plan, [&](const PlanNode& node) { node.check_runner(runner); });
  std::size_t steps = 0;
  walk<std::uint64_t>(*plan, steps, explain_node);
  const Resources& resources = runner.environment().resources();
  return message(text, "resources: ", readable_size(resources.budget), " and ",
                 counted(resources.workers, "thread"), "\n");
}

MRJOIN_INLINE std::unique_ptr<Runner> local_runner(Options options) {
  return unique_as<Runner, LocalRunner>(std::move(options));
}

}  // namespace mrjoin::detail

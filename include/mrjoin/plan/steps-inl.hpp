#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/plan/execution.hpp"
#include "mrjoin/plan/nodes/cache_node.hpp"
#include "mrjoin/plan/nodes/cached_step_node.hpp"
#include "mrjoin/plan/nodes/concat_node.hpp"
#include "mrjoin/plan/nodes/distinct_node.hpp"
#include "mrjoin/plan/nodes/fold_node.hpp"
#include "mrjoin/plan/nodes/fused_nodes.hpp"
#include "mrjoin/plan/nodes/join_node.hpp"
#include "mrjoin/plan/nodes/map_node.hpp"
#include "mrjoin/plan/nodes/read_node.hpp"
#include "mrjoin/plan/nodes/reduce_node.hpp"
#include "mrjoin/plan/nodes/sort_node.hpp"
#include "mrjoin/plan/nodes/top_node.hpp"
#include "mrjoin/plan/nodes/unmatched_node.hpp"
#include "mrjoin/plan/nodes/validate_node.hpp"
#include "mrjoin/plan/steps.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE PlanPtr read_node(Readable input) {
  return shared_as<PlanNode, ReadNode>(std::move(input));
}

MRJOIN_INLINE PlanPtr mapper_node(PlanPtr items, MapperCode mapper, RecordForm form) {
  return shared_as<PlanNode, MapperNode>(std::move(items), std::move(mapper), form);
}

MRJOIN_INLINE PlanPtr join_node(PlanInput left, PlanInput right, const JoinSettings& settings) {
  return shared_as<PlanNode, JoinNode>(left, right, std::make_unique<RunningJoin>(settings));
}

MRJOIN_ON_DEMAND PlanPtr validated_join_node(PlanInput left, PlanInput right,
                                             const JoinSettings& settings) {
  const auto validated = [&](PlanInput input, JoinSide side, Cardinality only_this_side) {
    return [=, &settings](RecordForm form) -> PlanPtr {
      if (settings.cardinality != only_this_side &&
          settings.cardinality != Cardinality::one_to_one) {
        return input(form);
      }
      return std::make_shared<ValidateNode<>>(input(form), side, settings);
    };
  };
  return join_node(validated(left, JoinSide::left, Cardinality::one_to_many),
                   validated(right, JoinSide::right, Cardinality::many_to_one), settings);
}

MRJOIN_ON_DEMAND PlanPtr map_only_node(PlanPtr records) {
  return std::make_shared<MapOnlyNode<>>(std::move(records));
}

MRJOIN_ON_DEMAND PlanPtr reduce_node(std::vector<PlanPtr> records, ReduceSettings settings) {
  return std::make_shared<ReduceNode<>>(std::move(records), std::move(settings));
}

MRJOIN_ON_DEMAND PlanPtr fold_node(PlanPtr records, FoldLoopMaker fold) {
  return std::make_shared<FoldNode<>>(std::move(records), std::move(fold));
}

MRJOIN_ON_DEMAND PlanPtr top_node(PlanPtr records, std::uint64_t count) {
  return std::make_shared<TopNode<>>(std::move(records), count);
}

MRJOIN_ON_DEMAND PlanPtr sort_node(PlanPtr records) {
  return std::make_shared<SortNode<>>(std::move(records));
}

MRJOIN_ON_DEMAND PlanPtr distinct_node(PlanPtr records) {
  return std::make_shared<DistinctNode<>>(std::move(records));
}

MRJOIN_ON_DEMAND PlanPtr concat_node(std::vector<PlanPtr> records) {
  return std::make_shared<ConcatNode<>>(std::move(records));
}

MRJOIN_ON_DEMAND PlanMaker cached_nodes(PlanMaker records) {
  return [step = std::make_shared<CachedStep<>>(std::move(records))] {
    return std::make_shared<CachedStepNode<>>(step);
  };
}

MRJOIN_ON_DEMAND PlanPtr fused_node(PlanPtr items, const char* name) {
  return shared_as<PlanNode, FusedNode<>>(std::move(items), name);
}

MRJOIN_INLINE PlanPtr cache_node(PlanPtr step, const SharedAdditions& additions) {
  if (!additions) return step;
  return shared_as<PlanNode, CacheNode>(std::move(step), additions);
}

MRJOIN_ON_DEMAND std::shared_ptr<RunOutput> side_output(OutputCode code) {
  return shared<RunOutput>(std::move(code));
}

MRJOIN_ON_DEMAND PlanPtr side_output_node(PlanPtr items, const char* name,
                                          std::shared_ptr<RunOutput> output) {
  return std::make_shared<SideOutputNode<>>(std::move(items), name, std::move(output));
}

MRJOIN_ON_DEMAND OutputPort& port_of(const RunOutput& output, Task& task) {
  auto* sender = static_cast<PieceSender*>(outputs_of(task).first);
  while (&sender->output() != &output) sender = static_cast<PieceSender*>(sender->next);
  return *sender;
}

MRJOIN_ON_DEMAND PlanPtr unmatched_node(PlanPtr join, JoinSide side,
                                        std::shared_ptr<RunOutput> output) {
  return std::make_shared<UnmatchedNode<>>(std::move(join), side, std::move(output));
}

MRJOIN_INLINE Counters run_plan(const PlanPtr& plan, OutputCode output, Runner& runner) {
  return engine_of(runner).environment().wording_errors([&] {
    Execution execution(engine_of(runner), shared<RunOutput>(std::move(output)));
    Counters counters = execution.write(*plan);
    execution.outputs().commit();
    return counters;
  });
}

[[gnu::cold]] MRJOIN_INLINE JoinReport last_join_of(Counters counters) {
  MRJOIN_ASSERT(!counters.upstream.empty());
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
  EngineRunner& engine = engine_of(runner);
  engine.budget().ask_machine();
  name_steps(*plan);
  for_each_node(*plan, [&](PlanNode& node) { node.check_runner(engine); });
  std::string text;
  // The lines of a node that has no name go under the next step's title, or under the last one's.
  const auto last = walk<Forecast>(*plan, [&](PlanNode& node, std::span<Forecast> inputs) {
    std::vector<Properties> known;
    std::string lines;
    for (const Forecast& input : inputs) {
      known.push_back(input.properties);
      lines += input.lines;
    }
    Forecast forecast = node.forecast(known, engine);
    forecast.lines.insert(0, lines);
    if (inputs.empty() || node.title.empty()) return forecast;
    const auto size_of = [&](std::size_t i) {
      return known[i].size == unknown_size ? " (of unknown size)"
                                           : message(" (about ", readable_size(known[i].size), ")");
    };
    text += message(title_of(node, size_of), "\n", std::exchange(forecast.lines, {}));
    return forecast;
  });
  const Resources& resources = engine.resources();
  return message(text, last.lines, "resources: ", readable_size(resources.budget), " and ",
                 counted(resources.workers, "thread"), "\n");
}

MRJOIN_INLINE std::unique_ptr<Runner> local_runner(Options options) {
  return unique_as<Runner, EngineRunner>(std::move(options));
}

}  // namespace mrjoin::detail

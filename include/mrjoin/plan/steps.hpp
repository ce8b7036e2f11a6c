// Building a plan, and running it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/engine/runner.hpp"
#include "mrjoin/join/join_settings.hpp"
#include "mrjoin/operators/fold/fold_loop.hpp"
#include "mrjoin/plan/plan.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

PlanPtr read_node(Readable input);
PlanPtr mapper_node(PlanPtr items, MapperCode mapper, RecordForm form);
PlanPtr join_node(PlanInput left, PlanInput right, const JoinSettings& settings);
// Puts a node before the join for each side that `settings.cardinality` wants checked.
MRJOIN_ON_DEMAND PlanPtr validated_join_node(PlanInput left, PlanInput right,
                                             const JoinSettings& settings);
MRJOIN_ON_DEMAND PlanPtr map_only_node(PlanPtr records);
MRJOIN_ON_DEMAND PlanPtr reduce_node(std::vector<PlanPtr> records, ReduceSettings settings);
MRJOIN_ON_DEMAND PlanPtr fold_node(PlanPtr records, FoldLoopMaker fold);
MRJOIN_ON_DEMAND PlanPtr top_node(PlanPtr records, std::uint64_t count);
MRJOIN_ON_DEMAND PlanPtr sort_node(PlanPtr records);
MRJOIN_ON_DEMAND PlanPtr distinct_node(PlanPtr records);
MRJOIN_ON_DEMAND PlanPtr concat_node(std::vector<PlanPtr> records);
// Returns the maker of nodes that share one file of the records.
MRJOIN_ON_DEMAND PlanMaker cached_nodes(PlanMaker records);
// Shows a step that a typed loop does. `name` must be a literal.
MRJOIN_ON_DEMAND PlanPtr fused_node(PlanPtr items, const char* name);
PlanPtr cache_node(PlanPtr step, const SharedAdditions& additions);

// An output for a node to write.
MRJOIN_ON_DEMAND std::shared_ptr<RunOutput> side_output(OutputCode code);
// As `fused_node`, for a loop that also writes to the output, through `port_of`.
MRJOIN_ON_DEMAND PlanPtr side_output_node(PlanPtr items, const char* name,
                                          std::shared_ptr<RunOutput> output);
MRJOIN_ON_DEMAND OutputPort& port_of(const RunOutput& output, Task& task);
// The join's settings must set that side's unmatched rows aside.
MRJOIN_ON_DEMAND PlanPtr unmatched_node(PlanPtr join, JoinSide side,
                                        std::shared_ptr<RunOutput> output);

// Runs the plan and commits its outputs. `upstream` of the result has every join, the last step
// too.
Counters run_plan(const PlanPtr& plan, OutputCode output, Runner& runner);
// Turns a run's counters into the report of its last join.
JoinReport last_join_of(Counters counters);
// Says what a run would do. It reads only the headers of the inputs.
MRJOIN_ON_DEMAND std::string explain_plan(const PlanPtr& plan, Runner& runner);

std::unique_ptr<Runner> local_runner(Options options);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/plan/steps-inl.hpp"
#endif

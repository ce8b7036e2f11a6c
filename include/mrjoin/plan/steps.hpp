// Building a plan, and running it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/operators/fold/fold_loop.hpp"
#include "mrjoin/plan/plan.hpp"

namespace mrjoin::detail {

PlanPtr read_node(Readable input);
MRJOIN_ON_DEMAND PlanPtr map_node(PlanInput input, RecordForm form, CacheAdditions cache);
PlanPtr join_node(PlanInput left, PlanInput right, JoinSettings settings, CacheAdditions cache);
MRJOIN_ON_DEMAND PlanPtr reduce_node(std::vector<PlanInput> inputs, ReduceSettings settings,
                                     CacheAdditions cache);
MRJOIN_ON_DEMAND PlanPtr fold_node(PlanInput input, FoldLoopMaker fold, CacheAdditions cache);
MRJOIN_ON_DEMAND PlanPtr top_node(PlanInput input, std::uint64_t count, CacheAdditions cache);

// Runs the plan and commits its output. `upstream` of the result has every join, the last step too.
Counters run_plan(const PlanPtr& plan, const PlanOutput& output, Runner& runner);
// For a plan that ends in a join.
JoinReport last_join_of(Counters counters);
// Of the inputs it reads only the headers.
MRJOIN_ON_DEMAND std::string explain_plan(const PlanPtr& plan, Runner& runner);

std::unique_ptr<Runner> local_runner(Options options);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/plan/steps-inl.hpp"
#endif

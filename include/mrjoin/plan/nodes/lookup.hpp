// Building a `LookupTable`.
#pragma once

#include <memory>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/join/lookup/lookup_index.hpp"
#include "mrjoin/plan/plan.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

struct BuiltLookup {
  PlanPtr node;  // which owns the rest
  const LookupIndex<>* index;
  const Counters* counters;
};

MRJOIN_ON_DEMAND BuiltLookup build_lookup(PlanInput input, std::unique_ptr<LookupValues> values,
                                          Options options);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/plan/nodes/lookup-inl.hpp"
#endif

// Building a `LookupTable`.
#pragma once

#include <memory>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/join/lookup/lookup_index.hpp"
#include "mrjoin/join/lookup/ordered_index.hpp"
#include "mrjoin/plan/plan.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

struct BuiltLookup {
  BuiltLookup(std::unique_ptr<LookupValues> values, const Options& options)
      : index(std::move(values)), ordered(index, options) {}

  LookupIndex<> index;
  OrderedIndexes<> ordered;
  Counters counters{};
  bool has_doubtful_keys = false;  // a key is spelled NULL, which may be a null or a name
  TextKeys text_keys{};
};

using BuiltLookupPtr = std::shared_ptr<const BuiltLookup>;

MRJOIN_ON_DEMAND BuiltLookupPtr build_lookup(PlanInput input, std::unique_ptr<LookupValues> values,
                                             Options options);
MRJOIN_ON_DEMAND PlanPtr lookup_node(BuiltLookupPtr table, RecordForm form);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/plan/nodes/lookup-inl.hpp"
#endif

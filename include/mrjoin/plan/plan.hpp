// A pipeline as the engine sees it: a tree of nodes, none of which knows the user's types.
//
//   read ── mapper ────────────┐
//                              ├── join ── mapper ──┐
//   read ── mapper ── validate ┘                    ├── reduce ── output
//                                 read ── mapper ───┘
//
// `Input`, `Join` and `Job` only build this tree, anew for each run.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/cache/cached_object.hpp"
#include "mrjoin/engine/stage.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

class PlanNode;
using PlanPtr = std::shared_ptr<PlanNode>;

// Builds the nodes of an input, which write its records in the form that their consumer needs.
using PlanInput = FunctionRef<PlanPtr(RecordForm)>;

struct PlanOutput {
  Target target;
  WriteLoopMaker writer;
};

// What a step adds to the run's distributed cache.
struct CacheAdditions {
  std::vector<std::string> files;
  std::vector<std::pair<std::string, CachedObject>> objects;
};

struct ReduceSettings {
  Encoding values() const { return stage.sort_values ? Encoding::ordered : Encoding::value; }

  ReduceLoopMaker reducer{};
  // True if the reducer keeps nothing between keys, so that several copies may divide them.
  bool is_stateless = false;
  ReduceLoopMaker combiner{};   // may be empty
  Stage stage{.sorted = true};  // without inputs
};

}  // namespace mrjoin::detail

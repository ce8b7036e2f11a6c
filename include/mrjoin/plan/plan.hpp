// A pipeline as the engine sees it: a tree of nodes, none of which knows the user's types.
//
//   read ── mapper ────────────┐
//                              ├── join ── mapper ──┐
//   read ── mapper ── validate ┘                    ├── reduce ── output
//                                 read ── mapper ───┘
//
// `Input`, `Join` and `Job` only build this tree, anew for each run.
#pragma once

#include <functional>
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
class RunOutput;
using PlanPtr = std::shared_ptr<PlanNode>;

// Builds a step's nodes, anew for each run.
using PlanMaker = std::function<PlanPtr()>;

// Builds the nodes of an input, which write its records in the form that their consumer needs.
using PlanInput = FunctionRef<PlanPtr(RecordForm)>;

// A step's nodes for one run, and the loop over the items that they give. The loop may refer to
// their state.
template <class Loop>
struct Planned {
  PlanPtr nodes;
  Loop loop;
};
template <class Loop>
Planned(PlanPtr, Loop) -> Planned<Loop>;

// What a step adds to the run's distributed cache.
struct CacheAdditions {
  std::vector<std::string> files;
  std::vector<std::pair<std::string, CachedObject>> objects;
};

// A pipeline copies its steps many times, so the copies share this. It is null if there are none.
using SharedAdditions = std::shared_ptr<const CacheAdditions>;

MRJOIN_ON_DEMAND void add_file(SharedAdditions& to, std::string path);
MRJOIN_ON_DEMAND void add_cached(SharedAdditions& to, std::string name, CachedObject object);

template <class T>
void add_object(SharedAdditions& to, std::string name, T object) {
  add_cached(to, std::move(name), {&type_tag<T>, std::make_shared<const T>(std::move(object))});
}

struct ReduceSettings {
  Encoding values() const { return stage.sort_values ? Encoding::ordered : Encoding::value; }

  ReduceLoopMaker reducer{};
  // True if the reducer keeps nothing between keys, so that several copies may divide them.
  bool is_stateless = false;
  ReduceLoopMaker combiner{};   // may be empty
  Stage stage{.sorted = true};  // without inputs
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/plan/plan-inl.hpp"
#endif

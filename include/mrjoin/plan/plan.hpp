// A pipeline as the engine sees it: a tree of nodes, none of which knows the user's types.
//
//   read ── mapper ──┐
//                    ├── join ── mapper ──┐
//   read ── mapper ──┘                    ├── reduce ── output
//                      read ── mapper ────┘
//
// A node gives batches of items, and each edge has a mapper that makes records of them. `Input`,
// `Join` and `Job` only build this tree. It never changes, so runs and other plans can share it.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/engine/cache/cached_object.hpp"
#include "mrjoin/join/join_settings.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

class PlanNode;

using PlanPtr = std::shared_ptr<const PlanNode>;

struct PlanInput {
  PlanPtr node;
  MapperCode mapper;
};

struct PlanOutput {
  Target target;
  WriteLoopMaker writer;
};

// What a step adds to the run's distributed cache.
struct CacheAdditions {
  template <class T>
  void add_object(std::string name, T object) {
    objects.emplace_back(std::move(name),
                         CachedObject{&type_tag<T>, std::make_shared<const T>(std::move(object))});
  }

  std::vector<std::string> files;
  std::vector<std::pair<std::string, CachedObject>> objects;
};

struct ReduceSettings {
  ReduceLoopMaker reducer{};
  // Whether the reducer could not tell if its keys were shared out among several copies.
  bool is_stateless = false;
  ReduceLoopMaker combiner{};   // may be empty
  Stage stage{.sorted = true};  // without inputs
};

}  // namespace mrjoin::detail

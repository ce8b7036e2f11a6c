#pragma once

#include <string>
#include <utility>

#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// Fills the distributed cache before any step runs, and passes its input on.
class CacheNode final : public PlanNode {
 public:
  CacheNode(PlanPtr step, SharedAdditions additions)
      : PlanNode({std::move(step)}), additions_(std::move(additions)) {}

  void prepare(EngineRunner& runner) override {
    for (const std::string& file : additions_->files) runner.add_cache_file(file);
    for (const auto& [name, object] : additions_->objects) runner.cache().add_object(name, object);
  }

 private:
  SharedAdditions additions_;
};

}  // namespace mrjoin::detail

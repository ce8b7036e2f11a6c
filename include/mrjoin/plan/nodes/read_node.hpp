#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// A leaf of the plan: files, or a range.
class ReadNode final : public PlanNode {
 public:
  explicit ReadNode(Readable input) : PlanNode({}, {}), input_(std::move(input)) {}

  std::string name() const override { return input_.name; }

  void check_runner(Runner& runner) const override {
    if (!input_.is_local) return;
    runner.require_shared_memory("read " + input_.name,
                                 "it reads only files of text and SequenceFiles, with no " +
                                     message(Option::union_columns) +
                                     "; for an object, use add_cache_object");
  }

  ReaderPtr open(const Opening& opening) const override {
    return input_.open(opening.runner.storage());
  }

  Forecast forecast(const std::vector<std::uint64_t>& /*sizes*/, Runner& runner) const override {
    return {input_.is_stream ? unknown_size : input_.open(runner.storage())->size_hint()};
  }

 private:
  Readable input_;
};

}  // namespace mrjoin::detail

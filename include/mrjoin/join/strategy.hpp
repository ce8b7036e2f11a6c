#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/join/join_writer.hpp"

namespace mrjoin {

// A way to bring equal keys together. A join keeps a copy of it.
class JoinStrategy {
 public:
  JoinStrategy() = default;
  JoinStrategy(const JoinStrategy&) = default;
  JoinStrategy& operator=(const JoinStrategy&) = default;
  virtual ~JoinStrategy() = default;

  // Runs any stages that it needs, and returns its last step unrun, so that the rows flow straight
  // into the output or the next join. Left records have tag 0, and right ones tag 1.
  virtual MatchSourcePtr join(SourcePtr left, SourcePtr right, JoinState& state,
                              Runner& runner) const = 0;

  // What `join` would do with sides of about these sizes, either of which may be `unknown_size`.
  virtual std::string explain(std::uint64_t /*left_bytes*/, std::uint64_t /*right_bytes*/,
                              JoinKind /*kind*/, Runner& /*runner*/) const {
    return "custom: the program's own strategy";
  }
};

namespace detail {

// On a tie the right one, as a lookup table usually is.
inline JoinSide smaller_side(std::uint64_t left_bytes, std::uint64_t right_bytes) {
  return left_bytes < right_bytes ? JoinSide::left : JoinSide::right;
}

// Shuffles one side, unless it has been shuffled in that way already.
inline DatasetPtr store_side(Runner& runner, SourcePtr side, std::size_t partitions = 0) {
  auto stored = std::dynamic_pointer_cast<Dataset>(side);
  if (stored && !stored->is_sorted() && (partitions == 0 || partitions == stored->splits())) {
    return stored;
  }
  stored.reset();
  Stage stage{.partitions = partitions};
  stage.inputs.push_back(std::move(side));
  return runner.run(std::move(stage));
}

}  // namespace detail
}  // namespace mrjoin

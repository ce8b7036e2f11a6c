#pragma once

#include <cstdint>
#include <string>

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

  // Says what `join` would do with sides of about these sizes, either of which may be
  // `unknown_size`.
  virtual std::string explain(std::uint64_t /*left_bytes*/, std::uint64_t /*right_bytes*/,
                              JoinKind /*kind*/, Runner& /*runner*/) const {
    return "custom: the program's own strategy";
  }

  // Returns whether the strategy can run a join with `as_of`, `keep` or intervals. Only the
  // built-in strategies can, and one of your own that always hands over to them.
  virtual bool supports_inexact() const { return false; }

 private:
  // The answer of a built-in strategy depends on more than the sizes.
  virtual std::string explain_for(const Properties& left, const Properties& right,
                                  const JoinState& state, Runner& runner) const {
    return explain(left.size, right.size, state.kind(), runner);
  }
  friend std::string explanation_of(const JoinStrategy& strategy, const Properties& left,
                                    const Properties& right, const JoinState& state,
                                    Runner& runner) {
    return strategy.explain_for(left, right, state, runner);
  }
};

}  // namespace mrjoin

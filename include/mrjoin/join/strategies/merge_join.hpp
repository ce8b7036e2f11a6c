#pragma once

#include <string>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/join/strategy.hpp"

namespace mrjoin {
namespace detail {

MRJOIN_ON_DEMAND MatchSourcePtr merge_sides(Sides<SourcePtr> sides, JoinState& state,
                                            Runner& runner);
MRJOIN_ON_DEMAND std::string explain_merge(const JoinState& state, Runner& runner);

}  // namespace detail

// Joins two inputs whose keys ascend, in one pass and with next to no memory. The rows come in that
// order. With a backward `as_of`, the inputs ascend in the key's last field alone. Disorder is an
// InputError.
class MergeJoin final : public JoinStrategy {
 public:
  // It is a template so that only programs which merge compile that.
  template <detail::OnDemand...>
  MergeJoin() : merge_(detail::merge_sides), explain_(detail::explain_merge) {}

  MatchSourcePtr join(SourcePtr left, SourcePtr right, JoinState& state,
                      Runner& runner) const override {
    return merge_({std::move(left), std::move(right)}, state, runner);
  }
  bool supports_inexact() const override { return true; }

 private:
  std::string explain_for(const Properties& /*left*/, const Properties& /*right*/,
                          const JoinState& state, Runner& runner) const override {
    return explain_(state, runner);
  }

  MatchSourcePtr (*merge_)(detail::Sides<SourcePtr>, JoinState&, Runner&);
  std::string (*explain_)(const JoinState&, Runner&);
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/strategies/merge_join-inl.hpp"
#endif

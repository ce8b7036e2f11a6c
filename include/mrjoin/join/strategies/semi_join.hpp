#pragma once

#include <string>

#include "mrjoin/config.hpp"
#include "mrjoin/join/strategies/built_in_strategy.hpp"

namespace mrjoin {
// A reduce-side join that first makes a Bloom filter of the smaller side's keys, and does not
// shuffle the rows of the larger side that fail it. It pays when few of them match. A kind that
// keeps those rows is not filtered. (SQL's semi join is the kind `left_semi`.)
class SemiJoin final : public detail::bases::BuiltInStrategy {
 public:
  SemiJoin() : BuiltInStrategy({detail::Caching::never}) {}

 private:
  MRJOIN_INLINE MatchSourcePtr hash_join(detail::Sides<SourcePtr> sides, detail::RunningJoin& state,
                                         detail::EngineRunner& runner) const override;
  MRJOIN_INLINE std::string explain_hash_join(const detail::Sides<Properties>& sides,
                                              const detail::RunningJoin& state,
                                              detail::EngineRunner& runner) const override;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/strategies/semi_join-inl.hpp"
#endif

#pragma once

#include <string>

#include "mrjoin/config.hpp"
#include "mrjoin/join/strategies/built_in_strategy.hpp"

namespace mrjoin {
// Both sides are partitioned by key, in memory or on disk, and each partition is joined by itself.
// It works at any size and any skew.
class ReduceSideJoin final : public detail::bases::BuiltInStrategy {
 public:
  ReduceSideJoin() : BuiltInStrategy({detail::Caching::never}) {}

 private:
  MRJOIN_INLINE MatchSourcePtr hash_join(detail::Sides<SourcePtr> sides, detail::RunningJoin& state,
                                         detail::EngineRunner& runner) const override;
  MRJOIN_INLINE std::string explain_hash_join(const detail::Sides<Properties>& sides,
                                              const detail::RunningJoin& state,
                                              detail::EngineRunner& runner) const override;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/strategies/reduce_side_join-inl.hpp"
#endif

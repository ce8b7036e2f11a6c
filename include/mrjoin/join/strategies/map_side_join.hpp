#pragma once

#include <string>

#include "mrjoin/config.hpp"
#include "mrjoin/join/strategies/built_in_strategy.hpp"

namespace mrjoin {
// One side becomes a hash table that all workers share, and the other streams past it, keeping its
// order. Nothing is shuffled, so this is the fastest way if the hash table fits half of the budget.
// If it does not, the join fails with a BudgetError.
class MapSideJoin final : public detail::bases::BuiltInStrategy {
 public:
  // By default it caches the side that looks smaller.
  MapSideJoin() : BuiltInStrategy({detail::Caching::always}) {}
  explicit MapSideJoin(JoinSide cached) : BuiltInStrategy({detail::Caching::always, cached}) {}

 private:
  MRJOIN_INLINE MatchSourcePtr hash_join(detail::Sides<SourcePtr> sides, detail::RunningJoin& state,
                                         detail::EngineRunner& runner) const override;
  MRJOIN_INLINE std::string explain_hash_join(const detail::Sides<Properties>& sides,
                                              const detail::RunningJoin& state,
                                              detail::EngineRunner& runner) const override;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/strategies/map_side_join-inl.hpp"
#endif

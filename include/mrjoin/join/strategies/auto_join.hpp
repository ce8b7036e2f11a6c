#pragma once

#include <string>

#include "mrjoin/config.hpp"
#include "mrjoin/join/strategies/built_in_strategy.hpp"

namespace mrjoin {

// The default strategy. It stores the side whose mapper seems to write less, and then chooses by
// that side's measured size, so a wrong guess may cost time but never exceeds the budget.
class AutoJoin final : public detail::bases::BuiltInStrategy {
 public:
  AutoJoin() : BuiltInStrategy({detail::Caching::if_it_fits}) {}

 private:
  MRJOIN_INLINE MatchSourcePtr hash_join(detail::Sides<SourcePtr> sides, detail::RunningJoin& state,
                                         detail::EngineRunner& runner) const override;
  MRJOIN_INLINE std::string explain_hash_join(const detail::Sides<Properties>& sides,
                                              const detail::RunningJoin& state,
                                              detail::EngineRunner& runner) const override;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/strategies/auto_join-inl.hpp"
#endif

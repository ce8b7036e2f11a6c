#pragma once

#include <string>
#include <utility>

#include "mrjoin/join/sides/sides_by_size.hpp"
#include "mrjoin/join/strategies/reduce_side_join.hpp"

namespace mrjoin {

[[gnu::cold]] MRJOIN_INLINE MatchSourcePtr
ReduceSideJoin::hash_join(detail::Sides<SourcePtr> sides, detail::RunningJoin& state,
                          detail::EngineRunner& runner) const {
  state.describe("reduce-side", "as asked");
  return detail::SidesBySize(std::move(sides), runner).shuffle(state, runner);
}

[[gnu::cold]] MRJOIN_INLINE std::string ReduceSideJoin::explain_hash_join(
    const detail::Sides<Properties>& /*sides*/, const detail::RunningJoin& /*state*/,
    detail::EngineRunner& /*runner*/) const {
  return "reduce-side, as asked: both sides are partitioned by key, and each partition is joined";
}

}  // namespace mrjoin

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/join/sides/filtered_side.hpp"
#include "mrjoin/join/strategies/semi_join.hpp"

namespace mrjoin {

namespace detail {

inline std::string semi_join_reason(const RunningJoin& state, JoinSide small_side) {
  const std::string_view big = name_of(other(small_side));
  return can_filter(state, small_side)
             ? message("as asked: the ", big,
                       " side is filtered by the other's keys before the shuffle")
             : message("as asked, but with no filter, since the join keeps unmatched ", big,
                       " rows");
}

}  // namespace detail

[[gnu::cold]] MRJOIN_INLINE MatchSourcePtr SemiJoin::hash_join(detail::Sides<SourcePtr> sides,
                                                               detail::RunningJoin& state,
                                                               detail::EngineRunner& runner) const {
  detail::SidesBySize by_size(std::move(sides), runner);
  detail::filter_big_side(by_size, false, state, runner);
  state.describe("semi-join", detail::semi_join_reason(state, by_size.small_side));
  return std::move(by_size).shuffle(state, runner);
}

[[gnu::cold]] MRJOIN_INLINE std::string SemiJoin::explain_hash_join(
    const detail::Sides<Properties>& sides, const detail::RunningJoin& state,
    detail::EngineRunner& /*runner*/) const {
  return "semi-join, " +
         detail::semi_join_reason(state, detail::smaller_side(sides.left.size, sides.right.size));
}

}  // namespace mrjoin

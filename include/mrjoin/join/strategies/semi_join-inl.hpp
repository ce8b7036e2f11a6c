#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/join/sides/filtered_side.hpp"
#include "mrjoin/join/strategies/semi_join.hpp"

namespace mrjoin {

MRJOIN_INLINE MatchSourcePtr SemiJoin::join(SourcePtr left, SourcePtr right, JoinState& state,
                                            Runner& runner) const {
  detail::SidesBySize sides(std::move(left), std::move(right), runner);
  detail::filter_big_side(sides, false, state, runner);
  state.describe("semi-join", plan(state.kind(), sides.small_side));
  return std::move(sides).shuffle(state, runner);
}

MRJOIN_INLINE std::string SemiJoin::explain(std::uint64_t left_bytes, std::uint64_t right_bytes,
                                            JoinKind kind, Runner& /*runner*/) const {
  return "semi-join, " + plan(kind, detail::smaller_side(left_bytes, right_bytes));
}

MRJOIN_INLINE std::string SemiJoin::plan(JoinKind kind, JoinSide small_side) {
  using namespace detail;
  const std::string_view big = name_of(other(small_side));
  return can_filter(kind, small_side)
             ? message("as asked: the ", big,
                       " side is filtered by the other's keys before the shuffle")
             : message("as asked, but with no filter, since the join keeps unmatched ", big,
                       " rows");
}

}  // namespace mrjoin

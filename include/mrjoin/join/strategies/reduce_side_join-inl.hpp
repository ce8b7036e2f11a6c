#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "mrjoin/join/sides/sides_by_size.hpp"
#include "mrjoin/join/strategies/reduce_side_join.hpp"

namespace mrjoin {

MRJOIN_INLINE MatchSourcePtr ReduceSideJoin::join(SourcePtr left, SourcePtr right, JoinState& state,
                                                  Runner& runner) const {
  state.describe("reduce-side", "as asked");
  return detail::SidesBySize(std::move(left), std::move(right), runner).shuffle(state, runner);
}

MRJOIN_INLINE std::string ReduceSideJoin::explain(std::uint64_t /*left_bytes*/,
                                                  std::uint64_t /*right_bytes*/, JoinKind /*kind*/,
                                                  Runner& /*runner*/) const {
  return "reduce-side, as asked: both sides are partitioned by key, and each partition is joined";
}

}  // namespace mrjoin

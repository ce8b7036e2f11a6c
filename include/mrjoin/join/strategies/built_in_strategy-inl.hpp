#pragma once

#include <optional>
#include <string>
#include <utility>

#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/join/hash/map_side_matches.hpp"
#include "mrjoin/join/running_join.hpp"
#include "mrjoin/join/strategies/built_in_strategy.hpp"

namespace mrjoin::detail {

// Returns the side whose index is probed, if any. Of two that have one, the smaller is streamed.
inline std::optional<JoinSide> side_to_probe(const Sides<Properties>& sides, Caching caching,
                                             const RunningJoin& join, const Runner& runner) {
  if (join.settings().inexact) caching.side = JoinSide::right;
  const JoinSide larger = sides.left.size > sides.right.size ? JoinSide::left : JoinSide::right;
  for (const JoinSide side : {larger, other(larger)}) {
    if (sides[side].has_index && caching.when != Caching::never &&
        caching.side.value_or(side) == side && can_cache(side, join, runner)) {
      return side;
    }
  }
  return std::nullopt;
}

inline std::string why_probed(JoinSide side) {
  return message("the ", name_of(side), " side has an index");
}

namespace bases {

MRJOIN_INLINE MatchSourcePtr BuiltInStrategy::join(SourcePtr left, SourcePtr right,
                                                   JoinState& state, Runner& runner) const {
  const Sides<Properties> known{left->properties(), right->properties()};
  Sides<SourcePtr> sides{std::move(left), std::move(right)};
  RunningJoin& join = running(state);
  const InexactJoin* const inexact = join.settings().inexact.get();
  if (const std::optional<JoinSide> side = side_to_probe(known, caching_, join, runner)) {
    join.describe("map-side", why_probed(*side));
    return static_cast<const IndexedSide&>(*sides[*side])
        .probe_with(std::move(sides[other(*side)]), join, runner);
  }
  EngineRunner& engine = engine_of(runner);
  engine.budget().expect(add_sizes(known.left.size, known.right.size));
  return inexact != nullptr ? inexact->join(std::move(sides), caching_, join, engine)
                            : hash_join(std::move(sides), join, engine);
}

MRJOIN_INLINE std::string BuiltInStrategy::explain(std::uint64_t left_bytes,
                                                   std::uint64_t right_bytes, JoinKind kind,
                                                   Runner& runner) const {
  return explain_for({.size = left_bytes}, {.size = right_bytes}, RunningJoin({.kind = kind}),
                     runner);
}

MRJOIN_INLINE std::string BuiltInStrategy::explain_for(const Properties& left,
                                                       const Properties& right,
                                                       const JoinState& state,
                                                       Runner& runner) const {
  const Sides<Properties> sides{left, right};
  if (const std::optional<JoinSide> side = side_to_probe(sides, caching_, running(state), runner)) {
    return "map-side: " + why_probed(*side);
  }
  if (const auto& inexact = running(state).settings().inexact) {
    return inexact->explain(right.size, caching_, running(state), engine_of(runner));
  }
  return explain_hash_join(sides, running(state), engine_of(runner));
}

}  // namespace bases

}  // namespace mrjoin::detail

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "mrjoin/join/strategy.hpp"

namespace mrjoin::detail {

class RunningJoin;

// Says when a strategy keeps one side in memory for the other to stream past.
struct Caching {
  enum When : std::uint8_t { if_it_fits, always, never };

  When when;
  std::optional<JoinSide> side{};  // if the user has named one
};

namespace bases {

// Runs inexact joins, and probes a side that has an index, as far as its `Caching` allows. It
// leaves all other joins to its subclass.
class BuiltInStrategy : public JoinStrategy {
 public:
  MRJOIN_INLINE MatchSourcePtr join(SourcePtr left, SourcePtr right, JoinState& state,
                                    Runner& runner) const final;
  MRJOIN_INLINE std::string explain(std::uint64_t left_bytes, std::uint64_t right_bytes,
                                    JoinKind kind, Runner& runner) const final;
  bool supports_inexact() const final { return caching_.side != JoinSide::left; }

 protected:
  explicit BuiltInStrategy(Caching caching) : caching_(caching) {}

  Caching caching_;

 private:
  MRJOIN_INLINE std::string explain_for(const Properties& left, const Properties& right,
                                        const JoinState& state, Runner& runner) const final;
  virtual MatchSourcePtr hash_join(Sides<SourcePtr> sides, RunningJoin& state,
                                   EngineRunner& runner) const = 0;
  virtual std::string explain_hash_join(const Sides<Properties>& sides, const RunningJoin& state,
                                        EngineRunner& runner) const = 0;
};

}  // namespace bases

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/strategies/built_in_strategy-inl.hpp"
#endif

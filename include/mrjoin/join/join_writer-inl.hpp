#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "mrjoin/join/join_writer.hpp"

namespace mrjoin {

MRJOIN_INLINE JoinWriter::JoinWriter(JoinState& state, const Task& task, const MatchSink& sink)
    : state_(state),
      task_(task),
      sink_(sink),
      kind_(state.kind()),
      predicate_(state.settings().predicate) {}

MRJOIN_INLINE void JoinWriter::flush() {
  task_.check_stop();
  const std::span<const Match> batch(matches_.data(), std::exchange(next_, matches_.data()));
  if (batch.empty()) return;
  rows_ += batch.size();
  // Without a limit, workers need not share a counter.
  if (state_.settings().max_rows != UINT64_MAX) state_.add_rows_out(std::exchange(rows_, 0));
  sink_(batch);
}

MRJOIN_INLINE void JoinWriter::finish() {
  flush();
  state_.add_rows_out(std::exchange(rows_, 0));
  for (const JoinSide side : detail::both_sides) state_.add_tally(side, tallies_[side]);
}

}  // namespace mrjoin

#pragma once

#include <span>
#include <utility>

#include "mrjoin/join/join_writer.hpp"
#include "mrjoin/join/running_join.hpp"

namespace mrjoin {

MRJOIN_INLINE JoinWriter::JoinWriter(JoinState& state, const Task& task, const MatchSink& sink)
    : state_(detail::running(state)),
      task_(task),
      sink_(sink),
      kind_(state.kind()),
      gives_matched_{gives_alone(kind_, JoinSide::left, true), false},
      gives_unmatched_{gives_alone(kind_, JoinSide::left, false),
                       gives_alone(kind_, JoinSide::right, false)},
      sets_aside_(state_.settings().sets_unmatched_aside),
      predicate_(state_.settings().predicate) {}

MRJOIN_INLINE void JoinWriter::flush() {
  task_.check_stop();
  const std::span<const Match> batch(matches_.data(), std::exchange(next_, matches_.data()));
  if (batch.empty()) return;
  rows_ += batch.size();
  // Without a limit, workers need not share a counter.
  if (state_.settings().max_rows != UINT64_MAX) state_.add_rows_out(std::exchange(rows_, 0));
  sink_(batch);
}

[[gnu::noinline]] MRJOIN_INLINE void JoinWriter::sample(JoinSide side, std::string_view key) {
  using namespace detail;
  const std::string_view bytes = key.substr(0, KeySample::longest);
  if (has_sample(tallies_[side], bytes)) return;
  const std::string text = state_.settings().key_text(side, key);
  const std::string_view shown = front_of(text, KeySample::longest);
  add_sample(tallies_[side],
             {std::string(bytes), message(shown, shown.size() < text.size() ? "..." : ""),
              bytes.size() == key.size()});
}

[[gnu::noinline]] MRJOIN_INLINE void JoinWriter::set_aside(const Record& record) {
  const bool left = JoinSide{record.tag} == JoinSide::left;
  --rows_;  // `flush` counts every match as a row of the result
  add(record.key, record.value, record.value, left, !left, record.null, true);
}

MRJOIN_INLINE void JoinWriter::finish() {
  flush();
  state_.add_rows_out(std::exchange(rows_, 0));
  for (const JoinSide side : detail::both_sides) state_.add_tally(side, tallies_[side]);
}

}  // namespace mrjoin

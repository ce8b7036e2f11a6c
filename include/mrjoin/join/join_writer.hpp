#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/join/join_state.hpp"

namespace mrjoin {

// A row of a join's result, as slices of the records that make it.
struct Match {
  std::string_view key;
  std::string_view left;
  std::string_view right;
  bool has_left = false;
  bool has_right = false;
  bool null = false;
};

using MatchSink = BasicSink<Match>;
using MatchSource = BasicSource<Match>;
using MatchSourcePtr = std::shared_ptr<MatchSource>;

// Turns what a strategy finds into the rows that the kind wants, and keeps the report's counts.
// One task's. A strategy offers each left and right record with equal keys that are not null to
// `pair`, and then gives every record of both sides to `settle`, exactly once.
class JoinWriter {
 public:
  JoinWriter(JoinState& state, const Task& task, const MatchSink& sink);
  JoinWriter(const JoinWriter&) = delete;
  JoinWriter& operator=(const JoinWriter&) = delete;
  ~JoinWriter() = default;

  JoinKind kind() const { return kind_; }

  // Returns whether they are partners, which the join's predicate may deny.
  [[gnu::always_inline]] bool pair(const Record& left, const Record& right) {
    if (!accepts(left, right)) return false;
    if (gives_pairs(kind_)) add_pair(left.key, left.value, right.value);
    return true;
  }

  // The same answer as `pair`, but it gives no row.
  [[gnu::always_inline]] bool accepts(const Record& left, const Record& right) {
    if (!predicate_) [[likely]] {
      return true;
    }
    task_.check_stop();
    return predicate_(left.value, right.value);
  }

  // `matched` says whether it had any partner. The record's tag gives its side.
  [[gnu::always_inline]] void settle(const Record& record, bool matched) {
    const JoinSide side{record.tag};
    detail::SideTally& tally = tallies_[side];
    ++(matched ? tally.matched : tally.unmatched);
    if (!matched) {
      if (record.null) {
        ++tally.null_keys;
      } else if (tally.sample_count < detail::SideTally::most_samples) [[unlikely]] {
        state_.sample(side, record.key, tally);
      }
    }
    if (gives_alone(kind_, side, matched)) {
      const bool left = side == JoinSide::left;
      add(record.key, record.value, record.value, left, !left, record.null);
    }
  }

  // The writer copies no bytes, so call this before those of a record that it was given go away.
  void flush();

  // The rest is for the engine. Most of it lets the join table save work.

  // Call it once, when the task has no more splits.
  void finish();

  bool has_predicate() const { return static_cast<bool>(predicate_); }

  // As `pair`, where the kind gives pairs and there is no predicate.
  [[gnu::always_inline]] void add_pair(std::string_view key, std::string_view left,
                                       std::string_view right) {
    add(key, left, right, true, true, false);
  }

  // Whether `settle` would look at more of a record than its side.
  bool needs_record(JoinSide side, bool matched) const {
    return gives_alone(kind_, side, matched) ||
           (!matched && tallies_[side].sample_count < detail::SideTally::most_samples);
  }

  void count(JoinSide side, std::uint64_t matched, std::uint64_t unmatched,
             std::uint64_t null_keys = 0) {
    tallies_[side].null_keys += null_keys;
    tallies_[side].matched += matched;
    tallies_[side].unmatched += unmatched;
  }

 private:
  [[gnu::always_inline]] void add(std::string_view key, std::string_view left,
                                  std::string_view right, bool has_left, bool has_right,
                                  bool null) {
    Match& match = *next_;
    match.key = key;
    match.left = left;
    match.right = right;
    match.has_left = has_left;
    match.has_right = has_right;
    match.null = null;
    next_ = &match + 1;
    if (next_ == matches_.data() + detail::batch_size) [[unlikely]] {
      flush();
    }
  }

  JoinState& state_;
  const Task& task_;
  const MatchSink& sink_;
  JoinKind kind_;
  decltype(detail::JoinSettings::predicate) predicate_;
  detail::Sides<detail::SideTally> tallies_;
  std::uint64_t rows_ = 0;
  std::array<Match, detail::batch_size> matches_;
  Match* next_ = matches_.data();
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/join_writer-inl.hpp"
#endif

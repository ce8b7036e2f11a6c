#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/engine/join_tally.hpp"
#include "mrjoin/join/join_settings.hpp"
#include "mrjoin/join/join_state.hpp"

namespace mrjoin {

namespace detail {
class MatchWriter;
}

// A row of a join's result, as slices of the records that make it.
struct Match {
  std::string_view key;
  std::string_view left;
  std::string_view right;
  bool has_left = false;
  bool has_right = false;
  bool null = false;
  bool is_set_aside = false;  // it is no part of the result, but goes to `unmatched_to`
};

using MatchSink = BasicSink<Match>;
using MatchSource = BasicSource<Match>;
using MatchSourcePtr = std::shared_ptr<MatchSource>;

// Turns what a strategy finds into the rows that the kind wants, and keeps the report's counts.
// It belongs to one task. A strategy offers each left and right record with equal keys that are not
// null to `pair`, and then gives every record of both sides to `settle`, exactly once.
class JoinWriter {
 public:
  JoinWriter(JoinState& state, const Task& task, const MatchSink& sink);
  JoinWriter(const JoinWriter&) = delete;
  JoinWriter& operator=(const JoinWriter&) = delete;

  JoinKind kind() const { return kind_; }

  // Gives the pair if the kind wants it. Returns whether the records are partners, which the join's
  // predicate may deny.
  [[gnu::always_inline]] bool pair(const Record& left, const Record& right) {
    if (!accepts(left, right)) return false;
    if (gives_pairs(kind_)) add(left.key, left.value, right.value, true, true, false);
    return true;
  }

  // Returns what `pair` would, but gives no row.
  [[gnu::always_inline]] bool accepts(const Record& left, const Record& right) {
    if (!predicate_) [[likely]] {
      return true;
    }
    task_.check_stop();
    return predicate_(left.value, right.value);
  }

  // Counts the record, and gives it as a row by itself if the kind wants that. `matched` says
  // whether it had any partner. The record's tag gives its side.
  [[gnu::always_inline]] void settle(const Record& record, bool matched) {
    const JoinSide side{record.tag};
    detail::SideTally& tally = tallies_[side];
    ++(matched ? tally.matched : tally.unmatched);
    if (!matched) {
      if (record.null) {
        ++tally.null_keys;
      } else if (tally.sample_count < detail::SideTally::most_samples) [[unlikely]] {
        sample(side, record.key);
      }
      if (sets_aside_[side]) set_aside(record);
    }
    if ((matched ? gives_matched_ : gives_unmatched_)[side]) {
      const bool left = side == JoinSide::left;
      add(record.key, record.value, record.value, left, !left, record.null);
    }
  }

  // Sends the pending rows to the sink. The writer copies no bytes, so call this before the bytes
  // of any record that it was given go away.
  void flush();

  // Adds the writer's counts to the report. It must be the last call.
  void finish();

 private:
  friend class detail::MatchWriter;

  // Keeps the key as an example for the report, unless it has been kept already.
  void sample(JoinSide side, std::string_view key);

  void set_aside(const Record& record);

  [[gnu::always_inline]] void add(std::string_view key, std::string_view left,
                                  std::string_view right, bool has_left, bool has_right, bool null,
                                  bool is_set_aside = false) {
    Match& match = *next_;
    match.key = key;
    match.left = left;
    match.right = right;
    match.has_left = has_left;
    match.has_right = has_right;
    match.null = null;
    match.is_set_aside = is_set_aside;
    next_ = &match + 1;
    if (next_ == matches_.data() + detail::batch_size) [[unlikely]] {
      flush();
    }
  }

  detail::RunningJoin& state_;
  const Task& task_;
  const MatchSink& sink_;
  JoinKind kind_;
  // These say which rows of each side are given by themselves, and which go to `unmatched_to`.
  detail::Sides<bool> gives_matched_;
  detail::Sides<bool> gives_unmatched_;
  detail::Sides<bool> sets_aside_;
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

#pragma once

#include <cstdint>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/join/join_writer.hpp"
#include "mrjoin/join/running_join.hpp"

namespace mrjoin::detail {

// A `JoinWriter` with the shortcuts that the built-in strategies take.
class MatchWriter : public JoinWriter {
 public:
  using JoinWriter::JoinWriter;

  bool has_predicate() const { return static_cast<bool>(predicate_); }

  // Does what `pair` does, for a kind that gives pairs, once the predicate has accepted them.
  [[gnu::always_inline]] void add_pair(std::string_view key, std::string_view left,
                                       std::string_view right) {
    MRJOIN_ASSERT(gives_pairs(kind_));
    add(key, left, right, true, true, false);
  }

  // Returns whether `settle` would look at more of a record than its side. If not, `count` can
  // replace it.
  bool needs_record(JoinSide side, bool matched) const {
    if (matched) return gives_matched_[side];
    return gives_unmatched(side) || tallies_[side].sample_count < SideTally::most_samples;
  }

  bool gives_unmatched(JoinSide side) const { return gives_unmatched_[side] || sets_aside_[side]; }

  void count(JoinSide side, std::uint64_t matched, std::uint64_t unmatched,
             std::uint64_t null_keys = 0) {
    tallies_[side].null_keys += null_keys;
    tallies_[side].matched += matched;
    tallies_[side].unmatched += unmatched;
  }

  // Gives `join` a writer for which the records of one side are copies: they pair, but another task
  // settles them. That task misses the partners found here, unless equal keys always pair.
  [[gnu::cold]] void with_copies(JoinSide side, bool always_pair,
                                 FunctionRef<void(MatchWriter&)> join) {
    MatchWriter out(state_, task_, sink_);
    out.gives_matched_[side] = out.gives_unmatched_[side] = out.sets_aside_[side] = false;
    join(out);
    out.tallies_[side] = {};
    out.tallies_[side].matches_known = always_pair;
    out.finish();
  }
};

}  // namespace mrjoin::detail

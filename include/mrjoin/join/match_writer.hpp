#pragma once

#include <cstdint>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/join/join_writer.hpp"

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
    if (matched) return gives_alone(kind_, side, true);
    return gives_unmatched(side) || tallies_[side].sample_count < SideTally::most_samples;
  }

  bool gives_unmatched(JoinSide side) const {
    return gives_alone(kind_, side, false) || sets_aside_[side];
  }

  void count(JoinSide side, std::uint64_t matched, std::uint64_t unmatched,
             std::uint64_t null_keys = 0) {
    tallies_[side].null_keys += null_keys;
    tallies_[side].matched += matched;
    tallies_[side].unmatched += unmatched;
  }
};

}  // namespace mrjoin::detail

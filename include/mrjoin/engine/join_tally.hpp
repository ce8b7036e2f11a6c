// What tasks count of a join beside their counters. A runner whose tasks share no memory sums it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

// An unmatched key, for the report. Of a long one only the start is kept.
struct KeySample {
  static constexpr std::size_t longest = 1000;

  std::string bytes;  // encoded
  std::string text;
  bool is_whole = true;
};

struct SideTally {
  static constexpr std::size_t most_samples = 3;

  std::uint64_t matched = 0;
  std::uint64_t unmatched = 0;
  std::uint64_t null_keys = 0;
  std::uint64_t filtered = 0;  // those of the unmatched that were kept out of the shuffle
  std::uint64_t bad_rows = 0;
  std::uint64_t blank_rows = 0;
  std::uint64_t header_rows = 0;
  bool has_doubtful_keys = false;
  std::size_t sample_count = 0;
  std::array<KeySample, most_samples> samples;  // the least that were met, in order
};

struct JoinTally {
  std::uint64_t rows_out = 0;
  SideTally left;
  SideTally right;
};

class TallyKeeper : public Interface {
 public:
  // This process's.
  virtual JoinTally tally() const = 0;
  // Another's.
  virtual void add(const JoinTally& tally) = 0;
};

}  // namespace mrjoin::detail

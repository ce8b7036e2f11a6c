// The statistics that tasks gather for a join's report. A runner whose tasks share no memory sums
// them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

// An unmatched key, for the report. Only the start of a long key is kept.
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
  std::uint64_t filtered = 0;  // the unmatched rows that were kept out of the shuffle
  std::uint64_t bad_rows = 0;
  std::uint64_t blank_rows = 0;
  std::uint64_t header_rows = 0;
  bool has_doubtful_keys = false;
  bool matches_known = true;  // false if a row that counts as unmatched may have had a partner
  std::size_t sample_count = 0;
  std::array<KeySample, most_samples> samples;  // the smallest keys seen, in order
};

struct JoinTally {
  std::uint64_t rows_out = 0;
  SideTally left;
  SideTally right;
};

// Holds one join's tally, which a runner can exchange with other processes.
class TallyKeeper : public Interface {
 public:
  // Returns the tally of this process.
  virtual JoinTally tally() const = 0;
  // Adds the tally of another process.
  virtual void add(const JoinTally& tally) = 0;
};

}  // namespace mrjoin::detail

// The reports that a run returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/run/task.hpp"

namespace mrjoin {

// What became of one side's rows. A row is a record that its mapper wrote.
struct SideReport {
  std::uint64_t rows = 0;       // matched + unmatched
  std::uint64_t matched = 0;    // rows that found at least one partner
  std::uint64_t unmatched = 0;  // null keys included
  std::uint64_t null_keys = 0;
  std::uint64_t bad_rows = 0;    // skipped, or padded; only padded ones are among `rows`
  std::uint64_t blank_rows = 0;  // lines that held nothing
  // Up to three unmatched non-null keys. One over 1,000 bytes is cut there, and ends in "...".
  std::vector<std::string> unmatched_samples{};
  // This is false for the cached side of a map-side join whose tasks share no memory, where it
  // would take another pass to find `matched`, `unmatched` and `null_keys`. They are then 0, and
  // null in the JSON.
  bool matches_known = true;
  std::uint64_t header_rows = 0;  // repeats of the header, and rules of dashes below it
};

// What one way of comparing keys would gain, from `TableJoin::diagnose`.
struct KeyDiagnosis {
  std::string options{};        // as the command spells them
  std::uint64_t left_rows = 0;  // unmatched rows that would find a partner
  std::uint64_t right_rows = 0;
  std::vector<std::string> examples{};  // pairs of a left and a right key that would match
  std::size_t step = 0;                 // which join, from 1, if there are several
};

// A join that fed the last step of a run. Its members are those of `JoinReport`.
struct UpstreamJoin {
  std::string description{};
  std::string strategy{};
  std::string reason{};
  std::uint64_t rows_out = 0;
  SideReport left{};
  SideReport right{};
};

// One pass: a reading of an input or of stored records, and the steps that they stream through.
struct PassReport {
  // The input, if any, and then the steps as `explain` names them.
  std::vector<std::string> steps{};
  std::uint64_t rows = 0;  // the rows that it stored, or wrote to the output
  double seconds = 0;
  std::uint64_t peak_memory = 0;  // the most bytes that hash tables and stored records held at once
  std::uint64_t spilled_bytes = 0;
};

namespace detail {
// Returns a text such as "a.csv -> step 1: left join of a.csv and b.csv".
std::string name_of(const PassReport& pass);
}  // namespace detail

// An output besides the run's own: of `tee`, `divert`, `unmatched_to` or `Options::rejects`.
struct OutputReport {
  std::string name{};
  std::uint64_t rows = 0;
};

// How much `summary` says.
enum class ReportDetail : std::uint8_t { brief, passes };

// What a run counted, in the engine and in user code, and its warnings.
struct Counters {
  detail::Counts values{};
  std::vector<std::string> warnings{};
  // For a job, the joins that fed it, in the order of their steps.
  std::vector<UpstreamJoin> upstream{};
  std::vector<PassReport> passes{};
  std::vector<OutputReport> outputs{};
  std::uint64_t rows_written = 0;  // to the run's own output

  // Returns the counter with that name, or 0 if nothing was counted under it.
  std::int64_t operator[](std::string_view name) const;

  // These work as `JoinReport::summary` and `JoinReport::json` do.
  std::string summary(ReportDetail wanted = ReportDetail::brief) const;
  std::string json() const;
};

struct JoinReport {
  std::string strategy{};  // "map-side", "reduce-side", "semi-join", or a user's strategy
  std::string reason{};
  std::uint64_t rows_out = 0;
  std::uint64_t shuffled_records = 0;  // this and the next count the whole run
  std::uint64_t spilled_bytes = 0;
  SideReport left{};
  SideReport right{};
  std::vector<KeyDiagnosis> diagnosis{};
  Counters counters{};
  std::string description{};  // as `explain` has it: "step 1: left join of a.csv and b.csv"
  // The joins that fed this one, in the order of their steps.
  std::vector<UpstreamJoin> upstream{};

  // Returns a few lines for a person to read.
  std::string summary(ReportDetail wanted = ReportDetail::brief) const;
  // Returns valid JSON whatever bytes the keys hold: a byte that is not UTF-8 is spelled \xNN.
  std::string json() const;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/report/report-inl.hpp"
#endif

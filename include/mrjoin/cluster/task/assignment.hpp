// Which pass a task has to do, and on what.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <optional>
#include <string>

#include "mrjoin/cluster/bridged_files.hpp"
#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/io/text/top_lines.hpp"

namespace mrjoin::detail {

// An assignment points into the briefing, which must outlive it.
struct Assignment {
  // `number` is that of a split or a reducer.
  Assignment(const Briefing& briefing, bool is_map, std::size_t number)
      : pass(briefing.job.last_pass), part(number) {
    if (!is_map) return;
    split = &briefing.job.splits.at(number);
    const Feed& feed = briefing.job.feeds[split->feed];
    file = briefing.file_of(*split);
    input = feed.input;
    pass = feed.pass;
    part = number - feed.first_split;
  }

  bool reads_pages() const { return split != nullptr && !input; }

  std::size_t pass;
  std::size_t part;  // in the order of the input
  // These are set only for a map task, and even that may have no file.
  const Split* split = nullptr;
  const ClusterFile* file = nullptr;
  std::optional<std::size_t> input;
};

[[noreturn]] inline void throw_diverged() {
  throw UsageError(
      "a task built another pipeline than the driver did: it may depend only on the program's "
      "arguments");
}

// Returns whether a line near the start of the split has an odd number of quotes. It ignores the
// first and the last line, which may not be whole.
inline bool begins_with_odd_quotes(BridgedFiles& files, const Assignment& assignment) {
  Window top;
  top.open(files.read({*assignment.file}, assignment.split->start));
  top.fill(std::clamp<std::size_t>(assignment.split->end - assignment.split->start, 64 * kib, mib));
  bool inside = false;
  for (const char byte : top.view().substr(std::min(top.view().find('\n'), top.size()))) {
    if (byte == '\n' && inside) return true;
    inside ^= byte == '"';
  }
  return false;
}

// Describes the exception that is being handled. Text is cut at any line feed. A cut inside quotes
// always fails the task before it, whose last quote is then never closed, so no such cut goes
// unnoticed. But the task after it may fail first.
inline Failure describe_failure(const std::exception& error, BridgedFiles& files,
                                const Assignment& assignment) {
  Failure failure{Failure::current_kind(), error.what()};
  if (assignment.file == nullptr || !assignment.file->layout) return failure;
  const Split& split = *assignment.split;
  failure.may_be_cut = (split.end < assignment.file->size &&
                        failure.text.find(unclosed_quote) != std::string::npos) ||
                       (split.start > 0 && assignment.file->cut.header.empty() &&
                        begins_with_odd_quotes(files, assignment));
  if (failure.kind == Failure::input && split.start > 0) {
    failure.text += message(" (lines count from the split at byte ", split.start, "; with ",
                            whole_files_flag, " they count from the top)");
  }
  return failure;
}

}  // namespace mrjoin::detail

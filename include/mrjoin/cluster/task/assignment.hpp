// Which pass a task has to do, and on what.
#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/task/task_port.hpp"
#include "mrjoin/io/text/top_lines.hpp"

namespace mrjoin::detail {

struct Assignment {
  std::size_t pass = 0;
  bool reads_pages = false;
  // Of a map task that reads an input.
  std::optional<std::size_t> input{};
  // Of any map task, among the files of its feed.
  std::size_t file = 0;
  // In the order of the input.
  std::size_t part = 0;
};

// Nothing for a file that only happened to match a glob.
inline std::optional<Assignment> find_assignment(const TaskPort& port) {
  const Briefing& briefing = port.briefing();
  if (!port.is_map()) return Assignment{.pass = briefing.job.last_pass, .part = TaskPort::number()};
  const std::string name = path_of_uri(TaskPort::file());
  std::optional<Assignment> best;
  std::size_t longest = 0;
  for (const Feed& feed : briefing.job.feeds) {
    if (!feed.input) {
      for (std::size_t file = 0; file < feed.stored.size(); ++file) {
        if (name.ends_with(feed.stored_in + feed.stored[file].name)) {
          return Assignment{.pass = feed.pass, .reads_pages = true, .file = file};
        }
      }
      continue;
    }
    const std::vector<ClusterFile>& files = briefing.inputs[*feed.input].files;
    std::size_t parts = 0;
    for (std::size_t file = 0; file < files.size(); ++file) {
      if (const std::string listed = path_of_uri(files[file].name);
          name.ends_with(listed) && listed.size() > longest) {
        longest = listed.size();
        best = {feed.pass, false, feed.input, file,
                parts + TaskPort::start() / briefing.job.split_size};
      }
      parts += (files[file].size + briefing.job.split_size - 1) / briefing.job.split_size;
    }
  }
  return best;
}

// Whether some line has an odd number of quotes.
inline bool has_quoted_line_break(const Spool& text) {
  const ByteStreamPtr stream = text.read();
  std::string block(64 * kib, '\0');
  bool inside = false;
  while (const std::size_t count = stream->read(block)) {
    for (const char byte : std::string_view(block.data(), count)) {
      if (byte == '\n' && inside) return true;
      inside ^= byte == '"';
    }
  }
  return false;
}

// An engine cuts text at any line feed. A cut inside quotes always fails the task before it, whose
// last quote is then never closed, so no such cut goes unnoticed.
inline Failure describe_failure(const std::exception& error, TaskPort& port,
                                const std::optional<Assignment>& assignment) {
  Failure failure{Failure::kind_of(error), error.what()};
  if (!assignment || !assignment->input) return failure;
  const ClusterFile& file = port.briefing().inputs[*assignment->input].files[assignment->file];
  failure.may_be_cut = file.size > port.briefing().job.split_size &&
                       (failure.text.find(unclosed_quote) != std::string::npos ||
                        has_quoted_line_break(port.split()));
  if (failure.kind == Failure::input && TaskPort::start() > 0) {
    failure.text += message(" (lines count from the split at byte ", TaskPort::start(), "; with ",
                            whole_files_flag, " they count from the top)");
  }
  return failure;
}

}  // namespace mrjoin::detail

// Whether the notes of a job account for all its work. An engine may call a job a success though it
// passed over a file or a failed task, and that would otherwise just give fewer rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"

namespace mrjoin::detail {

// Splits are not counted, since engines cut files differently and may start no task for a split in
// which no line starts. Their bytes are: a split has the lines that start after its offset, up to
// the next one's. An engine adds the last line feed if it is missing, so there may be one too many.
inline bool splits_cover(const ClusterFile& file, const std::vector<SplitTaken>& sorted) {
  std::uint64_t reached = file.mark_size;
  for (const SplitTaken& split : sorted) {
    if (split.start > 0 && split.bytes > 0 && reached <= split.start) return false;
    reached += split.bytes;
  }
  return reached >= file.size;
}

// A file that is never cut may have been unpacked by the engine, so its size says nothing.
inline std::optional<std::string> find_gap_in_file(const ClusterFile& file, bool may_be_cut,
                                                   std::vector<SplitTaken> splits) {
  std::sort(splits.begin(), splits.end(),
            [](const SplitTaken& a, const SplitTaken& b) { return a.start < b.start; });
  const auto is_same = [](const SplitTaken& a, const SplitTaken& b) { return a.start == b.start; };
  if (std::adjacent_find(splits.begin(), splits.end(), is_same) != splits.end()) {
    return "the engine gave it to two tasks; give it a plainer name, or an absolute one";
  }
  if (splits.empty()) {
    return "no task finished reading it; if none failed, give it a plainer name, or an absolute "
           "one";
  }
  if (splits[0].start > 0 || (may_be_cut && !splits_cover(file, splits))) {
    return "a part of it was read by no task that finished";
  }
  return std::nullopt;
}

inline std::optional<Failure> find_gap_in_splits(const Briefing& briefing,
                                                 const std::vector<Note>& notes) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<SplitTaken>>
      splits;  // by pass and file
  for (const Note& note : notes) {
    if (note.split) splits[{note.pass, note.split->file}].push_back(*note.split);
  }
  for (const Feed& feed : briefing.job.feeds) {
    const std::vector<ClusterFile>& files =
        feed.input ? briefing.inputs[*feed.input].files : feed.stored;
    for (std::size_t number = 0; number < files.size(); ++number) {
      const ClusterFile& file = files[number];
      const bool may_be_cut = !feed.input || file.layout.has_value();
      if (const auto gap = find_gap_in_file(file, may_be_cut, splits[{feed.pass, number}])) {
        return Failure{feed.input ? Failure::input : Failure::general,
                       message(printable(feed.stored_in + file.name), ": ", *gap)};
      }
    }
  }
  return std::nullopt;
}

inline std::optional<Failure> find_gap(const Briefing& briefing, const std::vector<Note>& notes) {
  std::vector<std::size_t> results(briefing.job.reducers);
  std::size_t map_tasks = 0;
  for (const Note& note : notes) {
    ++(note.share ? results.at(note.share->reducer) : map_tasks);
  }
  // Reducers come first, since the notes of the map tasks travel through one of them.
  for (std::size_t reducer = 0; reducer < results.size(); ++reducer) {
    if (results[reducer] == 1) continue;
    return Failure{.text = message("the engine gave ", counted(results[reducer], "result"),
                                   " for reducer ", reducer)};
  }
  for (const Note& note : notes) {
    if (!note.share || note.share->map_tasks == map_tasks) continue;
    return Failure{.text =
                       message("reducer ", note.share->reducer, " got the output of ",
                               counted(note.share->map_tasks, "map task"), ", not of ", map_tasks)};
  }
  return find_gap_in_splits(briefing, notes);
}

}  // namespace mrjoin::detail

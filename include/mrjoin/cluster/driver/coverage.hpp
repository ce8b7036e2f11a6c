// Checks that the notes of a job account for all its work. An engine may call a job a success
// though it passed over a failed task, and that would otherwise just give fewer rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"

namespace mrjoin::detail {

inline std::optional<Failure> find_gap(const Briefing& briefing, const std::vector<Note>& notes) {
  const JobPlan& job = briefing.job;
  std::vector<std::size_t> of_reducer(job.reducers);
  std::vector<std::size_t> of_split(job.splits.size());
  for (const Note& note : notes) ++(note.is_map ? of_split : of_reducer).at(note.task);
  // Reducers come first, since the notes of the map tasks travel through one of them.
  for (std::size_t reducer = 0; reducer < job.reducers; ++reducer) {
    if (of_reducer[reducer] == 1) continue;
    return Failure{.text = message("the engine gave ", counted(of_reducer[reducer], "result"),
                                   " for reducer ", reducer)};
  }
  for (std::size_t number = 0; number < job.splits.size(); ++number) {
    if (of_split[number] == 1) continue;
    const Split& split = job.splits[number];
    return Failure{.text = message(printable(briefing.name_of(split)), ": the engine gave ",
                                   counted(of_split[number], "result"), " for the split at byte ",
                                   split.start)};
  }
  for (const Note& note : notes) {
    if (note.is_map || note.map_tasks_heard == job.splits.size()) continue;
    return Failure{.text = message("reducer ", note.task, " got the output of ",
                                   counted(note.map_tasks_heard, "map task"), ", not of ",
                                   job.splits.size())};
  }
  std::optional<std::uint64_t> digests;
  for (const Note& note : notes) {
    if (note.is_map) continue;
    if (!digests) digests = note.map_digests;
    if (digests == note.map_digests) continue;
    return Failure{.text =
                       "a map task was run again and wrote other records, so the reducers have "
                       "a mix of two attempts: a mapper must write the same for the same input"};
  }
  return std::nullopt;
}

}  // namespace mrjoin::detail

// Gathers the passes that the map tasks of one job will do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"

namespace mrjoin::detail {

// The pages that a job made of a pass.
struct StoredPass {
  std::string folder;
  std::vector<Note> notes;

  // Calls `visit` with each file, and the ends of its splits.
  template <class Visit>
  void for_each_file(Visit visit) const {
    for (const Note& note : notes) {
      if (note.split_ends.empty()) continue;
      visit(ClusterFile{message(folder, "/", note.part), note.split_ends.back()}, note.split_ends);
    }
  }
};

struct JobDraft {
  struct Input {
    std::size_t pass;
    std::size_t number;
  };
  struct Stored {
    std::size_t pass;
    const StoredPass* pages;  // owned by the driver
  };

  std::size_t last_pass = 0;
  std::size_t reducers = 0;
  std::vector<Input> inputs{};
  std::vector<Stored> stored{};
  std::set<std::string> tables{};  // names in the shipment

  JobPlan plan(const Briefing& briefing, bool whole_files) const {
    JobPlan job{.last_pass = last_pass, .reducers = reducers};
    for (const Input& input : inputs) {
      job.feeds.push_back({input.pass, input.number, {}, job.splits.size()});
      const std::vector<ClusterFile>& files = briefing.inputs[input.number].files;
      for (std::size_t file = 0; file < files.size(); ++file) {
        const bool is_whole = files[file].cut.marker.empty() || (whole_files && files[file].layout);
        add_splits(job, file,
                   even_ends(files[file].size, is_whole ? files[file].size : briefing.split_size));
      }
    }
    for (const Stored& each : stored) {
      job.feeds.push_back({each.pass, {}, {}, job.splits.size()});
      each.pages->for_each_file([&](ClusterFile file, const std::vector<std::uint64_t>& ends) {
        add_splits(job, job.feeds.back().stored.size(), ends);
        job.feeds.back().stored.push_back(std::move(file));
      });
    }
    return job;
  }

 private:
  // As in Hadoop, the last split may be a tenth larger, which saves a task for a few bytes.
  static std::vector<std::uint64_t> even_ends(std::uint64_t size, std::uint64_t step) {
    std::vector<std::uint64_t> ends;
    for (std::uint64_t end = step; end + step / 10 < size; end += step) ends.push_back(end);
    ends.push_back(size);
    return ends;
  }

  static void add_splits(JobPlan& job, std::size_t file, const std::vector<std::uint64_t>& ends) {
    std::uint64_t start = 0;
    for (const std::uint64_t end : ends) {
      job.splits.push_back({job.feeds.size() - 1, file, std::exchange(start, end), end});
    }
  }
};

// Returns keys that divide the records into `ranges` ranges of about equal size.
inline std::vector<std::string> choose_splitters(const std::vector<Note>& notes,
                                                 std::size_t ranges) {
  std::vector<std::pair<std::string, double>> samples;  // keys and their weights in bytes
  double total = 0;
  for (const Note& note : notes) {
    total += static_cast<double>(note.bytes);
    for (const std::string& key : note.samples) {
      samples.emplace_back(
          key, static_cast<double>(note.bytes) / static_cast<double>(note.samples.size()));
    }
  }
  std::sort(samples.begin(), samples.end());
  std::vector<std::string> splitters;
  double below = 0;
  for (const auto& [key, bytes] : samples) {
    if (splitters.size() + 1 < ranges &&
        below * static_cast<double>(ranges) >= total * static_cast<double>(splitters.size() + 1)) {
      splitters.push_back(key);
    }
    below += bytes;
  }
  return splitters;
}

}  // namespace mrjoin::detail

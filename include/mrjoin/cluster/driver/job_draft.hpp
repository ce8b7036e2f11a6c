// Gathers the passes that the map tasks of one job will do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/cluster/engines/engine.hpp"
#include "mrjoin/cluster/paths.hpp"

namespace mrjoin::detail {

// The pages that a job made of a pass.
struct StoredPass {
  std::string folder;
  std::vector<Note> notes;

  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const Note& note : notes) {
      if (!note.part.empty()) names.push_back(message(folder, "/", note.part));
    }
    return names;
  }
};

class JobDraft {
 public:
  JobDraft(std::size_t last_pass, std::uint64_t split_size)
      : plan{.last_pass = last_pass, .split_size = split_size} {}

  // Returns false if it needs another job. One has a single split size, and its tasks know their
  // pass only by the name of their file.
  bool add_input(std::size_t pass, std::size_t number, const ClusterInput& input) {
    const auto is_large = [&](const ClusterFile& file) { return file.size > plan.split_size; };
    const auto must_stay_whole = [&](const ClusterFile& file) {
      return is_large(file) && !file.layout;
    };
    const bool whole = std::any_of(input.files.begin(), input.files.end(), must_stay_whole);
    const bool cut = !whole && std::any_of(input.files.begin(), input.files.end(), is_large);
    if ((whole && cuts_files_) || (cut && whole_files) || !names_.add(input.files)) return false;
    whole_files |= whole;
    cuts_files_ |= cut;
    plan.feeds.push_back({.pass = pass, .input = number});
    job.globs.push_back(input.glob);
    for (const ClusterFile& file : input.files) {
      job.files.push_back(file.name);
      largest_file = std::max(largest_file, file.size);
    }
    return true;
  }

  void add_stored(std::size_t pass, const StoredPass& stored) {
    plan.feeds.push_back(
        {.pass = pass,
         .stored_in = stored.folder.substr(stored.folder.rfind(hidden_prefix)) + "/"});
    for (const Note& note : stored.notes) {
      if (!note.part.empty()) plan.feeds.back().stored.push_back({note.part, note.part_size});
    }
    job.globs.push_back(literal(stored.folder) + "/part-[mr]-*");
    job.files = job.files + stored.files();
  }

  JobPlan plan;
  EngineJob job;
  bool whole_files = false;
  std::uint64_t largest_file = 0;

 private:
  DistinctFiles names_;
  bool cuts_files_ = false;
};

// Keys that divide the records into so many ranges of about equal size.
inline std::vector<std::string> choose_splitters(const std::vector<Note>& notes,
                                                 std::size_t ranges) {
  std::vector<std::pair<std::string, double>> samples;  // and the bytes that each stands for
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

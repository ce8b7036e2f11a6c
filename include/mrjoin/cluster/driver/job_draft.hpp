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
  // Returns them as an input, in the order of the tasks that wrote them.
  ClusterInput as_input() const {
    ClusterInput input{.path = folder};
    for (const Note& note : notes) {
      if (note.pages.empty()) continue;
      for (std::uint64_t start = 0; const std::uint64_t end : note.split_ends) {
        input.splits.push_back({0, input.files.size(), std::exchange(start, end), end});
      }
      input.files.push_back({message(folder, "/", note.pages), note.split_ends.back()});
      input.size_hint += note.split_ends.back();
    }
    return input;
  }

  std::string folder;
  std::vector<Note> notes;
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
  std::vector<HotKey> hot_keys{};

  // `step` is the size of the pieces of a file that can be cut.
  JobPlan plan(const Briefing& briefing, std::uint64_t step, bool whole_files) const {
    JobPlan job{.last_pass = last_pass, .reducers = reducers, .hot_keys = hot_keys};
    for (const Input& input : inputs) {
      const ClusterInput& known = briefing.inputs[input.number];
      add_feed(job, {input.pass, input.number},
               known.splits.empty() ? cut(known.files, step, whole_files) : known.splits);
    }
    for (const Stored& each : stored) {
      ClusterInput pages = each.pages->as_input();
      add_feed(job, {each.pass, {}, std::move(pages.files)}, pages.splits);
    }
    return job;
  }

 private:
  // As in Hadoop, a file's last split may be a tenth larger, which saves a task for a few bytes.
  static std::vector<Split> cut(const std::vector<ClusterFile>& files, std::uint64_t step,
                                bool whole_files) {
    std::vector<Split> splits;
    for (std::size_t number = 0; number < files.size(); ++number) {
      const ClusterFile& file = files[number];
      const bool is_whole = file.cut.marker.empty() || (whole_files && file.layout);
      std::uint64_t start = 0;
      for (; !is_whole && start + step + step / 10 < file.size; start += step) {
        splits.push_back({0, number, start, start + step});
      }
      splits.push_back({0, number, start, file.size});
    }
    return splits;
  }

  static void add_feed(JobPlan& job, Feed feed, const std::vector<Split>& splits) {
    const bool continues_pass = !job.feeds.empty() && job.feeds.back().pass == feed.pass;
    feed.first_split = continues_pass ? job.feeds.back().first_split : job.splits.size();
    for (const Split& split : splits) job.splits.emplace_back(split).feed = job.feeds.size();
    job.feeds.push_back(std::move(feed));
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

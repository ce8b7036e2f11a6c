// Divides sorted runs into partitions or ranges of keys, and finds where each starts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/sort/sorted_run.hpp"

namespace mrjoin::detail {

struct IndexedRun {
  SortedRunPtr run;
  std::vector<std::uint64_t> starts{};  // the offset of each partition, and then the end
};

// Returns how many ranges of keys to use. Several for each worker even out the load, and keep the
// output that waits for its turn small.
inline std::size_t ranges_for(std::uint64_t bytes, const Resources& resources) {
  if (resources.workers == 1) return 1;
  const std::size_t each =
      std::clamp<std::size_t>(bytes / (resources.write_memory / 2 * resources.workers), 4, 16);
  return std::min<std::size_t>(bytes / (4 * resources.split) + 1,
                               std::max<std::size_t>(32, each * resources.workers));
}

// Returns the first key of each range but the first. It returns fewer if keys repeat or marks are
// few.
template <OnDemand...>
std::vector<std::string> choose_splitters(const std::vector<SortedRunPtr>& runs,
                                          std::size_t ranges) {
  std::vector<std::pair<std::string_view, std::uint64_t>> samples;  // keys and their weights
  std::uint64_t total = 0;
  for (const SortedRunPtr& run : runs) {
    total += run->size;
    for (std::size_t i = 0; i < run->marks.size(); ++i) {
      const std::uint64_t end = i + 1 < run->marks.size() ? run->marks[i + 1].offset : run->size;
      samples.emplace_back(run->marks[i].key, end - run->marks[i].offset);
    }
  }
  std::sort(samples.begin(), samples.end());
  std::vector<std::string> splitters;
  std::uint64_t below = 0;
  for (const auto& [key, bytes] : samples) {
    const bool is_new = splitters.empty() || key != splitters.back();
    if (is_new && below * ranges >= total * (splitters.size() + 1)) splitters.emplace_back(key);
    below += bytes;
  }
  return splitters;
}

// Finds offsets in a sorted run. It reads the records at most once, and skips ahead where the marks
// allow.
template <OnDemand...>
class SortedRunSeeker {
 public:
  SortedRunSeeker(const SortedRun& run, const Task& task) : run_(run), task_(task) {}

  // Returns the offset of the first record that does not sort before the arguments, which must
  // ascend from call to call. A truncated mark compares as its whole key would, because no splitter
  // is longer.
  std::uint64_t seek(std::uint32_t partition, std::string_view key) {
    const auto is_before = [&](std::uint32_t own_partition, std::string_view own_key) {
      return own_partition != partition ? own_partition < partition : own_key < key;
    };
    task_.check_stop();
    for (; mark_ < run_.marks.size(); ++mark_) {
      const SortedRun::Mark& mark = run_.marks[mark_];
      if (!is_before(mark.partition, mark.key)) break;
      // A short leap would read again what is in the buffer.
      if (mark.offset <= offset_ + (reader_ ? buffer_size : 0)) continue;
      offset_ = mark.offset;
      reader_.reset();
    }
    if (!reader_) has_record_ = reader_.emplace(run_, offset_, run_.size, buffer_size).next();
    while (has_record_ && is_before(reader_->partition(), reader_->record().key)) {
      offset_ = reader_->position();
      has_record_ = reader_->next();
    }
    return offset_;
  }

 private:
  static constexpr std::size_t buffer_size = 8 * kib;

  const SortedRun& run_;
  const Task& task_;
  std::size_t mark_ = 0;
  std::uint64_t offset_ = 0;  // of the reader's record
  std::optional<SortedRunReader> reader_;
  bool has_record_ = false;
};

// Returns the offset of each partition, and then the end. A sorted run with labels is divided by
// those, and any other by the splitters. Ranges past the last splitter are empty.
template <OnDemand...>
std::vector<std::uint64_t> find_starts(const SortedRun& run, std::size_t partitions,
                                       const std::vector<std::string>& splitters,
                                       const Task& task) {
  std::vector<std::uint64_t> starts(partitions + 1, run.size);
  starts[0] = 0;
  SortedRunSeeker<> seeker(run, task);
  for (std::uint32_t next = 1; next < partitions; ++next) {
    if (run.label_size > 0) {
      starts[next] = seeker.seek(next, {});
    } else if (next <= splitters.size()) {
      starts[next] = seeker.seek(0, splitters[next - 1]);
    }
  }
  return starts;
}

}  // namespace mrjoin::detail

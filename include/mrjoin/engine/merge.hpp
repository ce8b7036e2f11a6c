// Merges sorted runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mrjoin/engine/run.hpp"
#include "mrjoin/engine/sort_buffer.hpp"

namespace mrjoin::detail {

// How many runs can be read side by side in `memory`.
inline std::size_t fan_in(std::size_t memory, std::size_t largest_record) {
  return std::clamp<std::size_t>(memory / std::max(4 * kib, largest_record), 2, 512);
}

inline std::size_t merge_buffer_size(std::size_t memory, std::size_t runs) {
  return std::min(memory / std::max<std::size_t>(runs, 1), 64 * kib);
}

template <OnDemand...>
class Merge {
 public:
  Merge(std::vector<RunReader> readers, bool by_value)
      : readers_(std::move(readers)), by_value_(by_value) {
    for (RunReader& reader : readers_) {
      if (reader.next()) heap_.push_back(candidate_of(reader));
    }
    // Sorted is one of the orders that make a heap.
    std::sort(heap_.begin(), heap_.end(), [&](Candidate a, Candidate b) { return before(a, b); });
  }
  Merge(const Merge&) = delete;
  Merge& operator=(const Merge&) = delete;
  ~Merge() = default;

  explicit operator bool() const { return !heap_.empty(); }
  // Valid until `next`.
  const Record& operator*() const { return heap_[0].reader->record(); }
  std::uint32_t partition() const { return heap_[0].partition; }

  void next() {
    Candidate least = heap_[0];
    if (least.reader->next()) {
      least = candidate_of(*least.reader);
    } else {
      least = heap_.back();
      heap_.pop_back();
      if (heap_.empty()) return;
    }
    std::size_t at = 0;
    for (std::size_t child = 1; child < heap_.size(); at = child, child = 2 * at + 1) {
      if (child + 1 < heap_.size() && before(heap_[child + 1], heap_[child])) ++child;
      if (!before(heap_[child], least)) break;
      heap_[at] = heap_[child];
    }
    heap_[at] = least;
  }

 private:
  struct Candidate {
    std::uint64_t prefix;
    std::uint32_t partition;
    RunReader* reader;
  };

  static Candidate candidate_of(RunReader& reader) {
    return {key_prefix(reader.record().key), reader.partition(), &reader};
  }

  bool before(const Candidate& a, const Candidate& b) const {
    if (a.partition != b.partition) return a.partition < b.partition;
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    return sorts_before(a.reader->record(), b.reader->record(), by_value_);
  }

  std::vector<RunReader> readers_;
  std::vector<Candidate> heap_;
  bool by_value_;
};

// Makes one run of several, which it reads in `memory`.
template <OnDemand...>
RunPtr merge_runs(Task& task, std::span<const RunPtr> runs, bool by_value, std::size_t memory,
                  const std::shared_ptr<SpillFile>& file) {
  std::uint64_t size = 0;
  std::vector<RunReader> readers;
  readers.reserve(runs.size());
  for (const RunPtr& run : runs) {
    size += run->size;
    readers.emplace_back(*run, 0, run->size, merge_buffer_size(memory, runs.size()));
  }
  RunWriter<> writer(task, size, runs[0]->label_size > 0, file);
  for (Merge<> records(std::move(readers), by_value); records; records.next()) {
    writer.add(records.partition(), *records);
  }
  task.count("merged_runs", runs.size());
  return writer.finish();
}

}  // namespace mrjoin::detail

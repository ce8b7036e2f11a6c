// Reads some of a side before a strategy decides, and gives those records later, in their order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/engine/record_log.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

class ReadAhead final : public SourceFilter {
 public:
  // Returns how many rows of output a record may give.
  using Cost = FunctionRef<std::size_t(const Record&)>;

  // With `is_whole` it reads the whole side, and then has a split for each page. Otherwise it reads
  // the first few splits of a source that supports sampling, and guesses its size from those.
  [[gnu::cold]] ReadAhead(EngineRunner& runner, SourcePtr side, bool is_whole, Cost cost)
      : SourceFilter(std::move(side)),
        is_whole_(is_whole),
        reservation_(runner.reservation()),
        log_(runner.environment(), 0) {
    MRJOIN_ASSERT(is_whole || input().properties().supports_sampling);
    std::uint64_t& size = properties_.size;
    const std::size_t sample = sampled_splits * runner.resources().split;
    const std::size_t memory = 2 * (is_whole ? size : sample) + page_bytes;
    if (reservation_.grow(memory, memory)) log_ = RecordLog(runner.environment(), memory);
    Properties pass = properties();
    pass.size = 0;  // too short to show as progress
    if (!is_whole) pass.useful_workers = 1;
    runner.run_pass(pass, [&](Task& task) {
      if (!is_whole) pass_of(task).end_split = sampled_splits;
      fill_log(task, cost);
    });
    log_.seal();
    std::make_heap(pages_.begin(), pages_.end());
    std::sort_heap(pages_.begin(), pages_.end());
    properties_.in_input_order = input().properties().in_input_order;
    properties_.useful_workers = 0;
    // A compressed part is one split, however large it is.
    const auto samples = std::max<std::uint64_t>(input().splits() / sampled_splits, size / sample);
    // The factor of two allows for the slots of a hash table.
    if (!is_whole) size = std::min(size, 2 * (log_.size() + 1) * samples);
  }

  std::size_t splits() const override { return is_whole_ ? pages_.size() : input().splits(); }

  // The first split of a sample gives the records of all sampled splits.
  void read(Task& task, const Sink& sink) override {
    RecordLog::Window window;
    while (const auto split = task.next_split(is_whole_ ? pages_.size() : sampled_splits)) {
      if (is_whole_) {
        read_page(pages_[*split], window, sink);
      } else if (*split == 0) {
        show(sink);
      }
    }
    if (!is_whole_) input().read(task, sink);
  }

  // Gives the sink the records that were read ahead. `read` will still give them.
  void show(const Sink& sink) const {
    RecordLog::Window window;
    for (const Page& page : pages_) read_page(page, window, sink);
  }

 private:
  // The split that a page is from, and its start in the log.
  using Page = std::pair<std::size_t, std::uint64_t>;

  static constexpr std::size_t sampled_splits = 4;
  static constexpr std::size_t page_bytes = 8 * kib;
  static constexpr std::size_t page_cost = 16384;

  [[gnu::cold]] void fill_log(Task& task, Cost cost_of) {
    ByteBuffer page;
    std::size_t cost = 0;
    std::size_t split = 0;
    const auto end_page = [&]() MRJOIN_COLD {
      const std::lock_guard lock(mutex_);
      pages_.emplace_back(split, log_.size());
      log_.append_entry(page.view());
      page.clear();
      cost = 0;
    };
    input().read(task, [&](Batch batch) {
      pass_of(task).rows += batch.size();
      if (split != split_in_input(task) && !page.empty()) end_page();
      split = split_in_input(task);
      for (const Record& record : batch) {
        stored::append(page, record);
        cost += cost_of(record);
        if (cost >= page_cost || page.size() >= page_bytes) end_page();
      }
    });
    if (!page.empty()) end_page();
  }

  void read_page(Page page, RecordLog::Window& window, const Sink& sink) const {
    if (page.second < window.begin) window = {};  // workers have added pages in any order
    BatchReader().read(log_.read_entry(page.second, window), sink);
  }

  bool is_whole_;
  MemoryReservation reservation_;
  RecordLog log_;
  std::vector<Page> pages_;
  std::mutex mutex_;  // guards both while they are filled
};

// Replaces a side by one whose size is estimated from what its mapper writes, and returns that.
// Returns null if the side cannot be sampled.
inline std::shared_ptr<ReadAhead> sample(EngineRunner& runner, SourcePtr& side) {
  if (!side->properties().supports_sampling) return nullptr;
  const auto cost = [](const Record& /*record*/) { return std::size_t{0}; };
  auto sampled = shared<ReadAhead>(runner, std::move(side), false, ReadAhead::Cost(cost));
  side = sampled;
  return sampled;
}

// A key with this many build rows is hot: the output can far exceed the probe input.
inline constexpr std::size_t least_hot_rows = 256;

// Returns whether a stream has too few splits to spread the rows of a hot key over the workers.
inline bool is_short_stream(EngineRunner& runner, const Source& stream, std::uint64_t hot_rows) {
  const Resources& resources = runner.resources();
  return runner.environment().may_use_threads() && hot_rows >= least_hot_rows &&
         stream.size_hint() / std::min(resources.split, 128 * kib) <
             std::max<std::uint64_t>(8 * resources.workers, hot_rows / 64);
}

// Returns the stream in splits that each give a bounded number of rows.
inline SourcePtr divided(EngineRunner& runner, SourcePtr stream, ReadAhead::Cost cost) {
  if (workers_for(runner.environment(), SIZE_MAX) == 1) return stream;
  return shared_as<Source, ReadAhead>(runner, std::move(stream), true, ReadAhead::Cost(cost));
}

}  // namespace mrjoin::detail

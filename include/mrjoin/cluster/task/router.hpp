// Gathers a map task's records in pages for their reducers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "mrjoin/cluster/task/shuffle.hpp"
#include "mrjoin/engine/sort/sorter.hpp"

namespace mrjoin::detail {

// Returns a number that is the same for records that must meet, and seldom for any others.
inline std::uint64_t fingerprint_of(const Record& record, const Stage& stage) {
  return stage.partitioner ? stage.partitioner(record, std::size_t{1} << 32U) : record.hash;
}

class Router {
 public:
  Router(ShuffleOutput& out, const JobPlan& job, std::size_t dataset, Stage stage, Task& task)
      : out_(out),
        dataset_(dataset),
        stage_(std::move(stage)),
        task_(task),
        reducers_(job.reducers),
        pages_(routes * reducers_),
        page_size_(std::min(resources_of(task).write_memory / 4 / reducers_, 256 * kib)) {
    for (const HotKey& key : job.hot_keys) {
      hot_keys_[key.fingerprint] = {key.reducers, key.spread_dataset == dataset};
    }
  }

  void add(Batch batch) {
    for (const Record& record : batch) {
      if (record.null && !stage_.sorted) {
        add(record, null_keys_++ % reducers_, Route::home);
        continue;
      }
      const std::size_t home =
          choose_partition(stage_.partitioner, record, stage_.partitions) % reducers_;
      const auto hot =
          hot_keys_.empty() ? hot_keys_.end() : hot_keys_.find(fingerprint_of(record, stage_));
      hot == hot_keys_.end() ? add(record, home, Route::home) : add_hot(record, home, hot->second);
    }
  }

  void finish() {
    for (std::size_t index = 0; index < pages_.size(); ++index) {
      if (!pages_[index].empty()) send(index);
    }
  }

 private:
  struct Hot {
    std::size_t reducers = 0;
    bool is_spread = false;
    std::size_t turn = 0;
    std::optional<std::string> first_key{};
  };

  void add_hot(const Record& record, std::size_t home, Hot& hot) {
    if (!hot.is_spread) {
      for (std::size_t turn = 0; turn < hot.reducers; ++turn) {
        add(record, (home + turn) % reducers_, turn == 0 ? Route::home : Route::copied);
      }
      return;
    }
    if (!hot.first_key) hot.first_key = record.key;
    // The home must see each key that has any record, so one with the same hash is not spread.
    const bool is_other_key = !stage_.partitioner && record.key != *hot.first_key;
    const std::size_t turn = is_other_key ? 0 : hot.turn++ % hot.reducers;
    add(record, (home + turn) % reducers_, turn == 0 ? Route::home : Route::spread);
  }

  void add(const Record& record, std::size_t reducer, Route route) {
    const std::size_t index = static_cast<std::size_t>(route) * reducers_ + reducer;
    stored::append(pages_[index], record);
    if (pages_[index].size() >= page_size_) send(index);
  }

  void send(std::size_t index) {
    ByteBuffer& page = pages_[index];
    const std::uint32_t label = label_of(dataset_, static_cast<Route>(index / reducers_));
    task_.count("shuffled_bytes", out_.send_page(index % reducers_, label, page.view()));
    page.clear();
    // A page that a large record has stretched would otherwise keep that memory.
    if (page.capacity() > 3 * page_size_) page = {};
  }

  ShuffleOutput& out_;
  std::size_t dataset_;
  Stage stage_;
  Task& task_;
  std::size_t reducers_;
  std::vector<ByteBuffer> pages_;  // for each route, one for each reducer
  std::size_t page_size_;
  std::unordered_map<std::uint64_t, Hot> hot_keys_;
  std::size_t null_keys_ = 0;
};

}  // namespace mrjoin::detail

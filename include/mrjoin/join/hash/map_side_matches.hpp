// The last step of a map-side join: one side streams past a table of the other.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/join/hash/probe.hpp"
#include "mrjoin/join/hash/shared_table.hpp"
#include "mrjoin/join/sides/read_ahead.hpp"

namespace mrjoin::detail {

// Tasks that share no memory cannot tell which cached rows found a partner in any of them.
inline bool can_cache(JoinSide side, JoinKind kind, const Runner& runner) {
  return runner.shares_memory() ||
         !(gives_alone(kind, side, false) || gives_alone(kind, side, true));
}

[[noreturn]] inline void refuse_to_cache(JoinSide side, const Resources& resources) {
  throw BudgetError(message("a map-side join keeps the ", name_of(side),
                            " side in memory, and it does not fit the budget of ",
                            readable_size(resources.budget), ", of which tables get half: raise ",
                            Option::memory, ", or use ", Option::strategy,
                            " reduce-side (ReduceSideJoin) or auto"));
}

// The splits of the streamed side come first. Then each part of the table is a split that settles
// its own records, once every task has left the stream.
class MapSideMatches : public MatchSource {
 public:
  MapSideMatches(SourcePtr stream, std::size_t table_parts, JoinState& state)
      : stream_(std::move(stream)), table_parts_(table_parts), state_(state) {}

  std::size_t splits() const final { return stream_->splits() + table_parts_; }
  std::size_t useful_workers() const final {
    return std::max(stream_->useful_workers(), table_parts_);
  }
  std::uint64_t size_hint() const final { return stream_->size_hint(); }
  bool ordered() const override { return stream_->ordered(); }
  Lineage lineage() const override { return stream_->lineage(); }

  [[gnu::cold]] void read(Task& task, const MatchSink& sink) final {
    JoinWriter out(state_, task, sink);
    build_table(task);
    std::unique_lock lock(mutex_);
    if (++streaming_ == 1 && !streamed_) stream_->expect_no_storing();
    lock.unlock();
    probe_table(*stream_, task, out);
    lock.lock();
    if (--streaming_ == 0) {
      streamed_ = true;
      all_streamed_.notify_all();
    }
    await_task(task.environment(), all_streamed_, lock, [&] { return streamed_; });
    lock.unlock();
    while (const auto split = task.next_split(splits())) {
      settle_table(*split - stream_->splits(), task, out);
    }
    out.finish();
  }

 protected:
  SourcePtr stream_;

 private:
  // All tasks call these at once.
  virtual void build_table(Task& /*task*/) {}
  virtual void probe_table(Source& stream, Task& task, JoinWriter& out) = 0;
  virtual void settle_table(std::size_t part, Task& task, JoinWriter& out) = 0;

  std::size_t table_parts_;
  JoinState& state_;
  std::mutex mutex_;
  std::condition_variable all_streamed_;
  std::size_t streaming_ = 0;
  bool streamed_ = false;
};

// With a table that this run builds, of a side that it has stored.
class StoredSideMatches final : public MapSideMatches {
 public:
  StoredSideMatches(DatasetPtr cached, JoinSide cached_side, MemoryReservation reservation,
                    SourcePtr stream, JoinState& state, Runner& runner)
      : MapSideMatches(std::move(stream), cached->splits(), state),
        cached_(std::move(cached)),
        cached_side_(cached_side),
        reports_cached_rows_(runner.shares_memory()),
        reservation_(std::move(reservation)),
        table_(*cached_, can_keep_left_order(state) ? state.settings().order_partners : nullptr) {
    if (can_keep_left_order(state)) state.declare_left_order();
    if (!reports_cached_rows_) state.count_rows_alone(cached_side, cached_->total().records);
    if (gives_pairs(state.kind()) && is_short_stream(runner, *stream_, cached_->total().records)) {
      divide_for_hot_keys(runner);
    }
  }

  Lineage lineage() const override {
    Lineage all = MapSideMatches::lineage();
    all.broadcast.push_back(cached_.get());
    return all;
  }

 private:
  bool can_keep_left_order(const JoinState& state) const {
    return state.settings().order_partners != nullptr && cached_side_ == JoinSide::right &&
           stream_->ordered();
  }

  [[gnu::cold]] void divide_for_hot_keys(Runner& runner) {
    runner.execute(cached_->splits(), 0, [&](Task& task) { table_.build(task); });
    std::size_t hot_rows = 0;
    for (const JoinTable& shard : table_.shards()) {
      hot_rows = std::max(hot_rows, shard.largest_group());
    }
    if (!is_short_stream(runner, *stream_, hot_rows)) return;
    stream_ = divided(runner, std::move(stream_), [&](const Record& record) {
      const JoinTable& shard = shard_of(table_.shards(), record);
      return shard.records_in(shard.candidate(record.hash)).size();
    });
  }

  void build_table(Task& task) override { table_.build(task); }
  void probe_table(Source& stream, Task& task, JoinWriter& out) override {
    stream.read(task, [&](Batch batch) { probe(table_.shards(), cached_side_, batch, out); });
  }
  void settle_table(std::size_t part, Task& /*task*/, JoinWriter& out) override {
    if (reports_cached_rows_) table_.shards()[part].settle_own_records(cached_side_, out);
  }

  DatasetPtr cached_;
  JoinSide cached_side_;
  bool reports_cached_rows_;
  MemoryReservation reservation_;
  SharedTable table_;
};

}  // namespace mrjoin::detail

// The last step of a map-side join: one side streams past a table of the other.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/join/probe.hpp"
#include "mrjoin/join/shared_table.hpp"

namespace mrjoin::detail {

// Tasks that share no memory cannot tell which cached rows found a partner in any of them.
inline bool can_cache(JoinSide side, JoinKind kind, const Runner& runner) {
  return runner.shares_memory() ||
         !(gives_alone(kind, side, false) || gives_alone(kind, side, true));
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
  bool ordered() const final { return stream_->ordered(); }
  Lineage lineage() const override { return stream_->lineage(); }

  void read(Task& task, const MatchSink& sink) final {
    JoinWriter out(state_, task, sink);
    build_table(task);
    std::unique_lock lock(mutex_);
    ++streaming_;
    lock.unlock();
    stream_->read(task, [&](Batch batch) { probe_table(batch, out); });
    lock.lock();
    if (--streaming_ == 0) {
      streamed_ = true;
      all_streamed_.notify_all();
    }
    await_task(task.environment(), all_streamed_, lock, [&] { return streamed_; });
    lock.unlock();
    while (const auto split = task.next_split(splits())) {
      settle_table(*split - stream_->splits(), out);
    }
    out.finish();
  }

 private:
  // All tasks call these at once.
  virtual void build_table(Task& /*task*/) {}
  virtual void probe_table(Batch batch, JoinWriter& out) = 0;
  virtual void settle_table(std::size_t part, JoinWriter& out) = 0;

  SourcePtr stream_;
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
                    SourcePtr stream, JoinState& state, const Runner& runner)
      : MapSideMatches(std::move(stream), cached->splits(), state),
        cached_(std::move(cached)),
        cached_side_(cached_side),
        reports_cached_rows_(runner.shares_memory()),
        reservation_(std::move(reservation)),
        table_(*cached_) {
    if (!reports_cached_rows_) state.count_rows_alone(cached_side, cached_->total().records);
  }

  Lineage lineage() const override {
    Lineage all = MapSideMatches::lineage();
    all.broadcast.push_back(cached_.get());
    return all;
  }

 private:
  void build_table(Task& task) override { table_.build(task); }
  void probe_table(Batch batch, JoinWriter& out) override {
    probe(table_.shards(), cached_side_, batch, out);
  }
  void settle_table(std::size_t part, JoinWriter& out) override {
    if (reports_cached_rows_) table_.shards()[part].settle_own_records(cached_side_, out);
  }

  DatasetPtr cached_;
  JoinSide cached_side_;
  bool reports_cached_rows_;
  MemoryReservation reservation_;
  SharedTable table_;
};

}  // namespace mrjoin::detail

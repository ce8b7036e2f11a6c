// The last step of a map-side join: one side streams past a table of the other.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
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

// The splits of the streamed side come first. Then each shard of the table is a split that settles
// its own records, once every task has left the stream.
class MapSideMatches final : public MatchSource {
 public:
  MapSideMatches(DatasetPtr cached, JoinSide cached_side, MemoryReservation reservation,
                 SourcePtr stream, JoinState& state, const Runner& runner)
      : cached_(std::move(cached)),
        cached_side_(cached_side),
        reports_cached_rows_(runner.shares_memory()),
        reservation_(std::move(reservation)),
        stream_(std::move(stream)),
        state_(state),
        table_(*cached_) {
    if (!reports_cached_rows_) state.count_rows_alone(cached_side, cached_->total().records);
  }

  std::size_t splits() const override { return stream_->splits() + cached_->splits(); }
  std::uint64_t size_hint() const override { return stream_->size_hint(); }
  bool ordered() const override { return stream_->ordered(); }
  Lineage lineage() const override {
    Lineage all = stream_->lineage();
    all.broadcast.push_back(cached_.get());
    return all;
  }

  void read(Task& task, const MatchSink& sink) override {
    JoinWriter out(state_, task, sink);
    const std::span<const JoinTable> shards = table_.build(task);
    std::unique_lock lock(mutex_);
    ++streaming_;
    lock.unlock();
    stream_->read(task, [&](Batch batch) { probe(shards, cached_side_, batch, out); });
    lock.lock();
    if (--streaming_ == 0) {
      streamed_ = true;
      all_streamed_.notify_all();
    }
    await_task(task.environment(), all_streamed_, lock, [&] { return streamed_; });
    lock.unlock();
    while (const auto split = task.next_split(splits())) {
      if (reports_cached_rows_) {
        shards[*split - stream_->splits()].settle_own_records(cached_side_, out);
      }
    }
    out.finish();
  }

 private:
  DatasetPtr cached_;
  JoinSide cached_side_;
  bool reports_cached_rows_;
  MemoryReservation reservation_;
  SourcePtr stream_;
  JoinState& state_;
  SharedTable table_;
  std::mutex mutex_;
  std::condition_variable all_streamed_;
  std::size_t streaming_ = 0;
  bool streamed_ = false;
};

}  // namespace mrjoin::detail

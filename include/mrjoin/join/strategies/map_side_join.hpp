#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/join/probe.hpp"
#include "mrjoin/join/shared_table.hpp"
#include "mrjoin/join/strategy.hpp"

namespace mrjoin {
namespace detail {

// Tasks that share no memory cannot tell which cached rows found a partner in any of them.
inline bool can_cache(JoinSide side, JoinKind kind, const Runner& runner) {
  return runner.shares_memory() ||
         !(gives_alone(kind, side, false) || gives_alone(kind, side, true));
}

// The splits of the streamed side come first. Then each shard of the table is a split that settles
// its own records, once every task has left the stream.
class MapSideMatches final : public MatchSource {
 public:
  MapSideMatches(DatasetPtr cached, JoinSide cached_side, Reservation reservation, SourcePtr stream,
                 JoinState& state, const Runner& runner)
      : cached_(std::move(cached)),
        cached_side_(cached_side),
        settles_(runner.shares_memory()),
        reservation_(std::move(reservation)),
        stream_(std::move(stream)),
        state_(state),
        table_(*cached_) {
    if (!settles_) state.leave_unsettled(cached_side, cached_->total().records);
  }

  std::size_t splits() const override { return stream_->splits() + cached_->splits(); }
  std::uint64_t size_hint() const override { return stream_->size_hint(); }
  bool ordered() const override { return stream_->ordered(); }
  Upstream upstream() const override {
    Upstream all = stream_->upstream();
    for (const std::size_t id : cached_->upstream().partitioned) all.whole.push_back(id);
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
    task.wait(all_streamed_, lock, [&] { return streamed_; });
    lock.unlock();
    while (const auto split = task.next_split(splits())) {
      if (settles_) shards[*split - stream_->splits()].settle(cached_side_, out);
    }
    out.finish();
  }

 private:
  DatasetPtr cached_;
  JoinSide cached_side_;
  bool settles_;
  Reservation reservation_;
  SourcePtr stream_;
  JoinState& state_;
  SharedTable table_;
  std::mutex mutex_;
  std::condition_variable all_streamed_;
  std::size_t streaming_ = 0;
  bool streamed_ = false;
};

[[noreturn]] inline void refuse_to_cache(JoinSide side, const Resources& resources) {
  throw BudgetError(message("a map-side join keeps the ", name_of(side),
                            " side in memory, and it does not fit the budget of ",
                            readable_size(resources.budget), ", of which tables get half: raise ",
                            "--memory, or use --strategy reduce-side (ReduceSideJoin) or auto"));
}

// Fails as soon as a side is too large to cache, rather than when all of it has been read.
class CacheLimit final : public SourceFilter {
 public:
  CacheLimit(SourcePtr input, JoinSide side) : SourceFilter(std::move(input)), side_(side) {}

  void read(Task& task, const Sink& sink) override {
    const Resources& resources = task.environment().resources();
    input().read(task, [&](Batch batch) {
      std::uint64_t bytes = 0;
      for (const Record& record : batch) bytes += stored::size(record);
      const std::uint64_t table =
          (bytes_ += bytes) + JoinTable::index_bytes(records_ += batch.size());
      if (table > resources.shared) {
        refuse_to_cache(side_, resources);
      }
      sink(batch);
    });
  }

 private:
  JoinSide side_;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> records_ = 0;
};

}  // namespace detail

// One side becomes a hash table that all workers share, and the other streams past it, keeping its
// order. Nothing is shuffled, so this is the fastest way, if the table fits half of the budget.
// If it does not, the join fails with a BudgetError.
class MapSideJoin final : public JoinStrategy {
 public:
  // By default it caches the side that looks smaller.
  MapSideJoin() = default;
  explicit MapSideJoin(JoinSide cached) : cached_(cached) {}

  MatchSourcePtr join(SourcePtr left, SourcePtr right, JoinState& state,
                      Runner& runner) const override {
    using namespace detail;
    const JoinSide side = cached_.value_or(smaller_side(left->size_hint(), right->size_hint()));
    if (!can_cache(side, state.kind(), runner)) {
      throw UsageError(message("on a cluster, a map-side ", name_of(state.kind()),
                               " join cannot cache the ", name_of(side),
                               " side, since no task knows which of its rows found a partner in "
                               "another: use --strategy reduce-side (ReduceSideJoin) or auto"));
    }
    Sides<SourcePtr> sides{std::move(left), std::move(right)};
    DatasetPtr stored =
        store_side(runner, std::make_shared<CacheLimit>(std::move(sides[side]), side));
    Reservation table(runner.environment().pool());
    if (!table.grow(cached_table_bytes(*stored))) {
      refuse_to_cache(side, runner.environment().resources());
    }
    state.describe("map-side", message("as asked, with the ", name_of(side), " side in memory"));
    return std::make_shared<MapSideMatches>(std::move(stored), side, std::move(table),
                                            std::move(sides[other(side)]), state, runner);
  }

  std::string explain(std::uint64_t left_bytes, std::uint64_t right_bytes, JoinKind /*kind*/,
                      Runner& /*runner*/) const override {
    using namespace detail;
    return message("map-side, as asked: the ",
                   name_of(cached_.value_or(smaller_side(left_bytes, right_bytes))),
                   " side becomes a table in memory, and the other streams past it");
  }

 private:
  std::optional<JoinSide> cached_;
};

}  // namespace mrjoin

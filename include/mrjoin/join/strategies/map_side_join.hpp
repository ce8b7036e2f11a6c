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
#include "mrjoin/join/strategy.hpp"

namespace mrjoin {
namespace detail {

// What a table of a whole dataset takes from the pool, beyond what the dataset has in memory.
inline std::uint64_t cached_table_bytes(const Dataset& dataset) {
  std::uint64_t bytes = 0;
  for (std::size_t partition = 0; partition < dataset.splits(); ++partition) {
    const Extent extent = dataset.extent(partition);
    bytes += extent.spilled + PageReader::slack + JoinTable::index_bytes(extent.records);
  }
  return bytes;
}

// The splits of the streamed side come first. Then each shard of the table is a split that settles
// its own records, once every task has left the stream.
class MapSideMatches final : public MatchSource {
 public:
  MapSideMatches(DatasetPtr cached, JoinSide cached_side, Reservation reservation, SourcePtr stream,
                 JoinState& state, Runner& runner)
      : cached_(std::move(cached)),
        cached_side_(cached_side),
        reservation_(std::move(reservation)),
        stream_(std::move(stream)),
        state_(state),
        shards_(cached_->splits()) {
    build(runner);
  }

  std::size_t splits() const override { return stream_->splits() + shards_.size(); }
  std::uint64_t size_hint() const override { return stream_->size_hint(); }
  bool ordered() const override { return stream_->ordered(); }

  void read(Task& task, const MatchSink& sink) override {
    JoinWriter out(state_, task, sink);
    std::unique_lock lock(mutex_);
    ++streaming_;
    lock.unlock();
    stream_->read(task, [&](Batch batch) { probe(shards_, cached_side_, batch, out); });
    lock.lock();
    if (--streaming_ == 0) {
      streamed_ = true;
      all_streamed_.notify_all();
    }
    task.wait(all_streamed_, lock, [&] { return streamed_; });
    lock.unlock();
    while (const auto split = task.next_split(splits())) {
      shards_[*split - stream_->splits()].settle(cached_side_, out);
    }
    out.finish();
  }

 private:
  // One block of memory for all shards, which huge pages can back.
  void build(Runner& runner) {
    struct Offsets {
      std::size_t slots = 0;
      std::size_t groups = 0;
      std::size_t pages = 0;
    };
    std::vector<Offsets> offsets(1);
    for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
      const Extent extent = cached_->extent(shard);
      const Offsets last = offsets.back();
      offsets.push_back({last.slots + JoinTable::slot_bytes(extent.records),
                         last.groups + JoinTable::group_bytes(extent.records),
                         last.pages + extent.spilled + PageReader::slack});
    }
    const Offsets total = offsets.back();
    memory_ = Buffer(total.slots + total.groups + total.pages);
    char* const slots = memory_.data();
    char* const groups = slots + total.slots;
    char* const pages = groups + total.groups;
    runner.execute(shards_.size(), 0, [&](Task& task) {
      while (const auto shard = task.next_split(shards_.size())) {
        const Offsets at = offsets[*shard];
        shards_[*shard].add_pages(*cached_->pages(*shard, task), pages + at.pages);
        shards_[*shard].build(task, cached_->extent(*shard).records,
                              {slots + at.slots, groups + at.groups});
      }
    });
  }

  DatasetPtr cached_;
  JoinSide cached_side_;
  Reservation reservation_;
  SourcePtr stream_;
  JoinState& state_;
  Buffer memory_;
  std::vector<JoinTable> shards_;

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
      if ((bytes_ += bytes) + JoinTable::index_bytes(records_ += batch.size()) > resources.shared) {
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

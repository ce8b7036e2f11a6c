// The last step of a map-side join: one side streams past a hash table of the other, cached side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string_view>
#include <utility>

#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/join/hash/probe.hpp"
#include "mrjoin/join/hash/shared_table.hpp"
#include "mrjoin/join/running_join.hpp"
#include "mrjoin/join/sides/read_ahead.hpp"

namespace mrjoin::detail {

// Tasks that share no memory cannot tell which cached rows found a partner in any of them.
inline bool can_cache(JoinSide side, const RunningJoin& join, const Runner& runner) {
  return runner.shares_memory() || !join.needs_marks(side);
}

inline void require_cacheable(JoinSide side, const RunningJoin& join, EngineRunner& runner) {
  if (can_cache(side, join, runner)) return;
  runner.require_shared_memory(
      message("cache the ", name_of(side), " side of a map-side ", name_of(join.kind()),
              " join, since no task knows which of its rows found a partner in another"),
      message("use ", Option::shuffling_strategy));
}

[[noreturn]] inline void refuse_to_cache(JoinSide side, const Resources& resources) {
  throw BudgetError(message("a map-side join keeps the ", name_of(side),
                            " side in memory, and it does not fit the budget of ",
                            readable_size(resources.budget), ", of which tables get half: raise ",
                            Option::memory, ", or use ", Option::shuffling_strategy));
}

// The splits of the streamed side come first. Once every task has left the stream, each part of the
// hash table is a split that settles its own records.
class MapSideMatches : public MatchSource, private ProbedTable {
 public:
  MapSideMatches(SourcePtr stream, std::size_t table_parts, RunningJoin& state)
      : table_parts_(table_parts), state_(state) {
    set_stream(std::move(stream));
  }

  std::size_t splits() const final { return stream_->splits() + table_parts_; }

  [[gnu::cold]] void read(Task& task, const MatchSink& sink) final {
    MatchWriter out(state_, task, sink);
    build_table(task);
    std::unique_lock lock(mutex_);
    if (++streaming_ == 1 && !streamed_) announce_probing(*stream_, *this);
    lock.unlock();
    probe_table(*stream_, task, out);
    lock.lock();
    if (--streaming_ == 0) {
      streamed_ = true;
      waiters_.wake_ready(lock);
    }
    waiters_.await(environment_of(task), lock, [&] { return streamed_; });
    lock.unlock();
    while (const auto split = task.next_split(splits())) {
      settle_table(*split - stream_->splits(), task, out);
    }
    out.finish();
  }

 protected:
  void set_stream(SourcePtr stream) {
    stream_ = std::move(stream);
    properties_ = stream_->properties().after_mapping();
    properties_.useful_workers = std::max(properties_.useful_workers, table_parts_);
  }

  // Gives every task all of the cached side. Returns whether they share one hash table, and so can
  // tell which of its rows have partners.
  bool broadcast(const Dataset& cached, JoinSide side, const Runner& runner) {
    properties_.lineage.broadcast.push_back(&cached);
    if (runner.shares_memory()) return true;
    leave_unsettled(side, cached.total().records);
    return false;
  }

  // Counts the cached side's rows without settling them, since each task has marks of its own.
  void leave_unsettled(JoinSide side, std::uint64_t rows) {
    table_parts_ = 0;
    state_.count_rows_alone(side, rows);
  }

  // Returns whether the result is in input order, provided that each row's partners come in their
  // input order.
  bool can_keep_input_order(JoinSide cached) const {
    return state_.settings().prefers_input_order && cached == JoinSide::right &&
           !gives_alone(state_.kind(), cached, false) && stream_->properties().in_input_order;
  }

  RunningJoin& state() const { return state_; }

  SourcePtr stream_;

 private:
  // Only a table that belongs to the run offers its keys.
  bool for_each_key(std::size_t /*most*/,
                    FunctionRef<void(std::string_view)> /*visit*/) const override {
    return false;
  }
  void count_unmatched(std::uint64_t /*rows*/, std::uint64_t /*null_keys*/) override {}
  bool pins_values() const override { return false; }

  // All tasks call these at once.
  virtual void build_table(Task& /*task*/) {}
  virtual void probe_table(Source& stream, Task& task, MatchWriter& out) = 0;
  virtual void settle_table(std::size_t part, Task& task, MatchWriter& out) = 0;

  std::size_t table_parts_;
  RunningJoin& state_;
  std::mutex mutex_;
  Waiters waiters_;
  std::size_t streaming_ = 0;
  bool streamed_ = false;
};

// Builds the hash table in this run, from a side that has been stored.
class StoredSideMatches final : public MapSideMatches {
 public:
  StoredSideMatches(DatasetPtr cached, JoinSide cached_side, MemoryReservation reservation,
                    SourcePtr stream, RunningJoin& state, EngineRunner& runner)
      : MapSideMatches(std::move(stream), cached->splits(), state),
        cached_(std::move(cached)),
        cached_side_(cached_side),
        reservation_(std::move(reservation)),
        table_(*cached_, can_keep_input_order(cached_side)) {
    if (gives_pairs(state.kind()) && is_short_stream(runner, *stream_, cached_->total().records)) {
      divide_for_hot_keys(runner);
    }
    broadcast(*cached_, cached_side, runner);
    properties_.in_input_order = can_keep_input_order(cached_side);
  }

 private:
  // Builds the hash table early. If it has a hot key, divides the stream into smaller splits, so
  // that all workers share that key's rows.
  [[gnu::cold]] void divide_for_hot_keys(EngineRunner& runner) {
    runner.execute(cached_->splits(), [&](Task& task) { table_.build(task); });
    std::size_t hot_rows = 0;
    for (const JoinTable& shard : table_.shards()) {
      hot_rows = std::max(hot_rows, shard.largest_group());
    }
    if (!is_short_stream(runner, *stream_, hot_rows)) return;
    set_stream(divided(runner, std::move(stream_), [&](const Record& record) {
      const JoinTable& shard = shard_of(table_.shards(), record);
      return shard.records_in(shard.candidate(record.hash)).size();
    }));
  }

  bool for_each_key(std::size_t most, FunctionRef<void(std::string_view)> visit) const override {
    if (cached_->total().records > most || state().gives_unmatched(other(cached_side_))) {
      return false;
    }
    for (const JoinTable& shard : table_.shards()) {
      for (const std::string_view page : shard.pages()) {
        stored::for_each(page, [&](const Record& record) {
          if (!record.null) visit(record.key);
        });
      }
    }
    return true;
  }

  void count_unmatched(std::uint64_t rows, std::uint64_t null_keys) override {
    SideTally tally;
    tally.unmatched = rows;
    tally.null_keys = null_keys;
    state().add_tally(other(cached_side_), tally);
  }

  bool pins_values() const override { return true; }

  void build_table(Task& task) override { table_.build(task); }
  void probe_table(Source& stream, Task& task, MatchWriter& out) override {
    stream.read(task, [&](Batch batch) { probe(table_.shards(), cached_side_, batch, out); });
  }
  void settle_table(std::size_t part, Task& /*task*/, MatchWriter& out) override {
    table_.shards()[part].settle_own_records(cached_side_, out);
  }

  DatasetPtr cached_;
  JoinSide cached_side_;
  MemoryReservation reservation_;
  SharedTable table_;
};

// The class of every source whose properties say `has_index`.
class IndexedSide : public Source {
 public:
  IndexedSide() {
    properties_ = {.is_repeatable = true, .has_index = true, .holder = static_cast<Source*>(this)};
  }

  // Returns the last step of a map-side join, in which the other side streams past the index. In an
  // inexact join, the index is on the right.
  virtual MatchSourcePtr probe_with(SourcePtr stream, RunningJoin& state,
                                    const Runner& runner) const = 0;
};

}  // namespace mrjoin::detail

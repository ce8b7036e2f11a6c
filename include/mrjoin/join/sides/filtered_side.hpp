// Keeps the big side's records that can have no partner out of the shuffle.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/sides/key_filter.hpp"
#include "mrjoin/join/sides/sides_by_size.hpp"

namespace mrjoin::detail {

// Settles the records that fail a Bloom filter of the small side's keys, and passes on the others.
class FilteredSide final : public SourceFilter {
 public:
  // With `on_trial`, each task filters only while that drops enough to pay. In between it tests
  // just the keys of the filter's first part, so the other parts may never have to be built.
  FilteredSide(SidesBySize& sides, bool on_trial, RunningJoin& state, EngineRunner& runner)
      : SourceFilter(std::move(sides.big)),
        filter_(sides.small, runner),
        side_(other(sides.small_side)),
        on_trial_(on_trial),
        state_(state) {
    MRJOIN_ASSERT(!state.gives_unmatched(side_));
  }

  [[gnu::cold]] void read(Task& task, const Sink& sink) override {
    const MatchSink no_rows;  // the kind wants none of those that are dropped
    MatchWriter out(state_, task, no_rows);
    Trial trial{.filtering = !on_trial_};
    std::size_t built = 0;
    SideTally dropped;
    std::vector<Record> kept;
    input().read(task, [&](Batch batch) {
      if (built < (trial.filtering ? filter_.parts() : 1)) {
        trial.filtering ? filter_.build_all(task) : filter_.build(0, task);
        built = trial.filtering ? filter_.parts() : 1;
      }
      if (trial.filtering) {
        filter(batch, kept, out);
        trial.tested += batch.size();
        trial.passed += kept.size();
        dropped.filtered += batch.size() - kept.size();
      } else {
        sample(batch, trial);
      }
      sink(trial.filtering ? Batch(kept.data(), kept.size()) : batch);
      if (on_trial_) trial.judge();
    });
    out.finish();
    state_.add_tally(side_, dropped);
    task.count("filtered_records", dropped.filtered);
  }

 private:
  struct Trial {
    bool filtering;
    std::uint64_t tested = 0;
    std::uint64_t passed = 0;

    void judge() {
      if (tested < (filtering ? 16 * batch_size : batch_size / 2)) return;
      // Starting costs the building of the filter, so it has a stricter threshold than going on.
      filtering = filtering ? 4 * passed < 3 * tested : 2 * passed < tested;
      tested = passed = 0;
    }
  };

  void filter(Batch batch, std::vector<Record>& kept, MatchWriter& out) const {
    kept.clear();
    for (const Record& record : batch) filter_.prefetch(record.hash);
    for (const Record& record : batch) {
      const bool may_match = !record.null && filter_.may_hold(record.hash);
      may_match ? kept.push_back(record) : out.settle(record, false);
    }
  }

  void sample(Batch batch, Trial& trial) const {
    for (const Record& record : batch) {
      if (partition_of(record.hash, filter_.parts()) != 0 || record.null) continue;
      ++trial.tested;
      if (filter_.may_hold(record.hash)) ++trial.passed;
    }
  }

  KeyFilter filter_;
  JoinSide side_;
  bool on_trial_;
  RunningJoin& state_;
};

inline bool can_filter(const RunningJoin& state, JoinSide small_side) {
  return !state.gives_unmatched(other(small_side));
}

inline void filter_big_side(SidesBySize& sides, bool on_trial, RunningJoin& state,
                            EngineRunner& runner) {
  if (!can_filter(state, sides.small_side)) return;
  sides.big = shared_as<Source, FilteredSide>(sides, on_trial, state, runner);
}

}  // namespace mrjoin::detail

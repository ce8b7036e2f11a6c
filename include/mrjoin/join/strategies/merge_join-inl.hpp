#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/join/merge/key_merge.hpp"
#include "mrjoin/join/merge/time_merge.hpp"
#include "mrjoin/join/strategies/merge_join.hpp"

namespace mrjoin::detail {

// One worker merges, and each side has a thread of its own.
template <OnDemand... None>
class MergedMatches final : public MatchSource {
 public:
  MergedMatches(Sides<SourcePtr> sides, RunningJoin& state, EngineRunner& runner)
      : sides_(std::move(sides)),
        state_(state),
        order_(state.settings()),
        memory_(runner.reservation()) {
    properties_ = {.size = add_sizes(sides_.left->size_hint(), sides_.right->size_hint()),
                   .ordered = true};
    for (const JoinSide side : both_sides) state.key_check(side) = order_.key_check(side);
    runner.budget().ask_machine();
    // The two threads use the shares of the other workers, as far as there are any.
    if (runner.resources().workers == 1) {
      static_cast<void>(memory_.grow(
          std::min<std::size_t>(runner.resources().read_memory, memory_.available() / 2)));
    }
  }

  std::size_t splits() const override { return 1; }

  void read(Task& task, const MatchSink& sink) override {
    while (task.next_split(1)) {
      MatchWriter out(state_, task, sink);
      if (order_.is_by_time()) {
        merge<TimeMerge<None...>>(task, out);
      } else {
        merge<KeyMerge<None...>>(task, out);
      }
      out.finish();
    }
  }

 private:
  template <class Merge>
  void merge(Task& task, MatchWriter& out) {
    Merge merge(sides_, state_.settings(), order_, task, out);
    try {
      merge.run();
    } catch (...) {
      environment_of(task).abandon();  // or a side's thread might wait for its pipe for ever
      throw;
    }
  }

  Sides<SourcePtr> sides_;
  RunningJoin& state_;
  MergeOrder order_;
  MemoryReservation memory_;
};

inline void require_mergeable(const JoinSettings& settings, EngineRunner& runner) {
  runner.require_shared_memory("merge sorted inputs", message("use ", Option::shuffling_strategy));
  if (!settings.inexact) return;
  const InexactRule& rule = settings.inexact->rule();
  const std::string_view refused =
      rule.has_intervals ? name_of(rule)
      : rule.as_of.value_or(AsOfDirection::backward) != AsOfDirection::backward
          ? "an as-of join that is not backward"
      : rule.as_of && settings.predicate ? "an as-of join with a predicate"
                                         : "";
  if (refused.empty()) return;
  throw UsageError(message("a merge cannot run ", refused, ": use ", Option::shuffling_strategy));
}

MRJOIN_ON_DEMAND MatchSourcePtr merge_sides(Sides<SourcePtr> sides, JoinState& state,
                                            Runner& runner) {
  RunningJoin& join = running(state);
  require_mergeable(join.settings(), engine_of(runner));
  join.describe("merge", "as asked");

  return std::make_shared<MergedMatches<>>(std::move(sides), join, engine_of(runner));
}

MRJOIN_ON_DEMAND std::string explain_merge(const JoinState& state, Runner& runner) {
  const JoinSettings& settings = running(state).settings();
  require_mergeable(settings, engine_of(runner));
  return message("merge, as asked: both sides must ascend by their ",
                 MergeOrder(settings).subject());
}

}  // namespace mrjoin::detail

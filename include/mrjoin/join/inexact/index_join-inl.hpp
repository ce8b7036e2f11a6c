// Chooses how a join on more than equality runs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/join/inexact/cached_matches.hpp"
#include "mrjoin/join/inexact/index_join.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/inexact/sorted_matches.hpp"
#include "mrjoin/join/sides/read_ahead.hpp"
#include "mrjoin/join/sides/store_side.hpp"
#include "mrjoin/join/strategies/built_in_strategy.hpp"
#include "mrjoin/join/strategy.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class IndexJoin final : public InexactJoin {
 public:
  explicit IndexJoin(InexactRule rule) : rule_(std::move(rule)) {
    if (!rule_.layout) rule_.layout = std::make_shared<KeyLayout>();
  }

  const InexactRule& rule() const override { return rule_; }

  MatchSourcePtr join(Sides<SourcePtr> sides, Caching caching, RunningJoin& state,
                      EngineRunner& runner) const override {
    auto [left, right] = std::move(sides);
    caching = allowed(caching, state, runner);
    if (caching.when == Caching::if_it_fits) sample(runner, right);
    const bool is_stored = may_cache(right->size_hint(), caching, runner);
    right = std::make_shared<NumberedRows<>>(std::move(right), rule_, state);
    if (!is_stored) {
      state.describe("reduce-side", caching.when == Caching::never
                                        ? "no side is to be cached, so both are sorted"
                                        : far_too_large);
      return sort_and_merge(std::move(left), std::move(right), rule_, state, runner);
    }
    // This dataset is partitioned by the hash of the group, and not of the whole key.
    DatasetPtr stored = store_side(runner, std::move(right));
    const Extent extent = stored->total();
    const std::uint64_t needed = extent.spilled + MemoryIndex<>::bytes_for(extent.records, rule_);
    const std::uint64_t whole = needed + extent.bytes - extent.spilled;
    const std::string size = message("the right side makes an index of ", readable_size(whole));
    MemoryReservation memory = runner.reservation();
    // The same amount of memory must remain free for the steps that follow.
    if (memory.grow(needed, caching.when == Caching::if_it_fits ? whole : 0)) {
      state.describe("map-side", size + ", which fits in memory");
      // A few left rows may give a great many result rows.
      if (rule_.has_intervals && !rule_.keep && extent.records >= least_hot_rows &&
          is_short_stream(runner, *left, least_hot_rows)) {
        left = divided(runner, std::move(left),
                       [](const Record& /*record*/) { return least_hot_rows; });
      }
      return std::make_shared<CachedIndexMatches<>>(std::move(left), std::move(stored),
                                                    std::move(memory), rule_, state, runner);
    }
    if (caching.when == Caching::always) refuse_to_cache(JoinSide::right, runner.resources());
    state.describe("reduce-side", size + ", which is too much to keep in memory");
    return sort_and_merge(std::move(left), std::move(stored), rule_, state, runner);
  }

  std::string explain(std::uint64_t right_bytes, Caching caching, const RunningJoin& state,
                      EngineRunner& runner) const override {
    constexpr std::array directions{"backward", "forward", "nearest"};
    std::string partners =
        rule_.has_intervals ? "those whose intervals meet" : "those with equal keys";
    if (rule_.as_of) {
      partners = message(
          "as of the key's last field, ", directions.at(static_cast<std::size_t>(*rule_.as_of)),
          rule_.is_strict ? ", strictly" : "", rule_.has_tolerance ? ", within a limit" : "");
    }
    if (rule_.keep) {
      partners += rule_.keep == KeepMatch::first ? "; only the first" : "; only the last";
    }
    return message(explain_way(right_bytes, allowed(caching, state, runner), runner),
                   "\n  partners: ", partners);
  }

 private:
  std::string explain_way(std::uint64_t right_bytes, Caching caching, EngineRunner& runner) const {
    constexpr std::string_view cached =
        "the right side becomes a sorted index in memory, and the left streams past it";
    constexpr std::string_view sorted = "both sides are sorted and merged";
    const bool is_stored = may_cache(right_bytes, caching, runner);
    if (caching.when == Caching::always) return message("map-side, as asked: ", cached);
    if (caching.when == Caching::never) return message("reduce-side: ", sorted);
    if (!is_stored) {
      return message("reduce-side, probably: ", far_too_large, ", so ", sorted);
    }
    return message("decided while it runs: if it fits, ", cached, "; otherwise ", sorted);
  }

  static Caching allowed(Caching caching, const RunningJoin& state, EngineRunner& runner) {
    if (caching.when == Caching::always) require_cacheable(JoinSide::right, state, runner);
    return can_cache(JoinSide::right, state, runner) ? caching : Caching{Caching::never};
  }

  static constexpr const char* far_too_large = "the right side is far too large for memory";

  bool may_cache(std::uint64_t right_bytes, Caching caching, EngineRunner& runner) const {
    if (caching.side == JoinSide::left) {
      throw UsageError(message(name_of(rule_), " can cache only its right side"));
    }
    if (caching.when != Caching::if_it_fits) return caching.when == Caching::always;
    return right_bytes == unknown_size || right_bytes / 2 < runner.resources().budget;
  }

  InexactRule rule_;
};

MRJOIN_ON_DEMAND void add_rule(JoinSettings& settings, const InexactRule& rule) {
  InexactRule sum = settings.inexact && !rule.layout ? settings.inexact->rule() : rule;
  sum.keep = rule.keep || !settings.inexact ? rule.keep : settings.inexact->rule().keep;
  if (!settings.strategy->supports_inexact()) {
    throw UsageError(message(
        "this strategy knows only equal keys, so it cannot run ", name_of(sum),
        ": use AutoJoin, ReduceSideJoin, or a MapSideJoin that caches only its right side"));
  }
  settings.inexact = std::make_shared<IndexJoin<>>(std::move(sum));
}

}  // namespace mrjoin::detail

// The strategy of joins on more than equality.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/join/inexact/cached_matches.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/inexact/sorted_matches.hpp"
#include "mrjoin/join/sides/read_ahead.hpp"
#include "mrjoin/join/sides/store_side.hpp"
#include "mrjoin/join/strategy.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class InexactJoin final : public JoinStrategy {
  using Way = JoinStrategy::InexactWay;

 public:
  InexactJoin(InexactRule rule, Way way) : rule_(std::move(rule)), way_(way) {
    if (!rule_.layout) rule_.layout = std::make_shared<KeyLayout>();
  }

  const InexactRule& rule() const { return rule_; }
  Way inexact_way() const override { return way_; }

  MatchSourcePtr join(SourcePtr left, SourcePtr right, JoinState& state,
                      Runner& runner) const override {
    if (way_ == Way::either) right = sampled(runner, std::move(right));
    const bool may_cache = may_fit(right->size_hint(), runner);
    right = std::make_shared<PlacedRows<>>(std::move(right), rule_, state);
    if (!may_cache) {
      state.describe("reduce-side",
                     way_ == Way::sorted ? "as asked, so both sides are sorted" : far_too_large);
      return sort_and_merge(std::move(left), std::move(right), rule_, state, runner);
    }
    DatasetPtr stored = store_side(runner, std::move(right));
    const Extent extent = stored->total();
    const std::uint64_t needed = extent.spilled + MemoryIndex<>::bytes_for(extent.records, rule_);
    const std::uint64_t whole = needed + extent.bytes - extent.spilled;
    const std::string size = message("the right side makes an index of ", readable_size(whole));
    MemoryReservation memory = runner.reservation();
    // As much again is left for the steps that follow.
    if (memory.grow(needed, way_ == Way::either ? whole : 0)) {
      state.describe("map-side", size + ", which fits in memory");
      // A few left rows may give a great many.
      if (rule_.has_intervals && !rule_.keep && extent.records >= least_hot_rows &&
          is_short_stream(runner, *left, least_hot_rows)) {
        left = divided(runner, std::move(left),
                       [](const Record& /*record*/) { return least_hot_rows; });
      }
      return std::make_shared<CachedIndexMatches<>>(std::move(left), std::move(stored),
                                                    std::move(memory), rule_, state, runner);
    }
    if (way_ == Way::cached) refuse_to_cache(JoinSide::right, runner.environment().resources());
    state.describe("reduce-side", size + ", which is too much to keep in memory");
    return sort_and_merge(std::move(left), std::move(stored), rule_, state, runner);
  }

  std::string explain(std::uint64_t /*left_bytes*/, std::uint64_t right_bytes, JoinKind /*kind*/,
                      Runner& runner) const override {
    constexpr std::array directions{"backward", "forward", "nearest"};
    std::string partners =
        rule_.has_intervals ? "those whose intervals meet" : "those with equal keys";
    if (rule_.as_of) {
      partners = message("as of the key's last field, ",
                         directions.at(static_cast<std::size_t>(*rule_.as_of)),
                         rule_.has_tolerance ? ", within a limit" : "");
    }
    if (rule_.keep) {
      partners += rule_.keep == KeepMatch::first ? "; only the first" : "; only the last";
    }
    return message(explain_way(right_bytes, runner), "\n  partners: ", partners);
  }

 private:
  std::string explain_way(std::uint64_t right_bytes, Runner& runner) const {
    constexpr std::string_view cached =
        "the right side becomes a sorted index in memory, and the left streams past it";
    constexpr std::string_view sorted = "both sides are sorted and merged";
    if (way_ == Way::cached) return message("map-side, as asked: ", cached);
    if (way_ == Way::sorted) return message("reduce-side, as asked: ", sorted);
    if (!may_fit(right_bytes, runner)) {
      return message("reduce-side, probably: ", far_too_large, ", so ", sorted);
    }
    return message("decided while it runs: if it fits, ", cached, "; otherwise ", sorted);
  }

  static constexpr const char* far_too_large = "the right side is far too large for memory";

  bool may_fit(std::uint64_t right_bytes, Runner& runner) const {
    if (way_ != Way::either) return way_ == Way::cached;
    return right_bytes == unknown_size || right_bytes / 2 < runner.environment().resources().budget;
  }

  InexactRule rule_;
  Way way_;
};

MRJOIN_ON_DEMAND void add_rule(JoinSettings& settings, const InexactRule& rule) {
  using Way = JoinStrategy::InexactWay;
  const Way way = settings.strategy->inexact_way();
  const auto* const before = dynamic_cast<const InexactJoin<>*>(settings.strategy.get());
  InexactRule sum = before != nullptr ? before->rule() : rule;
  if (rule.keep) sum.keep = rule.keep;
  if (rule.layout) {
    sum = {rule.layout, rule.has_intervals, rule.as_of, rule.has_tolerance, sum.keep};
  }
  const std::string_view what = sum.as_of           ? "an as-of join"
                                : sum.has_intervals ? "a join on intervals"
                                                    : "a join that keeps one partner";
  if (gives_alone(settings.kind, JoinSide::right, false)) {
    throw UsageError(message(what, " is an inner, left, left-semi or left-anti join, and not a ",
                             name_of(settings.kind), " one"));
  }
  if (way == Way::none) {
    throw UsageError(message("this strategy knows only equal keys, so it cannot run ", what,
                             ": use AutoJoin, MapSideJoin or ReduceSideJoin"));
  }
  if (way == Way::caches_left) throw UsageError(message(what, " can cache only its right side"));
  settings.key_layout = sum.layout;
  settings.strategy = std::make_shared<InexactJoin<>>(std::move(sum), way);
}

}  // namespace mrjoin::detail

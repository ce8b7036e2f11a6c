// One join in one run, as the engine sees it: its settings, and the counts for its report.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/engine/join_tally.hpp"
#include "mrjoin/io/input/item_batch.hpp"
#include "mrjoin/io/input/skipped_rows.hpp"
#include "mrjoin/join/doubtful_keys.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/join_settings.hpp"
#include "mrjoin/join/join_state.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

inline bool has_sample(const SideTally& tally, std::string_view bytes) {
  for (std::size_t i = 0; i < tally.sample_count; ++i) {
    if (tally.samples[i].bytes == bytes) return true;
  }
  return false;
}

// Keeps the smallest keys, in order.
[[gnu::noinline]] inline void add_sample(SideTally& tally, KeySample sample) {
  for (std::size_t i = 0; i < tally.sample_count; ++i) {
    if (sample.bytes < tally.samples[i].bytes) std::swap(sample, tally.samples[i]);
  }
  if (tally.sample_count < SideTally::most_samples) {
    tally.samples[tally.sample_count++] = std::move(sample);
  }
}

class RunningJoin final : public JoinState, public TallyKeeper {
 public:
  explicit RunningJoin(JoinSettings settings)
      : JoinState(settings.kind),
        settings_(std::move(settings)),
        doubtful_keys_(settings_.inexact ? settings_.inexact->rule().layout.get() : nullptr) {}

  const JoinSettings& settings() const { return settings_; }
  // Returns true if the side's unmatched rows must reach the last step, and not only be counted.
  bool gives_unmatched(JoinSide side) const {
    return gives_alone(kind(), side, false) || settings_.sets_unmatched_aside[side];
  }
  // Returns true if the rows that the run gives depend on which of the side's rows have a partner.
  bool needs_marks(JoinSide side) const {
    return gives_unmatched(side) || gives_alone(kind(), side, true);
  }
  DoubtfulKeys& doubtful_keys() { return doubtful_keys_; }
  // A strategy may set this before it reads the side.
  KeyCheck& key_check(JoinSide side) { return key_checks_[side]; }

  // The report will include the lines that a side's reader has skipped.
  void watch(JoinSide side, std::shared_ptr<const SkippedRows> skipped) {
    skipped_[side] = std::move(skipped);
  }

  // Sets the row count of a side for which no task can tell whether a row has partners.
  void count_rows_alone(JoinSide side, std::uint64_t rows) { rows_alone_[side] = rows; }

  // Any task may call these two.
  void add_rows_out(std::uint64_t rows) {
    if (rows_out_.fetch_add(rows) + rows <= settings_.max_rows) return;
    throw GuardError(message("the join gives more than ", counted(settings_.max_rows, "row"),
                             ", the limit set with ", Option::max_rows, "; ", Option::validate,
                             " names a key that repeats"));
  }

  [[gnu::cold]] void add_tally(JoinSide side, const SideTally& tally) {
    if (tally.has_doubtful_keys) doubtful_keys_.add_unknown(side);
    const std::lock_guard lock(mutex_);
    SideTally& sum = tallies_[side];
    sum.matches_known &= tally.matches_known;
    sum.matched += tally.matched;
    sum.unmatched += tally.unmatched;
    sum.null_keys += tally.null_keys;
    sum.filtered += tally.filtered;
    sum.bad_rows += tally.bad_rows;
    sum.blank_rows += tally.blank_rows;
    sum.header_rows += tally.header_rows;
    for (std::size_t i = 0; i < tally.sample_count; ++i) {
      if (!has_sample(sum, tally.samples[i].bytes)) add_sample(sum, tally.samples[i]);
    }
  }

  // Call the remaining functions only while no task is running.
  JoinTally tally() const override {
    return {rows_out_, tally(JoinSide::left), tally(JoinSide::right)};
  }

  void add(const JoinTally& tally) override {
    add_tally(JoinSide::left, tally.left);
    add_tally(JoinSide::right, tally.right);
    add_rows_out(tally.rows_out);
  }

  [[gnu::cold]] SideTally tally(JoinSide side) const {
    SideTally sum = tallies_[side];
    sum.has_doubtful_keys = doubtful_keys_.is_seen(side);
    if (const SkippedRows* const skipped = skipped_[side].get()) {
      sum.bad_rows += skipped->bad;
      sum.blank_rows += skipped->blank;
      sum.header_rows += skipped->headers;
    }
    return sum;
  }

  [[gnu::cold]] UpstreamJoin report(std::string description) const {
    doubtful_keys_.require_no_pair();
    const std::uint64_t filtered = tallies_.left.filtered + tallies_.right.filtered;
    // Each task of an `AutoJoin` decides for itself whether to filter, so the strategy's name is
    // known only at the end.
    const bool became_semi = filtered > 0 && strategy_ == "reduce-side";
    return {.description = std::move(description),
            .strategy = became_semi ? "semi-join" : strategy_,
            .reason = became_semi ? message(reason_, "; a filter of its keys kept ",
                                            counted(filtered, "row"), " out of the shuffle")
                                  : reason_,
            .rows_out = rows_out_,
            .left = side_report(JoinSide::left),
            .right = side_report(JoinSide::right)};
  }

 private:
  [[gnu::cold]] SideReport side_report(JoinSide side) const {
    const SideTally sum = tally(side);
    // Where `rows_alone_` is set, the unmatched rows are those that were settled before they were
    // stored.
    SideReport report{.rows = rows_alone_[side].value_or(sum.matched) + sum.unmatched,
                      .bad_rows = sum.bad_rows,
                      .blank_rows = sum.blank_rows,
                      .matches_known = sum.matches_known && !rows_alone_[side],
                      .header_rows = sum.header_rows};
    if (!report.matches_known) return report;
    report.matched = sum.matched;
    report.unmatched = sum.unmatched;
    report.null_keys = sum.null_keys;
    for (std::size_t i = 0; i < sum.sample_count; ++i) {
      report.unmatched_samples.push_back(sum.samples[i].text);
    }
    return report;
  }

  JoinSettings settings_;
  DoubtfulKeys doubtful_keys_;
  Sides<KeyCheck> key_checks_;
  Sides<std::shared_ptr<const SkippedRows>> skipped_;
  std::atomic<std::uint64_t> rows_out_ = 0;
  std::mutex mutex_;
  Sides<SideTally> tallies_;
  Sides<std::optional<std::uint64_t>> rows_alone_;
};

inline RunningJoin& running(JoinState& state) { return static_cast<RunningJoin&>(state); }
inline const RunningJoin& running(const JoinState& state) {
  return static_cast<const RunningJoin&>(state);
}

}  // namespace mrjoin::detail

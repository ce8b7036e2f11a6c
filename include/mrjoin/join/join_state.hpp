#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/io/origin.hpp"
#include "mrjoin/join/kind.hpp"
#include "mrjoin/join/report.hpp"

namespace mrjoin {

class JoinStrategy;

// On which sides a key may occur only once. Null keys, which match nothing, may repeat.
enum class Cardinality : std::uint8_t { many_to_many, one_to_many, many_to_one, one_to_one };

namespace detail {

struct JoinSettings {
  JoinKind kind = JoinKind::inner;
  std::shared_ptr<const JoinStrategy> strategy{};
  Cardinality cardinality = Cardinality::many_to_many;
  std::uint64_t max_rows = UINT64_MAX;
  // Of a left and a right record with equal keys. Each task has its own copy.
  std::function<bool(std::string_view left, std::string_view right)> predicate{};
  // An encoded key, for people.
  std::function<std::string(std::string_view key)> key_text{};
  // Gets both sides before anything else does, and leaves sources of the same rows in their place.
  std::function<void(Sides<SourcePtr>&, Runner&)> examine{};
};

// An unmatched key, for the report. Of a long one only the start is kept.
struct KeySample {
  static constexpr std::size_t longest = 1000;

  std::string bytes;  // encoded
  std::string text;
  bool is_whole = true;

  auto fields() { return std::tie(bytes, text, is_whole); }
};

struct SideTally {
  static constexpr std::size_t most_samples = 3;

  std::uint64_t matched = 0;
  std::uint64_t unmatched = 0;
  std::uint64_t null_keys = 0;
  std::uint64_t filtered = 0;  // those of the unmatched that were kept out of the shuffle
  std::uint64_t bad_rows = 0;
  std::uint64_t blank_rows = 0;
  std::vector<KeySample> samples;

  auto fields() {
    return std::tie(matched, unmatched, null_keys, filtered, bad_rows, blank_rows, samples);
  }

  bool has_sample(std::string_view bytes) const {
    return std::any_of(samples.begin(), samples.end(),
                       [&](const KeySample& each) { return each.bytes == bytes; });
  }

  [[gnu::noinline]] void sample(std::string_view key, const JoinSettings& settings) {
    const std::string_view bytes = key.substr(0, KeySample::longest);
    if (has_sample(bytes)) return;
    const std::string text = settings.key_text(key);
    const std::string_view shown = front_of(text, KeySample::longest);
    samples.push_back({std::string(bytes), message(shown, shown.size() < text.size() ? "..." : ""),
                       bytes.size() == key.size()});
  }
};

// What has become of a join's rows so far.
class JoinAccount {
 public:
  explicit JoinAccount(JoinSettings settings) : settings_(std::move(settings)) {}

  const JoinSettings& settings() const { return settings_; }

  void add_rows_out(std::uint64_t rows) {
    if (rows_out_.fetch_add(rows) + rows <= settings_.max_rows) return;
    throw GuardError(
        message("the join gives more than ", counted(settings_.max_rows, "row"),
                ", the limit set with --max-rows; --validate names a key that repeats"));
  }

  void add_tally(JoinSide side, const SideTally& tally) {
    const std::lock_guard lock(mutex_);
    SideTally& sum = tallies_[side];
    sum.matched += tally.matched;
    sum.unmatched += tally.unmatched;
    sum.null_keys += tally.null_keys;
    sum.filtered += tally.filtered;
    sum.bad_rows += tally.bad_rows;
    sum.blank_rows += tally.blank_rows;
    for (const KeySample& sample : tally.samples) {
      if (sum.has_sample(sample.bytes)) continue;
      const auto follows = [&](const KeySample& each) { return each.bytes > sample.bytes; };
      sum.samples.insert(std::find_if(sum.samples.begin(), sum.samples.end(), follows), sample);
    }
    sum.samples.resize(std::min(sum.samples.size(), SideTally::most_samples));
  }

  void watch(JoinSide side, std::shared_ptr<const SkippedRows> skipped) {
    skipped_[side] = std::move(skipped);
  }

  // For a side whose rows no task will settle.
  void leave_unsettled(JoinSide side, std::uint64_t rows) { unsettled_[side] = rows; }

  // These three are for when no task is running.
  std::uint64_t rows_out() const { return rows_out_; }

  SideTally tally(JoinSide side) const {
    SideTally sum = tallies_[side];
    if (!skipped_[side]) return sum;
    sum.bad_rows += skipped_[side]->bad;
    sum.blank_rows += skipped_[side]->blank;
    return sum;
  }

  JoinReport report(Counters counters) const {
    const std::uint64_t filtered = tallies_.left.filtered + tallies_.right.filtered;
    // AutoJoin's tasks each decide whether to filter, so only the end tells what it has been.
    const bool became_semi = filtered > 0 && strategy_ == "reduce-side";
    return {.strategy = became_semi ? "semi-join" : strategy_,
            .reason = became_semi ? message(reason_, "; a filter of its keys kept ",
                                            counted(filtered, "row"), " out of the shuffle")
                                  : reason_,
            .rows_out = rows_out_,
            .shuffled_records = static_cast<std::uint64_t>(counters["shuffled_records"]),
            .spilled_bytes = static_cast<std::uint64_t>(counters["spilled_bytes"]),
            .left = report(JoinSide::left),
            .right = report(JoinSide::right),
            .counters = std::move(counters)};
  }

 protected:
  SideReport report(JoinSide side) const {
    const SideTally sum = tally(side);
    std::vector<std::string> samples;
    samples.reserve(sum.samples.size());
    for (const KeySample& sample : sum.samples) samples.push_back(sample.text);
    return {.rows = unsettled_[side].value_or(sum.matched + sum.unmatched),
            .matched = sum.matched,
            .unmatched = sum.unmatched,
            .null_keys = sum.null_keys,
            .bad_rows = sum.bad_rows,
            .blank_rows = sum.blank_rows,
            .unmatched_samples = std::move(samples),
            .matches_known = !unsettled_[side]};
  }

  JoinSettings settings_;
  std::string strategy_ = "custom";
  std::string reason_;
  std::atomic<std::uint64_t> rows_out_ = 0;
  std::mutex mutex_;
  Sides<SideTally> tallies_;
  Sides<std::optional<std::uint64_t>> unsettled_;
  Sides<std::shared_ptr<const SkippedRows>> skipped_;
};

}  // namespace detail

// One join in one run, as a strategy sees it.
// It outlives the source that the strategy returns.
class JoinState : public detail::JoinAccount {
 public:
  using JoinAccount::JoinAccount;

  JoinKind kind() const { return settings_.kind; }

  // For the report: which strategy runs, and why.
  void describe(std::string strategy, std::string reason = {}) {
    strategy_ = std::move(strategy);
    reason_ = std::move(reason);
  }
};

}  // namespace mrjoin

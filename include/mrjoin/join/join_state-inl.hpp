#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/error.hpp"
#include "mrjoin/join/join_state.hpp"

namespace mrjoin {
namespace detail {

inline bool has_sample(const SideTally& tally, std::string_view bytes) {
  return std::any_of(tally.samples.begin(), tally.samples.end(),
                     [&](const KeySample& each) { return each.bytes == bytes; });
}

}  // namespace detail

[[gnu::noinline]] MRJOIN_INLINE void JoinState::sample(std::string_view key,
                                                       detail::SideTally& tally) const {
  using namespace detail;
  const std::string_view bytes = key.substr(0, KeySample::longest);
  if (has_sample(tally, bytes)) return;
  const std::string text = settings_.key_text(key);
  const std::string_view shown = front_of(text, KeySample::longest);
  tally.samples.push_back({std::string(bytes),
                           message(shown, shown.size() < text.size() ? "..." : ""),
                           bytes.size() == key.size()});
}

MRJOIN_INLINE void JoinState::add_rows_out(std::uint64_t rows) {
  if (rows_out_.fetch_add(rows) + rows <= settings_.max_rows) return;
  throw GuardError(detail::message("the join gives more than ",
                                   detail::counted(settings_.max_rows, "row"),
                                   ", the limit set with ", detail::Option::max_rows, "; ",
                                   detail::Option::validate, " names a key that repeats"));
}

MRJOIN_INLINE void JoinState::add_tally(JoinSide side, const detail::SideTally& tally) {
  const std::lock_guard lock(mutex_);
  detail::SideTally& sum = tallies_[side];
  sum.matched += tally.matched;
  sum.unmatched += tally.unmatched;
  sum.null_keys += tally.null_keys;
  sum.filtered += tally.filtered;
  sum.bad_rows += tally.bad_rows;
  sum.blank_rows += tally.blank_rows;
  for (const detail::KeySample& sample : tally.samples) {
    if (has_sample(sum, sample.bytes)) continue;
    const auto follows = [&](const detail::KeySample& each) { return each.bytes > sample.bytes; };
    sum.samples.insert(std::find_if(sum.samples.begin(), sum.samples.end(), follows), sample);
  }
  sum.samples.resize(std::min(sum.samples.size(), detail::SideTally::most_samples));
}

MRJOIN_INLINE UpstreamJoin JoinState::report() const {
  const std::uint64_t filtered = tallies_.left.filtered + tallies_.right.filtered;
  // AutoJoin's tasks each decide whether to filter, so only the end tells what it has been.
  const bool became_semi = filtered > 0 && strategy_ == "reduce-side";
  return {.strategy = became_semi ? "semi-join" : strategy_,
          .reason = became_semi
                        ? detail::message(reason_, "; a filter of its keys kept ",
                                          detail::counted(filtered, "row"), " out of the shuffle")
                        : reason_,
          .rows_out = rows_out_,
          .left = side_report(JoinSide::left),
          .right = side_report(JoinSide::right)};
}

MRJOIN_INLINE SideReport JoinState::side_report(JoinSide side) const {
  const detail::SideTally& sum = tally(side);
  std::vector<std::string> samples;
  samples.reserve(sum.samples.size());
  for (const detail::KeySample& sample : sum.samples) samples.push_back(sample.text);
  return {.rows = unsettled_[side].value_or(sum.matched + sum.unmatched),
          .matched = sum.matched,
          .unmatched = sum.unmatched,
          .null_keys = sum.null_keys,
          .bad_rows = sum.bad_rows,
          .blank_rows = sum.blank_rows,
          .unmatched_samples = std::move(samples),
          .matches_known = !unsettled_[side]};
}

}  // namespace mrjoin

#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/join/join_state.hpp"

namespace mrjoin {
namespace detail {

inline bool has_sample(const SideTally& tally, std::string_view bytes) {
  for (std::size_t i = 0; i < tally.sample_count; ++i) {
    if (tally.samples[i].bytes == bytes) return true;
  }
  return false;
}

[[gnu::noinline]] inline void add_sample(SideTally& tally, KeySample sample) {
  for (std::size_t i = 0; i < tally.sample_count; ++i) {
    if (sample.bytes < tally.samples[i].bytes) std::swap(sample, tally.samples[i]);
  }
  if (tally.sample_count == SideTally::most_samples) return;
  tally.samples[tally.sample_count++] = std::move(sample);
}

}  // namespace detail

[[gnu::noinline]] MRJOIN_INLINE void JoinState::sample(JoinSide side, std::string_view key,
                                                       detail::SideTally& tally) const {
  using namespace detail;
  const std::string_view bytes = key.substr(0, KeySample::longest);
  if (has_sample(tally, bytes)) return;
  const std::string text = settings_.key_text(side, key);
  const std::string_view shown = front_of(text, KeySample::longest);
  add_sample(tally, {std::string(bytes), message(shown, shown.size() < text.size() ? "..." : ""),
                     bytes.size() == key.size()});
}

MRJOIN_INLINE void JoinState::add_rows_out(std::uint64_t rows) {
  if (rows_out_.fetch_add(rows) + rows <= settings_.max_rows) return;
  throw GuardError(detail::message("the join gives more than ",
                                   detail::counted(settings_.max_rows, "row"),
                                   ", the limit set with ", detail::Option::max_rows, "; ",
                                   detail::Option::validate, " names a key that repeats"));
}

[[gnu::cold]] MRJOIN_INLINE void JoinState::add_tally(JoinSide side,
                                                      const detail::SideTally& tally) {
  const std::lock_guard lock(mutex_);
  detail::SideTally& sum = tallies_[side];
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

[[gnu::cold]] MRJOIN_INLINE UpstreamJoin JoinState::report() const {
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

[[gnu::cold]] MRJOIN_INLINE SideReport JoinState::side_report(JoinSide side) const {
  const detail::SideTally& sum = tally(side);
  std::vector<std::string> samples;
  samples.reserve(sum.sample_count);
  for (std::size_t i = 0; i < sum.sample_count; ++i) samples.push_back(sum.samples[i].text);
  if (rows_alone_[side]) {
    // Some may have been settled before they were stored.
    return {.rows = *rows_alone_[side] + sum.unmatched,
            .bad_rows = sum.bad_rows,
            .blank_rows = sum.blank_rows,
            .matches_known = false,
            .header_rows = sum.header_rows};
  }
  return {.rows = sum.matched + sum.unmatched,
          .matched = sum.matched,
          .unmatched = sum.unmatched,
          .null_keys = sum.null_keys,
          .bad_rows = sum.bad_rows,
          .blank_rows = sum.blank_rows,
          .unmatched_samples = std::move(samples),
          .header_rows = sum.header_rows};
}

}  // namespace mrjoin

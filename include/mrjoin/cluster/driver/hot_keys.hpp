// Finds the keys that would give one reducer of a join far more than its share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "mrjoin/cluster/driver/job_draft.hpp"

namespace mrjoin::detail {

// Plans a job whose tasks look at the first keys at a few evenly spaced places of each feed.
inline JobPlan plan_sample(const JobDraft& draft, const Briefing& briefing) {
  constexpr std::size_t places = 8;
  constexpr std::size_t most_planned = 16;
  const std::uint64_t bytes = draft.plan(briefing, briefing.split_size, false).bytes();
  JobPlan job = draft.plan(
      briefing, std::min(briefing.split_size, std::max<std::uint64_t>(bytes / 64, mib)), false);
  job.reducers = 0;
  job.is_sample = true;
  std::vector<std::vector<Split>> of_feed(job.feeds.size());
  for (const Split& split : std::exchange(job.splits, {})) of_feed[split.feed].push_back(split);
  for (const std::vector<Split>& splits : of_feed) {
    const std::size_t planned = splits.empty() ? 0 : splits.back().end_planned;
    const std::size_t all = planned > 0 ? planned : splits.size();
    for (std::size_t place = 0, count = std::min(places, all); place < count; ++place) {
      const std::size_t at = all * place / count;
      Split& split = job.splits.emplace_back(splits[planned > 0 ? 0 : at]);
      if (planned > 0) {
        split.first_planned = at;
        split.end_planned = std::min(at + most_planned, all * (place + 1) / count);
      }
      split.end = std::min<std::uint64_t>(split.end, split.start + mib);
    }
  }
  return job;
}

// What the sample says of one side.
struct SideSample {
  void add(const Note& note) {
    records += note.records;
    bytes += note.bytes;
    for (const auto& [fingerprint, own_bytes] : note.repeated_keys) keys[fingerprint] += own_bytes;
  }

  // Estimates the bytes that the whole side has of a key.
  double bytes_of(std::uint64_t fingerprint) const {
    const auto found = keys.find(fingerprint);
    if (found == keys.end()) return 0;
    return size * static_cast<double>(found->second) / static_cast<double>(bytes);
  }

  std::size_t dataset;
  bool may_spread;
  double size;
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
  std::map<std::uint64_t, std::uint64_t> keys{};  // the sampled bytes of each fingerprint
};

// A key gets so many reducers that none has more of it than a quarter of the average reducer's
// input. But its copies may be only a few times the records that are spread.
inline std::vector<HotKey> choose_hot_keys(const std::array<SideSample, 2>& sides,
                                           std::size_t reducers) {
  constexpr std::uint64_t fewest_records = 16;  // fewer may have come up by chance
  const double most_each = (sides[0].size + sides[1].size) / static_cast<double>(4 * reducers);
  std::map<std::uint64_t, std::pair<double, HotKey>> hot;
  for (std::size_t side = 0; side < 2; ++side) {
    const SideSample& own = sides.at(side);
    for (const auto& [fingerprint, bytes] : own.keys) {
      const std::uint64_t records = bytes / (own.bytes / own.records);  // of an average size
      if (!own.may_spread || records < fewest_records) continue;
      const double spread = own.bytes_of(fingerprint);
      const double copied = std::max(sides.at(1 - side).bytes_of(fingerprint), 1.0);
      const double count = std::min(
          {std::ceil(spread / most_each), 4 * spread / copied, static_cast<double>(reducers)});
      if (count < 2 || spread <= hot[fingerprint].first) continue;
      hot[fingerprint] = {spread, {fingerprint, own.dataset, static_cast<std::size_t>(count)}};
    }
  }
  std::vector<HotKey> keys;
  keys.reserve(hot.size());
  for (const auto& [fingerprint, each] : hot) keys.push_back(each.second);
  return keys;
}

}  // namespace mrjoin::detail

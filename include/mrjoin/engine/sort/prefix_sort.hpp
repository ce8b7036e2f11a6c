// Sorts entries by their `partition`, and then by a `prefix` of their keys.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "mrjoin/core/run/task.hpp"

namespace mrjoin::detail {

template <class Entry>
inline constexpr auto prefix_order = [](const Entry& a, const Entry& b) {
  return a.partition != b.partition ? a.partition < b.partition : a.prefix < b.prefix;
};

// Returns the shift that brings the four bits from the highest set one down to the bottom.
inline int highest_four(std::uint64_t bits) { return std::max(60 - std::countl_zero(bits), 0); }

// One step of an in-place radix sort, on the highest bits in which the entries differ. It then
// gives each bucket to `visit`, or returns false if none differ. A digit is two separate groups of
// four bits, since decimal text differs only in the lower half of each byte.
template <class Entry, class Visit>
bool divide_by_prefix(std::span<Entry> entries, Visit visit) {  // NOLINT(*-recursion)
  std::uint64_t partitions = 0;
  std::uint64_t prefixes = 0;
  for (const Entry& each : entries) {
    partitions |= each.partition ^ entries[0].partition;
    prefixes |= each.prefix ^ entries[0].prefix;
  }
  if ((partitions | prefixes) == 0) return false;
  const std::uint64_t differing = partitions != 0 ? partitions : prefixes;
  const int high = highest_four(differing);
  const int low = highest_four(differing & ((std::uint64_t{1} << high) - 1));
  const auto digit = [&](const Entry& each) -> std::size_t {
    const std::uint64_t word = partitions != 0 ? each.partition : each.prefix;
    return (word >> high & 0xfU) << 4U | (word >> low & 0xfU);
  };
  std::array<std::uint32_t, 257> starts{};
  for (const Entry& each : entries) ++starts[digit(each) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  // Swaps go in sweeps rather than follow cycles, so that their loads overlap.
  std::array next = starts;
  for (bool done = false; !std::exchange(done, true);) {
    for (std::size_t bucket = 0; bucket < 256; ++bucket) {
      for (std::size_t i = next[bucket]; i < starts[bucket + 1]; ++i) {
        std::swap(entries[i], entries[next[digit(entries[i])]++]);
      }
      done &= next[bucket] == starts[bucket + 1];
    }
  }
  for (std::size_t bucket = 0; bucket < 256; ++bucket) {
    const std::size_t size = starts[bucket + 1] - starts[bucket];
    if (size > 1) visit(entries.subspan(starts[bucket], size));
  }
  return true;
}

// NOLINTBEGIN(*-recursion): as deep as a prefix has bytes
template <class Entry>
void sort_prefixes(const Task& task, std::span<Entry> entries) {
  if (entries.size() <= 64) return std::sort(entries.begin(), entries.end(), prefix_order<Entry>);
  task.check_stop();
  divide_by_prefix(entries, [&](std::span<Entry> bucket) { sort_prefixes(task, bucket); });
}
// NOLINTEND(*-recursion)

}  // namespace mrjoin::detail

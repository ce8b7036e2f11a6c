#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin {

MRJOIN_INLINE std::optional<std::size_t> Task::next_split(std::size_t splits) {
  if (split_ && on_split_end_) on_split_end_();
  split_.reset();
  split_in_input_ = SIZE_MAX;
  check_stop();
  std::size_t next = pass_.next_split.load();
  do {
    if (next >= std::min(splits, pass_.end_split)) return std::nullopt;
  } while (!pass_.next_split.compare_exchange_weak(next, next + 1));
  split_in_input_ = pass_.split_base + next;
  return split_ = next;
}

MRJOIN_INLINE void detail::check_stop(const Environment& environment) { environment.check_stop(); }

MRJOIN_INLINE void Task::advance(std::uint64_t bytes) {
  const auto& report = environment_.options().progress;
  if (!report) return;
  pass_.done_bytes += bytes;
  if (const std::unique_lock lock(pass_.progress_mutex, std::try_to_lock); lock) {
    const std::uint64_t done = pass_.done_bytes;
    const std::uint64_t total = pass_.total_bytes;
    report({pass_.number, done, total == unknown_size ? 0 : std::max(done, total)});
  }
}

}  // namespace mrjoin

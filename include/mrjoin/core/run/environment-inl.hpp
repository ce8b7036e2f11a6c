// The members of `Task` that need the whole `Environment`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin {

MRJOIN_INLINE std::optional<std::size_t> Task::next_split(std::size_t splits) {
  for (auto* output = outputs_.first; split_ && output != nullptr; output = output->next) {
    output->end_split();
  }
  split_.reset();
  split_in_input_ = SIZE_MAX;
  check_stop();
  std::size_t next = pass_.next_split.load();
  do {
    if (next - first_split_ >= splits || next >= pass_.end_split) return std::nullopt;
  } while (!pass_.next_split.compare_exchange_weak(next, next + 1));
  split_in_input_ = pass_.split_base + next;
  return split_ = next - first_split_;
}

[[gnu::noinline]] MRJOIN_INLINE std::int64_t& detail::counter(Counts& counts,
                                                              std::string_view name) {
  const auto found = counts.find(name);
  return found != counts.end() ? found->second : counts[std::string(name)];
}

MRJOIN_INLINE void detail::check_stop(const Environment& environment) { environment.check_stop(); }

MRJOIN_INLINE void Task::advance(std::uint64_t bytes) { environment_.progress().advance(bytes); }

}  // namespace mrjoin

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/counts.hpp"

namespace mrjoin {

// The size of an input that cannot be measured before it is read, such as a pipe.
inline constexpr std::uint64_t unknown_size = std::numeric_limits<std::uint64_t>::max();

namespace detail {

class Environment;
struct SharedPass;

// As `Task::check_stop`, for code that has no task.
void check_stop(const Environment& environment);

inline std::uint64_t add_sizes(std::uint64_t a, std::uint64_t b) {
  return a > unknown_size - b ? unknown_size : a + b;
}

}  // namespace detail

// One worker's part in one pass over a source. Only that worker uses it.
class Task {
 public:
  Task(detail::Environment& environment, detail::SharedPass& pass, std::size_t worker)
      : environment_(environment), pass_(pass), worker_(worker) {}

  // Ends the current split and claims the lowest one below `splits` that no task has had.
  // All records of a split must have reached the sink before this is called again.
  std::optional<std::size_t> next_split(std::size_t splits);
  std::optional<std::size_t> split() const { return split_; }

  // Throws if the run was cancelled or has failed elsewhere. Call it in any long loop.
  void check_stop() const { detail::check_stop(environment_); }

  // The task's own share of a counter. The reference stays valid as long as the task.
  std::int64_t& counter(std::string_view name) { return detail::counter(counts_, name); }

  // The rest is for the engine.

  std::size_t worker() const { return worker_; }
  detail::Environment& environment() const { return environment_; }
  detail::SharedPass& pass() const { return pass_; }
  // The split's place in the whole input, of which this process may have only a part.
  std::size_t split_in_input() const { return split_in_input_; }

  const detail::Counts& counts() const { return counts_; }
  void count(std::string_view name, std::uint64_t amount = 1) {
    counter(name) += static_cast<std::int64_t>(amount);
  }

  // Reports that so many more bytes of the source have been read.
  void advance(std::uint64_t bytes);

  // An output sets these. A source that is slow calls `flush_output`, so that its rows show.
  void on_split_end(std::function<void()> callback) { on_split_end_ = std::move(callback); }
  void on_flush(std::function<void()> callback) { on_flush_ = std::move(callback); }
  bool has_live_output() const { return static_cast<bool>(on_flush_); }
  void flush_output() const {
    if (on_flush_) on_flush_();
  }

 private:
  detail::Environment& environment_;
  detail::SharedPass& pass_;
  std::size_t worker_;
  std::optional<std::size_t> split_;
  std::size_t split_in_input_ = SIZE_MAX;
  std::function<void()> on_split_end_;
  std::function<void()> on_flush_;
  detail::Counts counts_;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/run/task-inl.hpp"
#endif

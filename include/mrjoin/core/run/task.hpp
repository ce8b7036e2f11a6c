#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/properties.hpp"

namespace mrjoin {

namespace detail {

using Counts = std::map<std::string, std::int64_t, std::less<>>;

// Returns the counter of that name, which starts at 0 and lasts as long as `counts`.
std::int64_t& counter(Counts& counts, std::string_view name);

class Environment;
struct SharedPass;

// Throws as `Task::check_stop` does, for code that has no task.
void check_stop(const Environment& environment);

// An output that a worker is writing. The reader at the start of the worker's operators signals to
// it.
class TaskOutput : public Interface {
 public:
  virtual void end_split() = 0;
  // Sends on the rows so far. It is called only if `is_live`.
  virtual void flush() = 0;

  bool is_live = false;  // true if rows show at once
  TaskOutput* next = nullptr;
};

// The list of one worker's outputs.
struct TaskOutputs {
  bool has_live() const {
    const TaskOutput* output = first;
    while (output != nullptr && !output->is_live) output = output->next;
    return output != nullptr;
  }

  // A slow reader calls this before it waits.
  void flush_now() const {
    for (TaskOutput* output = first; output != nullptr; output = output->next) {
      if (output->is_live) output->flush();
    }
  }

  TaskOutput* first = nullptr;
};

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

  // Returns the worker's number, from 0.
  std::size_t worker() const { return worker_; }

  // Throws if the run was cancelled or has failed elsewhere. Call it in any long loop.
  void check_stop() const { detail::check_stop(environment_); }

  // Returns this task's part of a counter. The reference stays valid as long as the task.
  std::int64_t& counter(std::string_view name) { return detail::counter(counts_, name); }
  void count(std::string_view name, std::uint64_t amount = 1) {
    counter(name) += static_cast<std::int64_t>(amount);
  }

  // Reports that `bytes` more of the source have been read.
  void advance(std::uint64_t bytes);

 private:
  friend detail::Environment& environment_of(const Task& task) { return task.environment_; }
  friend detail::SharedPass& pass_of(const Task& task) { return task.pass_; }
  friend detail::TaskOutputs& outputs_of(Task& task) { return task.outputs_; }
  // Returns the number in the pass of the current source's split 0. It is not 0 only while the
  // worker reads a later input of a concatenation.
  friend std::size_t& first_split_of(Task& task) { return task.first_split_; }
  friend const detail::Counts& counts_of(const Task& task) { return task.counts_; }
  // Returns the split's number in the whole input, of which this process may have only a part.
  friend std::size_t split_in_input(const Task& task) { return task.split_in_input_; }

  detail::Environment& environment_;
  detail::SharedPass& pass_;
  std::size_t worker_;
  std::optional<std::size_t> split_;
  std::size_t split_in_input_ = SIZE_MAX;
  std::size_t first_split_ = 0;
  detail::TaskOutputs outputs_;
  detail::Counts counts_;
};

}  // namespace mrjoin

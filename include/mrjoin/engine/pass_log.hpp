// Measures the passes of a run, for its report.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

class PassLog {
 public:
  explicit PassLog(Environment& environment) : environment_(environment) {}

  // Attributes the passes that follow to this step. An empty name stands for the output.
  void enter_step(std::string_view name) { step_ = name; }

  // Returns the names of a source's steps, and then that of the step which reads it.
  std::vector<std::string> steps_of(const Lineage& source) const {
    std::vector<std::string> steps(source.steps.size());
    std::copy(source.steps.begin(), source.steps.end(), steps.begin());
    if (!step_.empty() && (steps.empty() || steps.back() != step_)) steps.emplace_back() = step_;
    return steps;
  }

  // Runs `work` as a new pass. `work` returns how many rows it has read. If `bytes` is 0, the pass
  // shows no progress.
  void run_pass(std::vector<std::string> steps, std::uint64_t bytes,
                FunctionRef<std::uint64_t()> work) {
    passes_.push_back({std::move(steps)});
    if (bytes > 0) environment_.progress().begin_pass(name_of(passes_.back()), bytes);
    continue_pass(work);
    environment_.progress().end_pass();
  }

  // Counts work that follows from the last pass, such as merging its sorted runs, as part of it.
  void continue_pass(FunctionRef<std::uint64_t()> work) {
    if (passes_.empty()) passes_.push_back({steps_of({})});
    MemoryPool& pool = environment_.budget();
    pool.peak = pool.reserved.load();
    const std::uint64_t spilled_before = environment_.count_of("spilled_bytes");
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t rows = work();

    PassReport& pass = passes_.back();
    pass.rows += rows;
    pass.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    pass.peak_memory = std::max<std::uint64_t>(pass.peak_memory, pool.peak);
    pass.spilled_bytes += environment_.count_of("spilled_bytes") - spilled_before;
  }

  std::uint64_t rows_of_last_pass() const { return passes_.empty() ? 0 : passes_.back().rows; }

  std::vector<PassReport> take_passes() { return std::exchange(passes_, {}); }

 private:
  Environment& environment_;
  std::string step_;  // a copy, since a run that fails destroys its plan before it leaves the step
  std::vector<PassReport> passes_;
};

}  // namespace mrjoin::detail

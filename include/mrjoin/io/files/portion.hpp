// The splits of an input that this process reads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"

namespace mrjoin::detail {

// By default it is the whole input.
struct Portion {
  std::size_t splits_of(std::size_t all) const { return std::min(count, all); }

  // Calls `read`, to which the task gives just this portion's splits, by their numbers in the whole
  // input. A process that has less than the whole has one worker.
  void restrict(Task& task, FunctionRef<void()> read) const {
    if (count == SIZE_MAX) return read();
    SharedPass& pass = pass_of(task);
    const std::size_t end = std::exchange(pass.end_split, first_split_of(task) + count);
    first_split_of(task) -= first;  // it may wrap around, as only differences count
    read();
    first_split_of(task) += first;
    pass.end_split = end;
  }

  std::vector<std::size_t> inputs{};  // for the lineage
  std::size_t first = 0;
  std::size_t count = SIZE_MAX;
};

}  // namespace mrjoin::detail

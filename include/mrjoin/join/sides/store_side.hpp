#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/join/kind.hpp"

namespace mrjoin::detail {

// On a tie the right one, as a lookup table usually is.
inline JoinSide smaller_side(std::uint64_t left_bytes, std::uint64_t right_bytes) {
  return left_bytes < right_bytes ? JoinSide::left : JoinSide::right;
}

// Shuffles one side, unless it has been shuffled in that way already.
inline DatasetPtr store_side(Runner& runner, SourcePtr side, std::size_t partitions = 0) {
  auto stored = std::dynamic_pointer_cast<Dataset>(side);
  if (stored && !stored->is_sorted() && (partitions == 0 || partitions == stored->splits())) {
    return stored;
  }
  stored.reset();
  Stage stage{.partitions = partitions};
  stage.inputs.push_back(std::move(side));
  return runner.store(std::move(stage), nullptr);
}

}  // namespace mrjoin::detail

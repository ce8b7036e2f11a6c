#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/join/kind.hpp"

namespace mrjoin::detail {

// A tie goes to the right side, which is usually the one that is looked up.
inline JoinSide smaller_side(std::uint64_t left_bytes, std::uint64_t right_bytes) {
  return left_bytes < right_bytes ? JoinSide::left : JoinSide::right;
}

// Shuffles one side, unless it has been shuffled in that way already.
inline DatasetPtr store_side(EngineRunner& runner, SourcePtr side, std::size_t partitions = 0) {
  if (const std::size_t has = side->properties().hash_partitions;
      has > 0 && (partitions == 0 || partitions == has)) {
    return std::static_pointer_cast<Dataset>(std::move(side));
  }
  Stage stage{.partitions = partitions};
  stage.inputs.push_back(std::move(side));
  return runner.store(std::move(stage), nullptr);
}

}  // namespace mrjoin::detail

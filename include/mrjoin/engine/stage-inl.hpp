#pragma once

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/engine/stage.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE void check(const Stage& stage) {
  if (!stage.sorted && (stage.sort_values || stage.by_range || stage.partitioner)) {
    throw UsageError("sort_values, by_range and partitioner need a stage that is sorted");
  }
  if (stage.by_range && stage.partitioner) {
    throw UsageError("a total order chooses the partitions itself, so it takes no partitioner");
  }
}

}  // namespace mrjoin::detail

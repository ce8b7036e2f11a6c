#pragma once

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/join/join_writer.hpp"
#include "mrjoin/join/running_join.hpp"

namespace mrjoin::detail {

// The class of every source whose properties say `has_index`.
class IndexedSide : public Source {
 public:
  IndexedSide() { properties_ = {.is_repeatable = true, .has_index = true}; }

  // Returns the last step of a map-side join, in which the other side streams past the index.
  virtual MatchSourcePtr probe_with(SourcePtr stream, RunningJoin& state) const = 0;
};

}  // namespace mrjoin::detail

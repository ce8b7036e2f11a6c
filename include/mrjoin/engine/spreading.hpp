// Lets a runner share the records of a hot key among reducers.
//
// The key's records on one side are spread over several reducers, and those of the other side are
// copied to each. The key's own reducer, its home, joins its part as usual, and gets a spread
// record if there is any. So it alone knows which of the copied records have a partner. The other
// reducers get theirs as guests.
#pragma once

#include <array>

#include "mrjoin/engine/dataset.hpp"

namespace mrjoin::detail {

// Each array has an entry for the left side, and one for the right.
struct Spreading {
  std::array<const Dataset*, 2> sides;
  std::array<bool, 2> may_spread;
  // For each spread side, the guests of both sides, in one partition. Only a reducer has any.
  std::array<std::array<DatasetPtr, 2>, 2> guests{};
};

}  // namespace mrjoin::detail

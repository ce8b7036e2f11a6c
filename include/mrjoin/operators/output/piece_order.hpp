// What a piece of a partitioned output is sorted by within its folder.
#pragma once

#include <array>
#include <cstdint>

namespace mrjoin::detail {

// A piece's part, and then its place in that. The destination fills it in.
using PieceOrder = std::array<std::uint64_t, 2>;

}  // namespace mrjoin::detail

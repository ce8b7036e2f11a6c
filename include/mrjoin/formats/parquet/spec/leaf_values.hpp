#pragma once

#include <cstddef>
#include <cstdint>

namespace mrjoin::detail::parquet {

// Some neighbouring levels of one leaf, and the values of those that are not null. Those lie side
// by side in their physical type. A boolean is a byte, and a byte array is a `ByteRange`.
struct LeafValues {
  static constexpr std::size_t most_levels = 2048;

  std::size_t levels = 0;
  const std::uint8_t* definitions = nullptr;  // null if each level has a value
  const std::uint8_t* repetitions = nullptr;  // null outside any list
  std::size_t count = 0;
  const char* values = nullptr;            // `count` decoded ones, or else the whole dictionary
  const std::uint32_t* indices = nullptr;  // `count` positions in the dictionary, if it is used

  std::size_t index_of(std::size_t value) const {
    return indices != nullptr ? indices[value] : value;
  }
};

}  // namespace mrjoin::detail::parquet

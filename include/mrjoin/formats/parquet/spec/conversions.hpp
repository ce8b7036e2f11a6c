// Converts values between their physical type and Arrow's layout. The two differ for small
// integers, which are stored wider than they are, and for decimals.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/formats/columns/column_data.hpp"
#include "mrjoin/formats/parquet/spec/column_tree.hpp"

namespace mrjoin::detail::parquet {

inline bool needs_conversion(const Node& leaf) {
  return leaf.type.kind == ColumnType::decimal || leaf.type.width != leaf.width;
}

inline bool is_big_endian(const Node& leaf) { return leaf.element.type >= Physical::bytes; }

// Writes a little-endian signed number with another width.
[[gnu::always_inline]] inline void resize_number(std::string_view from, char* to,
                                                 std::size_t width) {
  const std::size_t kept = std::min(from.size(), width);
  std::fill_n(copy_bytes(to, from.substr(0, kept)), width - kept,
              static_cast<signed char>(from.back()) < 0 ? '\xff' : '\0');
}

// Writes `leaf.type.width` bytes.
[[gnu::always_inline]] inline void to_arrow(const Node& leaf, std::string_view value, char* to) {
  const std::size_t width = leaf.type.width;
  if (!is_big_endian(leaf)) return resize_number(value, to, width);
  require(!value.empty(), "a decimal has no bytes");
  const char sign = static_cast<signed char>(value[0]) < 0 ? '\xff' : '\0';
  for (; value.size() > width; value.remove_prefix(1)) {
    require(value[0] == sign && static_cast<signed char>(value[1] ^ sign) >= 0,
            "a decimal has more digits than its type");
  }
  std::fill_n(std::reverse_copy(value.begin(), value.end(), to), width - value.size(), sign);
}

// Writes `leaf.width` bytes. The leaf must not be a byte array.
inline void to_physical(const Node& leaf, std::string_view value, char* to) {
  if (leaf.type.kind == ColumnType::unsigned_integer) {
    return store(to, static_cast<std::uint32_t>(load_short(value)));
  }
  resize_number(value, to, leaf.width);
  if (is_big_endian(leaf)) std::reverse(to, to + leaf.width);
}

// One physical value, as a column of one row. It points into the value, and so cannot outlive it.
class SingleValue {
 public:
  SingleValue(const Node& leaf, std::string_view value) {
    if (leaf.type.kind == ColumnType::null) return;
    if (needs_conversion(leaf)) to_arrow(leaf, value, converted_.data());
    data_ =
        leaf.type.kind == ColumnType::bytes_pointer
            ? ColumnData(value)
            : ColumnData(leaf.type, needs_conversion(leaf) ? converted_.data() : value.data(), 0);
  }
  SingleValue(const SingleValue&) = delete;
  SingleValue& operator=(const SingleValue&) = delete;

  const ColumnData& data() const { return data_; }

 private:
  std::array<char, 32> converted_{};
  ColumnData data_;
};

}  // namespace mrjoin::detail::parquet

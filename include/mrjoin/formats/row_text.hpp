// Helpers with which rows that are not delimited text provide the accessors of `Row`.
#pragma once

#include <concepts>
#include <cstddef>
#include <deque>
#include <string_view>
#include <type_traits>

#include "mrjoin/core/codec/traits.hpp"
#include "mrjoin/io/text/quoting.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// Buffers for the texts of one row. Each stays where it is until `clear`.
class RowScratch {
 public:
  void clear() { used_ = 0; }

  ByteBuffer& next() {
    if (used_ == buffers_.size()) buffers_.emplace_back();
    buffers_[used_].clear();
    return buffers_[used_++];
  }

 private:
  std::deque<ByteBuffer> buffers_;
  std::size_t used_ = 0;
};

// Returns columns as `Row::text` does, built in `to`.
template <class AnyRow>
std::string_view delimited_text(const AnyRow& row, std::size_t first, std::size_t count,
                                std::string_view delimiter, ByteBuffer& to) {
  for (std::size_t column = first; column < first + count; ++column) {
    if (column > first) to.append(delimiter);
    const std::string_view text = row[column];
    text.empty() && !row.is_null(column) ? to.append(R"("")") : append_field(to, text, delimiter);
  }
  return to.empty() ? "" : to.view();
}

// Parses text as `Row::get` does. Returns false if it is no T.
template <class T>
bool convert_text(std::string_view text, T& value) {
  if constexpr (Text<T>) {
    value = text;
    return true;
  } else {
    return parse_loosely(text, value);
  }
}

// Converts a number. Returns false if it is out of the range of T.
template <class T, class From>
[[gnu::always_inline]] inline bool convert_number(From number, T& value) {
  value = static_cast<T>(number);
  if constexpr (std::integral<T>) return std::cmp_equal(+value, number);
  if constexpr (std::floating_point<From>) {
    return is_finite(value) || !is_finite(number);
  }
  return true;
}

}  // namespace mrjoin::detail

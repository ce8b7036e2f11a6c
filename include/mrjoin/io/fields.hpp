#pragma once

#include <cstddef>
#include <string_view>
#include <tuple>

namespace mrjoin {

// `Count` neighbouring columns of a row that are only passed on, from `Row::fields`. They travel
// as one slice and are never split or parsed, yet text output treats them as `Count` fields.
// A view: it lives as long as the row or the record that it came from.
template <std::size_t Count>
struct Fields {
  static_assert(Count > 0, "mrjoin: Fields<0> holds nothing: write mrjoin::Nothing");

  char delimiter = ',';
  std::string_view text{};  // quoted where RFC 4180 needs it, and nowhere else

  auto fields() { return std::tie(delimiter, text); }
};

namespace detail {

template <class T>
inline constexpr std::size_t fields_count = 0;
template <std::size_t Count>
inline constexpr std::size_t fields_count<Fields<Count>> = Count;

}  // namespace detail
}  // namespace mrjoin

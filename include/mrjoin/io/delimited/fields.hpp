#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "mrjoin/core/codec/record_codec.hpp"

namespace mrjoin {

// `Count` neighbouring columns of a row that are only passed on, from `Row::fields`. They travel as
// one slice and are never split or parsed, yet text output treats them as `Count` fields. It is a
// view, and is valid as long as the row or the record that it came from.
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

template <class T>
struct IsFields : std::bool_constant<(fields_count<T> > 0)> {};

// Fields with commas are stored as they are, so they need no copy. Any others get two bytes in
// front: a line feed, with which no properly quoted text starts, and then their delimiter.
template <std::size_t Count>
struct TopLevelCodec<Fields<Count>> {
  [[gnu::always_inline]] static std::string_view as_is(const Fields<Count>& from) {
    return from.delimiter == ',' && (from.text.empty() || from.text[0] != '\n')
               ? from.text
               : std::string_view();
  }

  [[gnu::always_inline]] static void encode(ByteBuffer& bytes, const Fields<Count>& from,
                                            Encoding /*encoding*/) {
    if (as_is(from).data() == nullptr) bytes.append_raw(std::array{'\n', from.delimiter});
    bytes.append(from.text);
  }

  [[gnu::always_inline]] static void decode(std::string_view bytes, Fields<Count>& to,
                                            Encoding /*encoding*/, Unescaped& /*unescaped*/) {
    const bool marked = !bytes.empty() && bytes[0] == '\n';
    to.delimiter = marked ? bytes[1] : ',';
    bytes.remove_prefix(marked ? 2 : 0);
    to.text = bytes;
  }
};

}  // namespace detail
}  // namespace mrjoin

// How a type of the user's becomes one column of text, and comes back.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/reflection.hpp"
#include "mrjoin/core/messages/error.hpp"

namespace mrjoin {

// Specialise it to make T one column, for `read_as`, `Row::get` and all outputs:
//
//   static std::optional<T> parse(std::string_view text);   // empty if the text is no T
//   static void print(const T& value, std::string& to);     // appends to `to`
//   static std::string describe();                          // optional: as in "is not a postcode"
template <class T>
struct TextForm {};

namespace detail {

template <class T>
concept HasTextForm = requires { TextForm<T>::parse; } || requires { TextForm<T>::print; } ||
                      requires(std::string_view text) { TextForm<T>::parse(text); };

// A string literal as a template argument.
template <std::size_t Size>
struct Literal {
  constexpr Literal(const char (&text)[Size]) {  // NOLINT(*-explicit-*, *-c-arrays)
    std::copy_n(text, Size, letters.begin());
  }
  constexpr std::string_view view() const { return {letters.data(), Size - 1}; }

  std::array<char, Size> letters{};
};

// Returns true if an enumerator has this value. The compiler spells any other as a cast.
template <auto Value>
constexpr bool is_enumerator() {
  constexpr std::string_view text = spelling_of<Value>();
  return text[text.find_last_not_of("0123456789]")] != ')';
}

// Returns true if the enum has each of these values, and not the one after them.
template <class Enum, std::size_t... Value>
constexpr bool has_just(std::index_sequence<Value...> /*values*/) {
  constexpr std::size_t next = sizeof...(Value);
  // Only an enum with a fixed type can hold a value that it does not name.
  if constexpr (requires { Enum{next}; }) {
    if (is_enumerator<Enum{next}>()) return false;
  }
  return (is_enumerator<static_cast<Enum>(Value)>() && ...);
}

using NameList = std::span<const std::string_view>;

// Returns the position of the first name that is `loosely_equal` to the text, or else their number.
MRJOIN_ON_DEMAND std::size_t find_loosely(NameList names, std::string_view text);
MRJOIN_ON_DEMAND std::string one_of(NameList names);
MRJOIN_ON_DEMAND Error unnamed_value(std::int64_t value, NameList names);

}  // namespace detail

// A base for the `TextForm` of an enum. The names are those of its values 0, 1, 2 and so on. A
// field may differ from a name in case.
template <detail::Literal... Names>
class EnumNames {
  static constexpr std::array<std::string_view, sizeof...(Names)> names{Names.view()...};

  template <class Enum>
  static constexpr void check() {
    static_assert(detail::has_just<Enum>(std::make_index_sequence<sizeof...(Names)>()),
                  "mrjoin: EnumNames names the values 0, 1, 2 and so on, and this enum has others: "
                  "list a name for each, or write its TextForm with parse and print");
  }

  // The result of `parse`, which does not know the enum.
  struct Parsed {
    template <class Enum>
      requires std::is_enum_v<Enum>
    operator std::optional<Enum>() const {  // NOLINT(*-explicit-*)
      check<Enum>();
      return index < names.size() ? std::optional(static_cast<Enum>(index)) : std::nullopt;
    }

    std::size_t index;
  };

 public:
  [[gnu::always_inline]] static Parsed parse(std::string_view text) {
    std::size_t index = 0;
    if (((text == Names.view() || (++index, false)) || ...)) return {index};
    return {detail::find_loosely(names, text)};
  }

  template <class Enum>
  static void print(Enum value, std::string& to) {
    check<Enum>();
    const auto number = +static_cast<std::underlying_type_t<Enum>>(value);
    if (static_cast<std::size_t>(number) >= names.size()) {
      throw detail::unnamed_value(static_cast<std::int64_t>(number), names);
    }
    to += names[static_cast<std::size_t>(number)];
  }

  static std::string describe() { return detail::one_of(names); }
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/values/text_form-inl.hpp"
#endif

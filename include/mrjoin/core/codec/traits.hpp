// The kinds of type that keys and values are made of.
#pragma once

#include <array>
#include <compare>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/core/codec/reflection.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {

template <class T>
struct Codec;

// A key or value that holds nothing. It takes no bytes, and no field of text output.
struct Nothing {
  static std::tuple<> fields() { return {}; }
  friend auto operator<=>(Nothing, Nothing) = default;
};

namespace detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Ts>
inline constexpr bool is_instance<Template<Ts...>, Template> = true;

template <class...>
inline constexpr bool never = false;

template <class T>
concept Text = std::same_as<T, std::string> || std::same_as<T, std::string_view>;
template <class T>
concept Optional = is_instance<T, std::optional>;
template <class T>
concept Vector = is_instance<T, std::vector>;
// Matches std::set, std::map and their multi- forms, whose headers are slow to compile.
template <class T>
concept SortedContainer = requires {
  typename T::node_type;
  requires std::is_empty_v<typename T::key_compare>;
};
template <class T>
concept Collection = Vector<T> || SortedContainer<T>;
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

// True if T's Codec is a built-in one that only calls those of T's parts. It is false for a user's
// Codec that derives from a built-in one.
template <class T>
concept EncodedByParts = std::same_as<typename Codec<T>::PartsOf, T>;

// True if T's Codec is a built-in one that writes a single `Number`.
template <class T>
concept EncodedAsNumber = std::same_as<typename Codec<T>::NumberOf, T>;

template <class T>
concept ListsFields = requires(T& value) { value.fields(); };
// True for a struct that `fields_of` can take apart, as an output does.
template <class T>
concept Struct = ListsFields<T> || PlainStruct<T>;
// True for a struct that is taken apart in records too. A user's Codec comes before reflection.
template <class T>
concept HasFields = ListsFields<T> || (std::is_class_v<T> && EncodedByParts<T> && PlainStruct<T>);

template <class From, class To>
concept Widens = requires(From from) { To{from}; };

template <std::size_t Index, class Tuple>
using Element = std::remove_cvref_t<std::tuple_element_t<Index, Tuple>>;

// Calls `visit` with each index below Count, as a constant.
template <std::size_t Count, class Visit>
[[gnu::always_inline]] constexpr void for_each_index(Visit&& visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) MRJOIN_INLINED {
    // Clang allows a fold only 256 terms, and an array may have more elements.
    [[maybe_unused]] const std::array<bool, Count> in_order{
        (visit(std::integral_constant<std::size_t, Index>{}), true)...};
  }(std::make_index_sequence<Count>{});
}

// Returns references to a struct's fields. Its one `fields()` line serves reading and writing,
// whether or not it is marked const.
template <Struct T>
[[gnu::always_inline]] inline auto fields_of(const T& value) {
  if constexpr (ListsFields<T>) {
    return const_cast<T&>(value).fields();
  } else {
    return members_of(const_cast<T&>(value));
  }
}
template <Struct T>
using FieldsOf = decltype(fields_of(std::declval<T&>()));

template <class T>
struct OwningType : std::type_identity<T> {};
// T with every string_view in it replaced by a string. Keys that agree in this have equal bytes.
template <class T>
using Owning = typename OwningType<T>::type;
template <class T>
struct OwningType<const T> : OwningType<T> {};
template <>
struct OwningType<std::string_view> : std::type_identity<std::string> {};
template <class T>
struct OwningType<std::optional<T>> : std::type_identity<std::optional<Owning<T>>> {};
template <class T>
struct OwningType<std::vector<T>> : std::type_identity<std::vector<Owning<T>>> {};
template <class A, class B>
struct OwningType<std::pair<A, B>> : std::type_identity<std::pair<Owning<A>, Owning<B>>> {};
template <class... Ts>
struct OwningType<std::tuple<Ts...>> : std::type_identity<std::tuple<Owning<Ts>...>> {};

template <class T>
struct WithoutOptionalType : std::type_identity<T> {};
template <class T>
struct WithoutOptionalType<std::optional<T>> : std::type_identity<T> {};
template <class T>
using WithoutOptional = typename WithoutOptionalType<T>::type;

// Returns true if `Test` holds for T or for any part of it. `Around` are the structs that enclose
// T, since a struct may hold a vector of itself.
template <template <class> class Test, class T, class... Around>
constexpr bool has_part() {
  if constexpr (Test<T>::value) {
    return true;
  } else if constexpr (Optional<T> || Collection<T>) {
    return has_part<Test, typename T::value_type, Around...>();
  } else if constexpr (TupleLike<T>) {
    bool found = false;
    for_each_index<std::tuple_size_v<T>>(
        [&](auto i) { found |= has_part<Test, Element<i, T>, Around...>(); });
    return found;
  } else if constexpr (HasFields<T> && !(std::same_as<T, Around> || ...)) {
    return has_part<Test, FieldsOf<T>, T, Around...>();
  } else {
    return false;
  }
}

template <class T>
struct IsView : std::is_same<T, std::string_view> {};

// Returns true if a decoded T points into the record that it came from.
template <class T>
constexpr bool holds_view() {
  return has_part<IsView, T>();
}

}  // namespace detail
}  // namespace mrjoin

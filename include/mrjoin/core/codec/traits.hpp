// The kinds of type that keys and values are made of.
#pragma once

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

namespace mrjoin {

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
template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };
template <class T>
concept HasFields = requires(T& value) { value.fields(); };

template <class From, class To>
concept Widens = requires(From from) { To{from}; };

template <std::size_t Index, class Tuple>
using Element = std::remove_cvref_t<std::tuple_element_t<Index, Tuple>>;

// Calls `visit` with each index below Count, as a constant.
template <std::size_t Count, class Visit>
[[gnu::always_inline]] constexpr void for_each_index(Visit&& visit) {
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (visit(std::integral_constant<std::size_t, Index>{}), ...);
  }(std::make_index_sequence<Count>{});
}

// A struct's one `fields()` line serves reading and writing, whether or not it is marked const.
template <HasFields T>
auto fields_of(const T& value) {
  return const_cast<T&>(value).fields();
}
template <HasFields T>
using FieldsOf = decltype(std::declval<T&>().fields());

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

// Returns true if `Test` holds for T or for any part of it.
template <template <class> class Test, class T>
constexpr bool has_part() {
  if constexpr (Test<T>::value) {
    return true;
  } else if constexpr (Optional<T> || Vector<T>) {
    return has_part<Test, typename T::value_type>();
  } else if constexpr (TupleLike<T>) {
    bool found = false;
    for_each_index<std::tuple_size_v<T>>([&](auto i) { found |= has_part<Test, Element<i, T>>(); });
    return found;
  } else if constexpr (HasFields<T>) {
    return has_part<Test, FieldsOf<T>>();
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

// The members of a plain struct, and their names. A struct is plain if it is an aggregate that
//
//   - has at most 64 members, and no base class;
//   - has no member that is an array, a union, a bit-field, a reference or const;
//   - can be built with `{}`, as each of its members can.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

inline constexpr std::size_t most_members = 64;

// Each of these initialises one member of an aggregate. They are never called, but a local type
// needs a definition.
template <std::size_t>
struct AnyMember {
  template <class T>
  operator T() const {
    unreachable();
  }  // NOLINT(*-explicit-*)
};
struct UnionMember {
  template <class T>
    requires std::is_union_v<T>
  operator T() const {
    unreachable();
  }  // NOLINT(*-explicit-*)
};
template <class Derived>
struct AnyBase {
  template <class T>
    requires std::is_base_of_v<T, Derived>
  operator T() const {
    unreachable();
  }  // NOLINT(*-explicit-*)
};

// Returns true if a Last can initialise the member of T that follows `sizeof...(Index)` others.
template <class T, class Last, std::size_t... Index>
constexpr bool takes_after(std::index_sequence<Index...> /*others*/) {
  return requires { T{AnyMember<Index>{}..., Last{}}; };
}

// Returns true if `{}` can stand between that many initialisers. It cannot at the start of an
// array, all of which it would take.
template <class T, std::size_t... Before, std::size_t... After>
constexpr bool takes_braces(std::index_sequence<Before...> /*before*/,
                            std::index_sequence<After...> /*after*/) {
  return requires { T{AnyMember<Before>{}..., {}, AnyMember<After>{}...}; };
}

// Counts the members, and each element of an array. It stops above `most_members`.
template <class T, std::size_t Count = 0>
constexpr std::size_t count_initializers() {
  if constexpr (Count <= most_members &&
                takes_after<T, AnyMember<Count>>(std::make_index_sequence<Count>())) {
    return count_initializers<T, Count + 1>();
  } else {
    return Count;
  }
}

// NOLINTBEGIN(*-macro-*): a structured binding takes no pack
#define MRJOIN_BIND(count, ...)                                                      \
  if constexpr (Count == (count)) {                                                  \
    auto& [__VA_ARGS__] = value;                                                     \
    if constexpr (requires { std::tie(__VA_ARGS__); }) return std::tie(__VA_ARGS__); \
  }
#define MRJOIN_EIGHT(n) a##n, b##n, c##n, d##n, e##n, f##n, g##n, h##n
#define MRJOIN_BIND_EIGHT_MORE(count, ...)                  \
  MRJOIN_BIND((count) + 1, __VA_ARGS__ a)                   \
  MRJOIN_BIND((count) + 2, __VA_ARGS__ a, b)                \
  MRJOIN_BIND((count) + 3, __VA_ARGS__ a, b, c)             \
  MRJOIN_BIND((count) + 4, __VA_ARGS__ a, b, c, d)          \
  MRJOIN_BIND((count) + 5, __VA_ARGS__ a, b, c, d, e)       \
  MRJOIN_BIND((count) + 6, __VA_ARGS__ a, b, c, d, e, f)    \
  MRJOIN_BIND((count) + 7, __VA_ARGS__ a, b, c, d, e, f, g) \
  MRJOIN_BIND((count) + 8, __VA_ARGS__ a, b, c, d, e, f, g, h)
#define MRJOIN_32 MRJOIN_EIGHT(1), MRJOIN_EIGHT(2), MRJOIN_EIGHT(3), MRJOIN_EIGHT(4)

// Returns a tuple of references to the `Count` members, or void if one is a bit-field.
template <std::size_t Count, class T>
[[gnu::always_inline]] constexpr auto tie_members([[maybe_unused]] T& value) {
  if constexpr (Count == 0) return std::tie();
  MRJOIN_BIND_EIGHT_MORE(0, )
  MRJOIN_BIND_EIGHT_MORE(8, MRJOIN_EIGHT(1), )
  MRJOIN_BIND_EIGHT_MORE(16, MRJOIN_EIGHT(1), MRJOIN_EIGHT(2), )
  MRJOIN_BIND_EIGHT_MORE(24, MRJOIN_EIGHT(1), MRJOIN_EIGHT(2), MRJOIN_EIGHT(3), )
  MRJOIN_BIND_EIGHT_MORE(32, MRJOIN_32, )
  MRJOIN_BIND_EIGHT_MORE(40, MRJOIN_32, MRJOIN_EIGHT(5), )
  MRJOIN_BIND_EIGHT_MORE(48, MRJOIN_32, MRJOIN_EIGHT(5), MRJOIN_EIGHT(6), )
  MRJOIN_BIND_EIGHT_MORE(56, MRJOIN_32, MRJOIN_EIGHT(5), MRJOIN_EIGHT(6), MRJOIN_EIGHT(7), )
}

#undef MRJOIN_32
#undef MRJOIN_BIND_EIGHT_MORE
#undef MRJOIN_EIGHT
#undef MRJOIN_BIND
// NOLINTEND(*-macro-*)

// Returns true if a structured binding with a name for each index fits T.
template <class T, std::size_t... Index>
constexpr bool binds_each(std::index_sequence<Index...> all) {
  using std::make_index_sequence;
  constexpr std::size_t count = sizeof...(Index);
  return count <= most_members && !takes_after<T, AnyBase<T>>(make_index_sequence<0>()) &&
         !takes_braces<T>(all, make_index_sequence<0>()) &&
         !(takes_after<T, UnionMember>(make_index_sequence<Index>()) || ...) &&
         (takes_braces<T>(make_index_sequence<Index>(), make_index_sequence<count - Index - 1>()) &&
          ...);
}

template <class T>
concept PlainStruct =
    std::is_class_v<T> && !requires { std::tuple_size<T>::value; } && std::is_aggregate_v<T> &&
    requires { T{}; } && std::is_move_assignable_v<T> &&
    binds_each<T>(std::make_index_sequence<count_initializers<T>()>()) &&
    !std::is_void_v<decltype(tie_members<count_initializers<T>()>(std::declval<T&>()))>;

template <PlainStruct T>
[[gnu::always_inline]] constexpr auto members_of(T& value) {
  return tie_members<count_initializers<T>()>(value);
}

// Room for a T that is never built. Its members have constant addresses.
template <class T>
union Unbuilt {
  constexpr Unbuilt() : nothing() {}
  constexpr ~Unbuilt() {}  // NOLINT(*-use-equals-default): that would be deleted

  char nothing;
  T object;
};

template <class T>
inline constexpr Unbuilt<T> unbuilt;

// Clang before 18 takes the address of a member as a template argument only inside a struct.
template <class T>
struct AddressOf {
  const T* member;
};

// Returns a text whose last word is the name of the value, or of the member that it points to.
template <auto Value>
constexpr const char* spelling_of() {
  return MRJOIN_FUNCTION_NAME;
}

// Returns the `spelling_of` each member.
template <PlainStruct T>
constexpr auto member_spellings() {
  constexpr std::size_t count = count_initializers<T>();
  return []<std::size_t... Index>(std::index_sequence<Index...>) {
    using Members = decltype(members_of(std::declval<T&>()));
    return std::array<const char*, count>{
        spelling_of<AddressOf<std::remove_reference_t<std::tuple_element_t<Index, Members>>>{
            std::addressof(std::get<Index>(tie_members<count>(unbuilt<T>.object)))}>()...};
  }(std::make_index_sequence<count>());
}

}  // namespace mrjoin::detail

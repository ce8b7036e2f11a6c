// Finds out whether a struct's `fields()` lists all of its members.
#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/codec.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// Each of these initialises one member of an aggregate. They are never called, but a local type
// needs a definition.
struct EmptyMember {
  template <class T>
    requires std::is_empty_v<T>
  operator T() const {
    unreachable();
  }  // NOLINT(*-explicit-*)
};
template <class Derived>
struct BaseClass {
  template <class T>
    requires(std::is_base_of_v<T, Derived> && !std::is_empty_v<T>)
  operator T() const {
    unreachable();
  }  // NOLINT(*-explicit-*)
};

// Counts the non-empty members from index `First` on, up to `Most` of them.
template <class T, std::size_t Most, std::size_t First = 0>
constexpr std::size_t count_members() {
  constexpr std::make_index_sequence<First> before;
  if constexpr (Most == 0 || !takes_after<T, AnyMember<First>>(before)) {
    return 0;
  } else if constexpr (takes_after<T, EmptyMember>(before)) {
    return count_members<T, Most, First + 1>();
  } else {
    return 1 + count_members<T, Most - 1, First + 1>();
  }
}

template <class T>
concept StructWithFields = ListsFields<T> && EncodedByParts<T> && !TupleLike<T>;

template <class T>
struct OmitsMember : std::false_type {};
template <StructWithFields T>
  requires std::is_aggregate_v<T>
struct OmitsMember<T> {
  static constexpr std::size_t listed = std::tuple_size_v<FieldsOf<T>>;
  static constexpr bool value = count_members<T, listed + 1>() > listed;
};

// True if a struct omits a member or its members cannot be counted, or a class has a user's Codec.
template <class T>
struct MayOmitMember : std::bool_constant<std::is_class_v<T> && !Text<T> && !EncodedByParts<T> &&
                                          !EncodedAsNumber<T>> {};
// A view in a plain struct would point into the record, and no longer at the text that it had.
template <HasFields T>
  requires(!ListsFields<T>)
struct MayOmitMember<T> : std::bool_constant<holds_view<T>()> {};
template <StructWithFields T>
struct MayOmitMember<T> {
  static constexpr bool value = !std::is_aggregate_v<T> || OmitsMember<T>::value ||
                                takes_after<T, BaseClass<T>>(std::index_sequence<>());
};

// Returns true if `Test` holds for T or for any encoded part of it. Unlike `has_part`, it does not
// look into a type that has a Codec of its own.
template <template <class> class Test, class T, class... Around>
constexpr bool has_encoded_part() {
  if constexpr (Test<T>::value) {
    return true;
  } else if constexpr (!EncodedByParts<T> ||
                       (std::same_as<T, Around> || ...)) {  // NOLINT(*-branch-clone)
    return false;
  } else if constexpr (Optional<T> || Collection<T>) {
    return has_encoded_part<Test, typename T::value_type, Around...>();
  } else if constexpr (TupleLike<T>) {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return (has_encoded_part<Test, Element<Index, T>, Around...>() || ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (HasFields<T>) {
    return has_encoded_part<Test, FieldsOf<T>, T, Around...>();
  } else {
    return false;
  }
}

// Returns true if a decoded T is sure to lack a member that the encoded one had.
template <class T>
constexpr bool loses_members() {
  return has_encoded_part<OmitsMember, T>();
}
// Returns true if a decoded T might lack such a member.
template <class T>
constexpr bool may_lose_members() {
  return has_encoded_part<MayOmitMember, T>();
}

}  // namespace mrjoin::detail

// Elements of a container that outlives the run travel as their addresses. So an item has two
// types:
//
//   carried    Joined<int, Address<Order>, optional<Address<Customer>>>    what the engine moves
//   resolved   Joined<int, Order, optional<Customer>>                      what the user gets
//
// For an item with no addresses they are the same.
#pragma once

#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/codec.hpp"

namespace mrjoin {
namespace detail {

template <class T>
struct Address {
  const T* element = nullptr;
};

// True for a step's item, such as a pair or a `Joined`. Its template arguments are the types of its
// parts, which `parts_of` returns in order.
template <class T>
inline constexpr bool is_composite = is_instance<T, std::pair>;

template <class T>
[[gnu::always_inline]] inline auto parts_of(T& item) {
  if constexpr (is_instance<std::remove_const_t<T>, std::pair>) {
    return std::tie(item.first, item.second);
  } else {
    return std::tie(item.key, item.left, item.right);
  }
}

// The type of an optional or a composite after `Change` has been applied to each of its parts.
template <template <class> class Change, class T>
struct ChangedParts;
template <template <class> class Change, template <class...> class Whole, class... Parts>
struct ChangedParts<Change, Whole<Parts...>> {
  using type = Whole<typename Change<Parts>::type...>;
};

template <class T>
concept HasParts = Optional<T> || is_composite<T>;

template <class Carried>
struct ResolvedType : std::type_identity<Carried> {};
template <class T>
struct ResolvedType<Address<T>> : std::type_identity<T> {};
template <HasParts Carried>
struct ResolvedType<Carried> : ChangedParts<ResolvedType, Carried> {};

template <class Carried>
using Resolved = typename ResolvedType<Carried>::type;

template <class Carried>
inline constexpr bool has_addresses = !std::is_same_v<Carried, Resolved<Carried>>;

// The type that a value travels to a reducer as. A reducer knows only the resolved type, so that
// must decide: the parts that have no Codec are addresses, and all others are encoded.
template <class T>
struct ForReducerType : std::conditional<lacks_codec<T>(), Address<T>, T> {};
template <class T>
struct ForReducerType<const T> : ForReducerType<T> {};  // the key of a map's element
template <HasParts T>
  requires(lacks_codec<T>())
struct ForReducerType<T> : ChangedParts<ForReducerType, T> {};

template <class T>
using ForReducer = typename ForReducerType<T>::type;

// Converts to the result of `make`, so that `emplace` constructs it directly and saves a move.
template <class Make>
struct MadeInPlace {
  Make make;
  operator std::invoke_result_t<const Make&>() const { return make(); }  // NOLINT(*-explicit-*)
};
template <class Make>
MadeInPlace(Make) -> MadeInPlace<Make>;

// Converts an item between forms that differ in which parts are addresses. Returns a reference
// where no copy is needed.
template <class To, class From>
[[gnu::always_inline]] inline decltype(auto) convert(const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    return from;
  } else if constexpr (is_instance<From, Address>) {
    return convert<To>(*from.element);
  } else if constexpr (is_instance<To, Address>) {
    return To{std::addressof(from)};
  } else if constexpr (Optional<To>) {
    if (!from) return To();
    return To(std::in_place, convert<typename To::value_type>(*from));
  } else {
    return [&]<template <class...> class Whole, class... Parts>(Whole<Parts...>* /*type*/) {
      return std::apply([](const auto&... part) { return To{convert<Parts>(part)...}; },
                        parts_of(from));
    }(static_cast<To*>(nullptr));
  }
}

// Does the same as `to = convert<To>(from)`, but strings in `to` keep their capacity.
template <class To, class From>
[[gnu::always_inline]] inline void assign_resolved(To& to, const From& from) {
  if constexpr (!has_addresses<From> || is_instance<From, Address>) {
    to = convert<To>(from);
  } else if constexpr (Optional<To>) {
    if (to && from) return assign_resolved(*to, *from);
    to = convert<To>(from);
  } else {
    const auto parts = parts_of(to);
    for_each_index<std::tuple_size_v<decltype(parts)>>(
        [&](auto i) { assign_resolved(std::get<i>(parts), std::get<i>(parts_of(from))); });
  }
}

// Returns true if the resolved item is default-constructible. It asks each part, because a `Joined`
// itself always seems to be.
template <class Carried>
constexpr bool has_default() {
  if constexpr (is_composite<Carried>) {
    return []<template <class...> class Whole, class... Parts>(Whole<Parts...>* /*type*/) {
      return (has_default<Parts>() && ...);
    }(static_cast<Carried*>(nullptr));
  } else {
    return Optional<Carried> || std::is_default_constructible_v<Resolved<Carried>>;
  }
}

// Resolves one item after another into the same object, which is valid until the next.
template <class Carried>
class Resolver {
  using Item = Resolved<Carried>;

 public:
  [[gnu::always_inline]] Item& operator()(const Carried& from) {
    if constexpr (std::is_copy_assignable_v<Item> && !std::is_trivially_destructible_v<Item>) {
      if (item_) return assign_resolved(*item_, from), *item_;
    }
    return item_.emplace(MadeInPlace{[&]() -> Item { return convert<Item>(from); }});
  }

 private:
  std::optional<Item> item_;
};

// Prefetches the elements that `convert` will copy.
template <class Carried>
[[gnu::always_inline]] inline void prefetch_elements(const Carried& item) {
  if constexpr (is_instance<Carried, Address>) {
    prefetch(item.element);
    prefetch(reinterpret_cast<const char*>(item.element + 1) - 1);
  } else if constexpr (has_addresses<Carried> && Optional<Carried>) {
    if (item) prefetch_elements(*item);
  } else if constexpr (has_addresses<Carried>) {
    std::apply([](const auto&... part) { (prefetch_elements(part), ...); }, parts_of(item));
  }
}

// The type that the values of an `Input` or a `LookupTable` travel as.
template <class Side>
struct CarriedBy {
  using type = typename Side::Carried;
};

template <class Side>
using CarriedValue = typename CarriedBy<Side>::type;

}  // namespace detail

template <class T>
struct Codec<detail::Address<T>> {
  [[gnu::always_inline]] static void encode(Encoder& out, detail::Address<T> from) {
    out.bytes_.append_raw(static_cast<const void*>(from.element));
  }
  [[gnu::always_inline]] static void decode(Decoder& in, detail::Address<T>& to) {
    to.element = static_cast<const T*>(in.take_raw<const void*>());
  }
};

}  // namespace mrjoin

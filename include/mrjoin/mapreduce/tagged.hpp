#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "mrjoin/core/codec/signature.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/operators/record_writer.hpp"

namespace mrjoin {
namespace detail {

// The result of `Tagged::as`. It refers to an lvalue, so that writing it copies no string.
template <std::size_t Index, class From>
struct Alternative {
  static constexpr std::size_t index = Index;
  From value;
};

}  // namespace detail

// A value that says which input it came from, for a reducer that joins. The types may repeat.
// A reducer meets a key's values in the order of their tags.
template <class... Ts>
class Tagged {
 public:
  static_assert(sizeof...(Ts) > 0 && sizeof...(Ts) <= detail::max_tags,
                "mrjoin: Tagged takes from 1 to 128 types");

  template <std::size_t Index>
  using Type = std::tuple_element_t<Index, std::tuple<Ts...>>;

  // Tags a value for writing, as in `context.write(key, Side::as<0>(value))`.
  template <std::size_t Index, class From = detail::Braced<Type<Index>>>
  static detail::Alternative<Index, From> as(From&& value) {
    return {std::forward<From>(value)};
  }

  Tagged() = default;
  template <std::size_t Index, class From>
  Tagged(const detail::Alternative<Index, From>& from)  // NOLINT(*-explicit-*)
      : variant_(std::in_place_index<Index>, from.value) {}

  std::size_t index() const { return variant_.index(); }

  // Throws std::bad_variant_access if the value has another tag.
  template <std::size_t Index>
  const Type<Index>& get() const {
    return std::get<Index>(variant_);
  }

  template <class Visit>
  decltype(auto) visit(Visit&& function) const {
    return std::visit(std::forward<Visit>(function), variant_);
  }

  friend bool operator==(const Tagged&, const Tagged&) = default;

 private:
  friend struct Codec<Tagged>;

  std::variant<Ts...> variant_;
};

// The tag is the first byte.
template <class... Ts>
struct Codec<Tagged<Ts...>> {
  template <std::size_t Index, class From>
  static void encode(Encoder& out, const detail::Alternative<Index, From>& from) {
    out(std::uint8_t{Index});
    Codec<typename Tagged<Ts...>::template Type<Index>>::encode(out, from.value);
  }

  template <class... Us>
  static void encode(Encoder& out, const Tagged<Us...>& from) {
    detail::for_each_index<sizeof...(Ts)>([&](auto i) {
      if (from.index() == i) encode(out, Tagged<Us...>::template as<i>(from.template get<i>()));
    });
  }

  static void decode(Decoder& in, Tagged<Ts...>& to) {
    std::uint8_t index = 0;
    in(index);
    detail::for_each_index<sizeof...(Ts)>([&](auto i) {
      if (index != i) return;
      in(to.index() == i ? std::get<i>(to.variant_) : to.variant_.template emplace<i>());
    });
  }
};

template <class... Ts>
inline constexpr bool detail::starts_with_tag<Tagged<Ts...>> = true;

template <class... Ts>
struct detail::NamedWrapper<Tagged<Ts...>> {
  static constexpr std::string_view name = "tagged";
  using Parts = std::tuple<Ts...>;
};

template <class... Ts>
struct detail::IsView<Tagged<Ts...>> : std::bool_constant<(detail::holds_view<Ts>() || ...)> {};

template <class... Ts>
struct detail::OwningType<Tagged<Ts...>> {
  using type = Tagged<Owning<Ts>...>;
};

}  // namespace mrjoin

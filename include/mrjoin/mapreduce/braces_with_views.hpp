// Lets `write` take `{view, 3}` for a struct that has a std::string where the view stands.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/mapreduce/key_nullness.hpp"

namespace mrjoin::detail {

template <class T>
concept TextView = std::same_as<WithoutOptional<T>, std::string_view>;

// These two stand for an argument in the struct's own braces.
template <class From>
struct AnyNumber {
  template <class To>
    requires std::is_arithmetic_v<To>
  operator To() const {  // NOLINT(*-explicit-*)
    return without_narrowing<To>(number);
  }
  From number;
};

template <class From>
struct ViewOrCopy {
  operator From() const { return view; }                        // NOLINT(*-explicit-*)
  operator Owning<From>() const { return Owning<From>(view); }  // NOLINT(*-explicit-*)
  From view;
};

template <bool MayCopy, class From>
decltype(auto) as_member(const From& from) {
  if constexpr (std::is_arithmetic_v<From>) {
    return AnyNumber<From>{from};
  } else if constexpr (MayCopy && TextView<From>) {
    return ViewOrCopy<From>{from};
  } else {
    return from;
  }
}

template <class T, bool MayCopy, class... Arguments>
concept FillsBraces = requires(const Arguments&... each) { T{as_member<MayCopy>(each)...}; };

template <class Fields, class... Arguments>
inline constexpr bool one_for_each_field = false;
template <class... Fields, class... Arguments>
  requires(sizeof...(Fields) == sizeof...(Arguments))
inline constexpr bool one_for_each_field<std::tuple<Fields...>, Arguments...> =
    ((std::is_constructible_v<std::remove_cvref_t<Fields>, const Arguments&> &&
      !narrows<std::remove_cvref_t<Fields>, Arguments>()) &&
     ...);

// Refers to the arguments in the braces, which last until `write` returns. It asks nothing of T
// until it is given a view, since T's `fields()` may not have been compiled where `write` is
// called.
template <class T>
class BracesWithViews {
  static constexpr std::size_t most_arguments = 32;
  using Addresses = std::array<const void*, most_arguments>;

 public:
  // This accepts only braces that the struct itself does not take.
  template <class... Arguments>
    requires(TextView<Arguments> || ...) && std::is_aggregate_v<T> && HasFields<T> &&
                (sizeof...(Arguments) <= most_arguments) &&
                (!FillsBraces<T, false, Arguments...>) && FillsBraces<T, true, Arguments...>
  BracesWithViews(const Arguments&... each)  // NOLINT(*-explicit-*)
      : arguments_{std::addressof(each)...},
        write_(write<Arguments...>),
        classify_(classify<Arguments...>) {}

  void encode(Encoder& out) const { write_(arguments_, &out); }
  friend bool has_null_part(const BracesWithViews& key) {
    return key.write_(key.arguments_, nullptr);
  }

  friend Nullness nullness_of(const BracesWithViews& key, const RecordWriter& writer) {
    return key.classify_(key.arguments_, writer);
  }

 private:
  template <class... Arguments>
  static auto arguments_at(const Addresses& addresses) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::tie(*static_cast<const Arguments*>(addresses[Index])...);
    }(std::index_sequence_for<Arguments...>());
  }

  template <class... Arguments>
  static Nullness classify(const Addresses& addresses, const RecordWriter& writer) {
    return nullness_of(arguments_at<Arguments...>(addresses), writer);
  }

  // Encodes the arguments. If `out` is null, it only returns whether they would make a null key.
  template <class... Arguments>
  static bool write(const Addresses& addresses, Encoder* out) {
    const auto arguments = arguments_at<Arguments...>(addresses);
    const auto write_as = [out]<class As>(std::type_identity<As> /*type*/, const auto& from) {
      if (out != nullptr) Codec<As>::encode(*out, from);
      return out == nullptr && has_null_part(from);
    };
    // Braces list the members in declaration order. The struct is built, with copies, only if
    // `fields()` has another order.
    if constexpr (EncodedByParts<T> && one_for_each_field<FieldsOf<T>, Arguments...> &&
                  !requires(const Arguments&... each) { T{as_member<true>(each)..., {}}; }) {
      static const bool in_order = has_fields_in_order();
      if (in_order) return write_as(std::type_identity<FieldsOf<T>>(), arguments);
    }
    const auto build = [](const auto&... each) { return T{as_member<true>(each)...}; };
    return write_as(std::type_identity<T>(), std::apply(build, arguments));
  }

  static bool has_fields_in_order() {
    const auto ascend = [](const auto&... field) {
      const std::initializer_list<const void*> addresses{std::addressof(field)...};
      return std::is_sorted(addresses.begin(), addresses.end(), std::less<>());
    };
    T any{};
    return std::apply(ascend, fields_of(any));
  }

  Addresses arguments_;
  bool (*write_)(const Addresses&, Encoder*);
  Nullness (*classify_)(const Addresses&, const RecordWriter&);
};

}  // namespace mrjoin::detail

template <class T>
struct mrjoin::Codec<mrjoin::detail::BracesWithViews<T>> {
  static void encode(Encoder& out, const detail::BracesWithViews<T>& from) { from.encode(out); }
};

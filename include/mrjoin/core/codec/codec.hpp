// How keys and values become bytes and come back.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/core/assign_text.hpp"
#include "mrjoin/core/codec/encoding.hpp"
#include "mrjoin/core/codec/traits.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {

// Encodes and decodes a T. It covers numbers, enums, times, strings, optionals, tuples, arrays,
// vectors, sets, maps, plain structs (core/codec/reflection.hpp), and any other struct with
//
//   auto fields() { return std::tie(a, b); }
//
// For a type that you cannot change, specialise it with the same two functions. Keys sort by the
// values that `encode` writes, in that order.
template <class T>
struct Codec {
  using PartsOf = T;

  static void encode(Encoder& out, const T& value) {
    static_assert(detail::Struct<T>,
                  "mrjoin: this type has no Codec: give it `auto fields() { return std::tie(a, b); "
                  "}` or specialise mrjoin::Codec for it");
    if constexpr (detail::Struct<T>) out(detail::fields_of(value));
  }

  static void decode(Decoder& in, T& value) {
    if constexpr (detail::Struct<T>) {
      std::apply(
          [&](auto&&... field) {
            static_assert((std::is_lvalue_reference_v<decltype(field)> && ...),
                          "mrjoin: fields() must return references: write `std::tie(a, b)`");
            in(const_cast<std::remove_cvref_t<decltype(field)>&>(field)...);
          },
          detail::fields_of(value));
    }
  }
};

namespace detail {

template <class T, class From>
T without_narrowing(const From& from);

// A number in a braced tuple. std::tuple's own constructor would narrow it silently.
template <class T>
struct Unnarrowed {
  template <class From>
    requires Widens<From, T> || std::is_arithmetic_v<From>
  Unnarrowed(From from) : value(without_narrowing<T>(from)) {}  // NOLINT(*-explicit-*)
  T value;
};

template <class T, class From>
T without_narrowing(const From& from) {
  if constexpr (std::same_as<From, Unnarrowed<T>>) {
    return from.value;
  } else {
    constexpr bool fits = Widens<From, T>;
    static_assert(fits,
                  "mrjoin: write() would narrow this number: declare the wider type, or cast it");
    return static_cast<T>(from);
  }
}

// Returns true if T or a part of it has no Codec, so that the mistake can be reported where it is
// made and not deep inside a Codec. `Around` are the structs that enclose T.
template <class T, class... Around>
constexpr bool lacks_codec() {
  if constexpr (!EncodedByParts<T> || (std::same_as<T, Around> || ...)) {
    return false;
  } else if constexpr (Optional<T> || Collection<T>) {
    return lacks_codec<typename T::value_type, Around...>();
  } else if constexpr (TupleLike<T>) {
    bool any = false;
    for_each_index<std::tuple_size_v<T>>(
        [&](auto i) { any |= lacks_codec<Element<i, T>, Around...>(); });
    return any;
  } else if constexpr (HasFields<T>) {
    return lacks_codec<FieldsOf<T>, T, Around...>();
  } else {
    return true;
  }
}

// This is larger than any fixed size, and small enough that sums of it do not overflow.
inline constexpr std::size_t size_varies = std::size_t{1} << 32U;

// Returns the encoded size that every T has, or at least `size_varies` if sizes differ.
template <class T>
constexpr std::size_t fixed_size() {
  if constexpr (EncodedAsNumber<T>) {
    using Number = Codec<T>::Number;
    return std::is_arithmetic_v<Number> && sizeof(Number) <= 8 ? sizeof(Number) : size_varies;
  } else if constexpr (EncodedByParts<T> && TupleLike<T>) {
    std::size_t sum = 0;
    for_each_index<std::tuple_size_v<T>>([&](auto i) { sum += fixed_size<Element<i, T>>(); });
    return sum;
  } else if constexpr (EncodedByParts<T> && HasFields<T>) {
    return fixed_size<FieldsOf<T>>();
  } else {
    return size_varies;
  }
}

// Returns true if a T is only numbers and texts, in optionals, tuples and structs.
template <class T>
constexpr bool is_flat() {
  if constexpr (Text<T> || fixed_size<T>() < size_varies) {
    return true;
  } else if constexpr (EncodedByParts<T> && Optional<T>) {
    return is_flat<typename T::value_type>();
  } else if constexpr (EncodedByParts<T> && TupleLike<T>) {
    bool all = true;
    for_each_index<std::tuple_size_v<T>>([&](auto i) { all &= is_flat<Element<i, T>>(); });
    return all;
  } else if constexpr (EncodedByParts<T> && HasFields<T>) {
    return is_flat<FieldsOf<T>>();
  } else {
    return false;
  }
}

// Returns at least as many bytes as a flat value takes in `Encoding::value`.
template <class T>
std::size_t most_bytes_of([[maybe_unused]] const T& value) {
  if constexpr (fixed_size<T>() < size_varies) {
    return fixed_size<T>();
  } else if constexpr (Text<T>) {
    return most_length_bytes + value.size();
  } else if constexpr (Optional<T>) {
    return 1 + (value ? most_bytes_of(*value) : 0);
  } else if constexpr (TupleLike<T>) {
    return std::apply([](const auto&... part) { return (most_bytes_of(part) + ... + 0); }, value);
  } else {
    return most_bytes_of(fields_of(value));
  }
}

// Returns true if writing a From as a T would narrow any number in it.
template <class T, class From>
constexpr bool narrows() {
  if constexpr (Optional<T>) {
    return narrows<typename T::value_type, WithoutOptional<From>>();
  } else if constexpr (Vector<T> && Vector<From>) {
    return narrows<typename T::value_type, typename From::value_type>();
  } else if constexpr (TupleLike<T> && TupleLike<From>) {
    bool any = false;
    for_each_index<std::min(std::tuple_size_v<T>, std::tuple_size_v<From>)>(
        [&](auto i) { any |= narrows<Element<i, T>, Element<i, From>>(); });
    return any;
  } else {
    return std::is_arithmetic_v<T> && std::is_arithmetic_v<From> && !Widens<From, T>;
  }
}

template <class T>
struct BracedType : std::type_identity<T> {};
template <class T>
using BracedElement =
    std::conditional_t<std::is_arithmetic_v<T>, Unnarrowed<T>, typename BracedType<T>::type>;
template <>
struct BracedType<std::string> : std::type_identity<std::string_view> {};
template <class A, class B>
struct BracedType<std::pair<A, B>>
    : std::type_identity<std::pair<BracedElement<A>, BracedElement<B>>> {};
template <class... Ts>
struct BracedType<std::tuple<Ts...>> : std::type_identity<std::tuple<BracedElement<Ts>...>> {};
// The type that `{a, b}` builds when it is written as a T. It has T's shape, but copies no string.
template <class T>
using Braced = typename BracedType<T>::type;

// Calls `present` with the value in `from`, which is nullopt, an optional or a plain value. Returns
// false if there is no value.
template <class From, class Present>
[[gnu::always_inline]] inline bool if_present(const From& from, Present&& present) {
  if constexpr (std::same_as<From, std::nullopt_t>) {
    return false;
  } else if constexpr (Optional<From>) {
    if (from) present(*from);
    return from.has_value();
  } else {
    present(from);
    return true;
  }
}

}  // namespace detail

template <std::integral T>
struct Codec<T> {
  using NumberOf = T;
  using Number = T;

  template <class From>
  [[gnu::always_inline]] static void encode(Encoder& out, const From& from) {
    out.put_bits(static_cast<Bits>(static_cast<Bits>(detail::without_narrowing<T>(from)) ^ sign));
  }
  static void decode(Decoder& in, T& value) { value = static_cast<T>(in.take_bits<Bits>() ^ sign); }

 private:
  using Bits = std::make_unsigned_t<std::conditional_t<std::same_as<T, bool>, char, T>>;
  // Flipping the sign bit makes negative numbers sort first.
  static constexpr auto sign = static_cast<Bits>(std::numeric_limits<T>::min());
};

template <std::floating_point T>
  requires(sizeof(T) <= 8)
struct Codec<T> {
  using NumberOf = T;
  using Number = T;

  template <class From>
  static void encode(Encoder& out, const From& from) {
    T value = detail::without_narrowing<T>(from);
    if (out.encoding_ == detail::Encoding::key) {
      if (value == 0) value = 0;
      if (detail::is_nan(value)) value = std::numeric_limits<T>::quiet_NaN();
    }
    const auto bits = std::bit_cast<Bits>(value);
    out.put_bits<Bits>((bits & sign) != 0 ? ~bits : bits | sign);
  }
  static void decode(Decoder& in, T& value) {
    const auto bits = in.take_bits<Bits>();
    value = std::bit_cast<T>((bits & sign) != 0 ? bits ^ sign : ~bits);
  }

 private:
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
};

template <class T>
  requires std::is_enum_v<T>
struct Codec<T> {
  using NumberOf = T;
  using Number = std::underlying_type_t<T>;

  static void encode(Encoder& out, T value) { out(static_cast<std::underlying_type_t<T>>(value)); }
  static void decode(Decoder& in, T& value) {
    std::underlying_type_t<T> number{};
    in(number);
    value = static_cast<T>(number);
  }
};

template <class Count, class Period>
struct Codec<std::chrono::duration<Count, Period>> {
  using NumberOf = std::chrono::duration<Count, Period>;
  using Number = Count;

  static void encode(Encoder& out, std::chrono::duration<Count, Period> value) {
    out(value.count());
  }
  static void decode(Decoder& in, std::chrono::duration<Count, Period>& value) {
    Count count{};
    in(count);
    value = std::chrono::duration<Count, Period>(count);
  }
};

template <class Clock, class Duration>
struct Codec<std::chrono::time_point<Clock, Duration>> {
  using NumberOf = std::chrono::time_point<Clock, Duration>;
  using Number =
      std::conditional_t<detail::EncodedAsNumber<Duration>, typename Duration::rep, Duration>;

  static void encode(Encoder& out, std::chrono::time_point<Clock, Duration> value) {
    out(value.time_since_epoch());
  }
  static void decode(Decoder& in, std::chrono::time_point<Clock, Duration>& value) {
    Duration since_epoch{};
    in(since_epoch);
    value = std::chrono::time_point<Clock, Duration>(since_epoch);
  }
};

// This is a partial specialisation, so that a program's own takes precedence.
template <std::same_as<std::chrono::year_month_day> T>
struct Codec<T> {
  static void encode(Encoder& out, T date) {
    out(static_cast<std::int16_t>(int{date.year()}),
        static_cast<std::uint8_t>(unsigned{date.month()}),
        static_cast<std::uint8_t>(unsigned{date.day()}));
  }
  static void decode(Decoder& in, T& date) {
    std::int16_t year = 0;
    std::uint8_t month = 0;
    std::uint8_t day = 0;
    in(year, month, day);
    date = std::chrono::year(year) / month / day;
  }
};

template <detail::Text T>
struct Codec<T> {
  static void encode(Encoder& out, std::string_view text) { out.put_text(text); }
  static void decode(Decoder& in, T& text) { detail::assign_text(text, in.take_text()); }
};

template <class T>
struct Codec<std::optional<T>> {
  using PartsOf = std::optional<T>;

  template <class From>
  static void encode(Encoder& out, const From& from) {
    const bool present = detail::if_present(from, [&](const auto& value) {
      out(true);
      Codec<T>::encode(out, value);
    });
    if (!present) out(false);
  }
  static void decode(Decoder& in, std::optional<T>& value) {
    if (in.take_bits<std::uint8_t>() == 0) {
      value.reset();
    } else {
      in(value ? *value : value.emplace());
    }
  }
};

template <detail::TupleLike T>
struct Codec<T> {
  using PartsOf = T;

  template <class From>
  static void encode(Encoder& out, const From& from) {
    static_assert(std::tuple_size_v<From> == std::tuple_size_v<T>,
                  "mrjoin: write() was given a tuple of another size than the declared one");
    detail::for_each_index<std::tuple_size_v<T>>(
        [&](auto i) { Codec<detail::Element<i, T>>::encode(out, std::get<i>(from)); });
  }
  [[gnu::always_inline]] static void decode(Decoder& in, T& value) {
    detail::for_each_index<std::tuple_size_v<T>>([&](auto i) { in(std::get<i>(value)); });
  }
};

// A flag before each element, rather than a count, makes vectors sort element by element.
template <class T>
struct Codec<std::vector<T>> {
  using PartsOf = std::vector<T>;

  template <class From>
  static void encode(Encoder& out, const From& from) {
    for (const auto& element : from) {
      out(true);
      Codec<T>::encode(out, element);
    }
    out(false);
  }
  static void decode(Decoder& in, std::vector<T>& values) {
    std::size_t count = 0;
    for (; in.take_bits<std::uint8_t>() != 0; ++count) {
      if (count == values.size()) values.emplace_back();
      T element = std::move(values[count]);  // a vector<bool> has no element to refer to
      in(element);
      values[count] = std::move(element);
    }
    values.resize(count);
  }
};

// It is a constrained specialisation, so that a program's own for std::set<T> takes precedence.
template <detail::SortedContainer T>
struct Codec<T> {
  using PartsOf = T;

  static void encode(Encoder& out, const T& from) {
    for (const auto& element : from) out(true, element);
    out(false);
  }
  static void decode(Decoder& in, T& values) {
    values.clear();
    while (in.take_bits<std::uint8_t>() != 0) {
      typename T::key_type key{};
      in(key);
      if constexpr (requires { typename T::mapped_type; }) {
        in(values.emplace_hint(values.end(), std::move(key), typename T::mapped_type{})->second);
      } else {
        values.emplace_hint(values.end(), std::move(key));
      }
    }
  }
};

}  // namespace mrjoin

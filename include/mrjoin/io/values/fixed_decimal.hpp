#pragma once

#include <array>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/signature.hpp"
#include "mrjoin/io/values/digits.hpp"
#include "mrjoin/io/values/text_form.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {
namespace detail {

constexpr std::int64_t power_of_ten(int exponent) {
  std::int64_t power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

// Returns the number times 10 to the `scale`, if that is a whole number which fits.
MRJOIN_ON_DEMAND std::optional<std::int64_t> parse_scaled(std::string_view text, int scale);

// Returns the number times 10 to the `scale`, rounded. Throws if that does not fit.
MRJOIN_ON_DEMAND std::int64_t round_scaled(double number, int scale);

[[noreturn, gnu::cold]] inline void throw_decimal_overflow() {
  throw Error("a FixedDecimal does not fit 64 bits: use a smaller scale, or a double");
}

inline constexpr std::size_t longest_decimal = 2 + longest_number;

}  // namespace detail

// A number with `Scale` digits after the point, such as an amount of money. It is held as a count
// of units in 64 bits. Its arithmetic is exact, and throws an Error rather than overflow.
template <int Scale>
class FixedDecimal {
  static_assert(Scale >= 0 && Scale <= 18, "mrjoin: a FixedDecimal has from 0 to 18 decimals");
  static constexpr std::int64_t one = detail::power_of_ten(Scale);

 public:
  static constexpr int scale = Scale;

  constexpr FixedDecimal() = default;
  // These two lose nothing, so they are implicit.
  template <std::integral Whole>
  constexpr FixedDecimal(Whole whole) : units_(product(whole, one)) {}  // NOLINT(*-explicit-*)
  template <int Fewer>
    requires(Fewer < Scale)
  constexpr FixedDecimal(FixedDecimal<Fewer> other)  // NOLINT(*-explicit-*)
      : units_(product(other.units(), detail::power_of_ten(Scale - Fewer))) {}

  template <std::floating_point Inexact>
  FixedDecimal(Inexact /*number*/) {  // NOLINT(*-explicit-*)
    static_assert(sizeof(Inexact) == 0,
                  "mrjoin: a double is not exact, so it is no FixedDecimal: write, for example, "
                  "FixedDecimal<2>::rounded(99.99)");
  }

  // With a scale of 2, 1999 units are 19.99.
  static constexpr FixedDecimal from_units(std::int64_t units) {
    FixedDecimal number;
    number.units_ = units;
    return number;
  }
  constexpr std::int64_t units() const { return units_; }

  // These two return the nearest number of this scale. Halves go away from zero. A double counts as
  // the shortest decimal that reads back as it, so 1.005 is a half.
  template <int More>
    requires(More > Scale)
  static constexpr FixedDecimal rounded(FixedDecimal<More> other) {
    constexpr std::int64_t step = detail::power_of_ten(More - Scale);
    return from_units(other.units() / step + other.units() % step / (step / 2));
  }
  static FixedDecimal rounded(double number) {
    return from_units(detail::round_scaled(number, Scale));
  }

  constexpr explicit operator double() const {
    return static_cast<double>(units_) / static_cast<double>(one);
  }

  constexpr FixedDecimal& operator+=(FixedDecimal other) {
    std::int64_t sum = 0;
    if (detail::add_overflows(units_, other.units_, sum)) detail::throw_decimal_overflow();
    return *this = from_units(sum);
  }
  constexpr FixedDecimal& operator-=(FixedDecimal other) {
    std::int64_t rest = 0;
    if (detail::subtract_overflows(units_, other.units_, rest)) detail::throw_decimal_overflow();
    return *this = from_units(rest);
  }

  friend constexpr FixedDecimal operator+(FixedDecimal a, FixedDecimal b) { return a += b; }
  friend constexpr FixedDecimal operator-(FixedDecimal a, FixedDecimal b) { return a -= b; }
  friend constexpr FixedDecimal operator-(FixedDecimal a) { return FixedDecimal() - a; }
  friend constexpr FixedDecimal operator*(FixedDecimal a, std::integral auto b) {
    return from_units(product(b, a.units_));
  }
  friend constexpr FixedDecimal operator*(std::integral auto a, FixedDecimal b) { return b * a; }
  // A product has the decimals of both factors.
  template <int Other>
  friend constexpr FixedDecimal<Scale + Other> operator*(FixedDecimal a, FixedDecimal<Other> b) {
    return FixedDecimal<Scale + Other>::from_units((a * b.units()).units_);
  }

  friend constexpr auto operator<=>(FixedDecimal, FixedDecimal) = default;

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      FixedDecimal number) {
    std::string text;
    TextForm<FixedDecimal>::print(number, text);
    return out << text;
  }

 private:
  static constexpr std::int64_t product(std::integral auto a, std::int64_t b) {
    std::int64_t result = 0;
    if (detail::multiply_overflows(+a, b, result)) detail::throw_decimal_overflow();
    return result;
  }

  std::int64_t units_ = 0;
};

namespace detail {

template <class T>
inline constexpr bool is_fixed_decimal = false;
template <int Scale>
inline constexpr bool is_fixed_decimal<FixedDecimal<Scale>> = true;

// Writes all decimals, in at most `longest_decimal` bytes. Returns their end.
template <int Scale>
[[gnu::always_inline]] inline char* write_decimal(char* to, FixedDecimal<Scale> number) {
  constexpr auto one = static_cast<std::uint64_t>(power_of_ten(Scale));
  std::uint64_t units = write_sign(to, number.units());
  to = write_digits(to, units / one);
  if constexpr (Scale == 0) return to;
  *to = '.';
  units %= one;
  for (int digit = Scale; digit > 0; --digit, units /= 10) {
    to[digit] = static_cast<char>('0' + units % 10);
  }
  return to + 1 + Scale;
}

template <int Scale>
struct NamedWrapper<FixedDecimal<Scale>> {
  static constexpr std::array<char, 9> letters{
      'd', 'e', 'c', 'i', 'm', 'a', 'l', '0' + Scale / 10, '0' + Scale % 10};
  static constexpr std::string_view name{letters.data(), letters.size()};
  using Parts = std::tuple<std::int64_t>;
};

}  // namespace detail

// Text with more decimals is refused, unless they are zeros.
template <int Scale>
struct TextForm<FixedDecimal<Scale>> {
  static std::optional<FixedDecimal<Scale>> parse(std::string_view text) {
    const std::optional<std::int64_t> units = detail::parse_scaled(text, Scale);
    return units ? std::optional(FixedDecimal<Scale>::from_units(*units)) : std::nullopt;
  }
  static void print(FixedDecimal<Scale> number, std::string& to) {
    std::array<char, detail::longest_decimal> text{};
    to.append(text.data(), detail::write_decimal(text.data(), number));
  }
  static std::string describe() {
    return detail::message("a number with at most ", std::size_t{18 - Scale},
                           " digits before the point and ", std::size_t{Scale}, " after it");
  }
};

template <int Scale>
struct Codec<FixedDecimal<Scale>> {
  using NumberOf = FixedDecimal<Scale>;
  using Number = std::int64_t;

  [[gnu::always_inline]] static void encode(Encoder& out, FixedDecimal<Scale> number) {
    Codec<Number>::encode(out, number.units());
  }
  [[gnu::always_inline]] static void decode(Decoder& in, FixedDecimal<Scale>& number) {
    std::int64_t units = 0;
    Codec<Number>::decode(in, units);
    number = FixedDecimal<Scale>::from_units(units);
  }
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/values/fixed_decimal-inl.hpp"
#endif

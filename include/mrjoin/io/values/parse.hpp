// Parses a field's text as a number, a bool, a time, or a type that has a `TextForm`.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/traits.hpp"
#include "mrjoin/core/type_id.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/digits.hpp"
#include "mrjoin/io/values/fixed_decimal.hpp"
#include "mrjoin/io/values/time_text.hpp"

#ifndef __cpp_lib_to_chars
#include <sstream>
#endif

namespace mrjoin::detail {

// A number of up to 15 digits, with at most eight on each side of the point.
struct ShortDecimal {
  static constexpr std::array<std::int64_t, 9> powers{
      1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};

  [[gnu::always_inline]] bool parse(std::string_view text) {
    is_negative = text.starts_with('-');
    text.remove_prefix(is_negative ? 1 : 0);
    const std::uint64_t word =
        text.size() > 8 ? load<std::uint64_t>(text.data()) : load_short(text);
    const std::uint64_t dots = word ^ 0x2e2e2e2e2e2e2e2e;
    const auto point = static_cast<std::size_t>(std::countr_zero((dots - 0x0101010101010101) &
                                                                 ~dots & 0x8080808080808080)) /
                       8;
    std::uint32_t high = 0;
    std::uint32_t low = 0;
    if (point >= text.size()) {
      if (!parse_short_digits(text, low)) return false;
    } else if (decimals = text.size() - point - 1; text.size() <= 8) {
      // The digits after the point move up to those before it.
      const std::uint64_t before = (std::uint64_t{1} << 8 * point) - 1;
      if (text.size() == 1 ||
          !parse_word((word & before) | (word >> 8U & ~before), text.size() - 1, low)) {
        return false;
      }
    } else if (text.size() > 16 || text[point] != '.' ||
               !parse_short_digits({text.data(), point}, high) ||
               !parse_short_digits({text.data() + point + 1, decimals}, low)) {
      return false;
    }
    digits = high * powers[decimals] + low;
    return true;
  }

  // The digits and the power of ten are exact as doubles, so the one division rounds correctly.
  [[gnu::always_inline]] bool convert(double& value) const {
    const std::int64_t power = powers[decimals];
    value = static_cast<double>(digits) / static_cast<double>(is_negative ? -power : power);
    return true;
  }

  template <int Scale>
  [[gnu::always_inline]] bool convert(FixedDecimal<Scale>& value) const {
    if (std::size_t{Scale} >= powers.size() || decimals > std::size_t{Scale}) return false;
    const std::int64_t units = digits * powers[Scale - decimals];
    value = FixedDecimal<Scale>::from_units(is_negative ? -units : units);
    return true;
  }

  bool is_negative = false;
  std::int64_t digits = 0;
  std::size_t decimals = 0;
};

inline bool parse_boolean(std::string_view text, bool& value) {
  static constexpr std::array<std::string_view, 10> words{"true", "false", "1",  "0", "t",
                                                          "f",    "yes",   "no", "y", "n"};
  const auto* const found = std::find_if(words.begin(), words.end(), [&](std::string_view word) {
    return text.size() == word.size() && loosely_equal(text, word);
  });
  value = (found - words.begin()) % 2 == 0;
  return found != words.end();
}

// True for the types that one field of a row can be read as.
template <class T>
concept FieldValue = HasTextForm<T> || Text<T> || ChronoTime<T> || std::is_enum_v<T> ||
                     (std::is_arithmetic_v<T> && !std::same_as<T, char>);

template <class T>
[[gnu::always_inline]] inline bool parse_exactly(std::string_view text, T& value) {
  if constexpr (HasTextForm<T>) {
    std::optional<T> parsed = TextForm<T>::parse(text);
    if (parsed) value = std::move(*parsed);
    return parsed.has_value();
  } else if constexpr (std::is_enum_v<T>) {
    std::underlying_type_t<T> number{};
    return parse_exactly(text, number) && (value = static_cast<T>(number), true);
  } else if constexpr (std::same_as<T, bool>) {
    return parse_boolean(text, value);
  } else if constexpr (ChronoTime<T>) {
    if constexpr (TimeTraits<T>::kind == TimeKind::duration) {
      if (typename T::rep count{}; parse_exactly(text, count)) return value = T(count), true;
    }
    return parse_time_as(text, value);
#ifndef __cpp_lib_to_chars  // libc++ 19 has from_chars only for integers
  } else if constexpr (std::floating_point<T>) {
    std::istringstream in{std::string(text)};
    in.imbue(std::locale::classic());
    return text.find_first_of("xX") == text.npos && in >> std::noskipws >> value && in.eof();
#endif
  } else {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size();
  }
}

// The inline fast path of `parse_loosely`. If it returns false, that may still accept the text.
template <class T>
[[gnu::always_inline]] inline bool parse_quickly(std::string_view text, T& value) {
  if constexpr (std::same_as<T, double> || is_fixed_decimal<T>) {
    ShortDecimal number;
    return number.parse(text) && number.convert(value);
  } else if constexpr (std::integral<T> && (sizeof(T) >= 8 || std::same_as<T, std::uint32_t>)) {
    std::uint64_t digits = 0;
    const bool parsed = parse_digits(text, digits);
    value = static_cast<T>(digits);
    return parsed && std::cmp_equal(value, digits);
  } else if constexpr (std::integral<T> && sizeof(T) >= 4) {
    std::uint32_t digits = 0;
    const bool parsed = parse_short_digits(text, digits);
    value = static_cast<T>(digits);
    return parsed;
  } else if constexpr (std::same_as<T, std::chrono::year_month_day> ||
                       std::same_as<T, std::chrono::sys_days>) {
    std::chrono::sys_days date;
    if (!parse_plain_date(text, date)) return false;
    value = date;
    return true;
  } else {
    return parse_exactly(text, value);
  }
}

// Parses as `parse_exactly` does, but also accepts surrounding spaces, a plus sign, and an integer
// that ends in ".0". A user's `TextForm` gets the text as it is.
template <class T>
bool parse_loosely(std::string_view text, T& value) {
  if constexpr (HasTextForm<T> && !is_fixed_decimal<T>) return parse_exactly(text, value);
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if constexpr (std::integral<T>) {
    const std::size_t point = text.find_last_not_of('0');
    if (point != text.npos && text[point] == '.' && !text.ends_with('.')) {
      text = text.substr(0, point);
    }
  }
  return parse_exactly(text, value);
}

inline constexpr std::string_view how_to_read_nulls = "; use a std::optional to read nulls";

template <class T>
std::string describe_type() {
  if constexpr (requires { TextForm<T>::describe(); }) {
    return std::string(TextForm<T>::describe());
  } else if constexpr (HasTextForm<T>) {
    return message("a valid ", name_of(type_tag<T>));
  } else if constexpr (std::is_enum_v<T>) {
    return message("the number of a ", name_of(type_tag<T>), "; to read names, give it a TextForm");
  } else if constexpr (Text<T>) {
    return "a string";
  } else if constexpr (Vector<T>) {
    using Inner = typename T::value_type;
    return message("a list in which each element is ", describe_type<WithoutOptional<Inner>>(),
                   Optional<Inner> ? " or null" : "");
  } else if constexpr (std::same_as<T, bool>) {
    return "true, false, yes, no, 1 or 0";
  } else if constexpr (ChronoTime<T>) {
    return describe_time<T>();
  } else if constexpr (std::integral<T>) {
    constexpr auto most = static_cast<std::uint64_t>(std::numeric_limits<T>::max());
    return message("a whole number from ", std::is_signed_v<T> ? "-" : "",
                   std::is_signed_v<T> ? most + 1 : 0, " to ", most);
  } else {
    return "a number";
  }
}

}  // namespace mrjoin::detail

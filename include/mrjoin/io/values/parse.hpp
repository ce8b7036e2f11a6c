// Parses a field's text as a number, a bool or a time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/core/codec/traits.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/time_text.hpp"

#ifndef __cpp_lib_to_chars
#include <sstream>
#endif

namespace mrjoin::detail {

// Parses up to eight digits and nothing else, as most keys are, without a branch for each digit.
[[gnu::always_inline]] inline bool parse_short_digits(std::string_view text, std::uint32_t& value) {
  if (text.empty() || text.size() > 8) return false;
  std::uint64_t digits = text.size() == 8 ? load<std::uint64_t>(text.data()) : load_short(text);
  digits = (digits ^ 0x3030303030303030) << (64 - 8 * text.size());
  if (((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) != 0) return false;
  digits = (digits * 10 + (digits >> 8U)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000ffff0000ffff;
  value = static_cast<std::uint32_t>(digits * 10000 + (digits >> 32U));
  return true;
}

// Parses up to 16 digits and nothing else.
[[gnu::always_inline]] inline bool parse_digits(std::string_view text, std::uint64_t& value) {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  const std::size_t high_size = text.size() - std::min<std::size_t>(text.size(), 8);
  if (high_size > 0 && !parse_short_digits({text.data(), high_size}, high)) return false;
  if (!parse_short_digits({text.data() + high_size, text.size() - high_size}, low)) return false;
  value = std::uint64_t{high} * 100'000'000 + low;
  return true;
}

// Parses up to 15 digits with a point among them. They and the power of ten are exact as doubles,
// so the one division rounds correctly.
[[gnu::always_inline]] inline bool parse_short_decimal(std::string_view text, double& value) {
  static constexpr std::array<double, 9> powers{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.size() > 16) return false;
  const std::uint64_t dots =
      (text.size() >= 8 ? load<std::uint64_t>(text.data()) : load_short(text)) ^ 0x2e2e2e2e2e2e2e2e;
  const auto point =
      std::min<std::size_t>(static_cast<std::size_t>(std::countr_zero((dots - 0x0101010101010101) &
                                                                      ~dots & 0x8080808080808080)) /
                                8,
                            text.size());
  std::uint32_t whole = 0;
  std::uint32_t fraction = 0;
  const std::size_t decimals = point == text.size() ? 0 : text.size() - point - 1;
  if (!parse_short_digits({text.data(), point}, whole) ||
      (point < text.size() &&
       (text[point] != '.' ||
        !parse_short_digits({text.data() + point + 1, decimals}, fraction)))) {
    return false;
  }
  value =
      (whole * powers[decimals] + fraction) / (is_negative ? -powers[decimals] : powers[decimals]);
  return true;
}

template <class T>
[[gnu::always_inline]] inline bool parse_exactly(std::string_view text, T& value) {
  if constexpr (std::same_as<T, bool>) {
    value = text == "1" || loosely_equal(text, "true");
    return value || text == "0" || loosely_equal(text, "false");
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
  if constexpr (std::same_as<T, double>) {
    return parse_short_decimal(text, value);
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
  } else {
    return parse_exactly(text, value);
  }
}

// Parses as `parse_exactly` does, but also accepts surrounding spaces and a plus sign.
template <class T>
bool parse_loosely(std::string_view text, T& value) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_exactly(text, value);
}

inline constexpr std::string_view how_to_read_nulls = "; get a std::optional to read nulls";

template <class T>
std::string describe_type() {
  if constexpr (Text<T>) {
    return "a string";
  } else if constexpr (std::same_as<T, bool>) {
    return "true, false, 1 or 0";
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

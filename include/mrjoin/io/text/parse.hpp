// A field's text as a number, a truth value or a time.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/text/time_text.hpp"

#ifndef __cpp_lib_to_chars
#include <sstream>
#endif

namespace mrjoin::detail {

// Up to eight digits and nothing else, as most keys are, without a branch for each.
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

// What `parse_loosely` takes, as far as it can be had inline.
template <class T>
[[gnu::always_inline]] inline bool parse_quickly(std::string_view text, T& value) {
  if constexpr (std::integral<T> && sizeof(T) >= 4) {
    std::uint32_t digits = 0;
    const bool parsed = parse_short_digits(text, digits);
    value = static_cast<T>(digits);
    return parsed;
  } else {
    return parse_exactly(text, value);
  }
}

// Also takes what people type: spaces around it, and a plus sign.
template <class T>
bool parse_loosely(std::string_view text, T& value) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_exactly(text, value);
}

template <class T>
std::string describe_type() {
  if constexpr (std::same_as<T, bool>) {
    return "true, false, 1 or 0";
  } else if constexpr (ChronoTime<T>) {
    return describe_time<T>();
  } else if constexpr (std::integral<T>) {
    return message("a whole number from ", std::to_string(std::numeric_limits<T>::min()), " to ",
                   std::to_string(std::numeric_limits<T>::max()));
  } else {
    return "a number";
  }
}

}  // namespace mrjoin::detail

// A field's text as a number or a truth value.
#pragma once

#include <charconv>
#include <concepts>
#include <cstddef>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/io/text/columns.hpp"

namespace mrjoin::detail {

template <class T>
[[gnu::always_inline]] inline bool parse_exactly(std::string_view text, T& value) {
  if constexpr (std::same_as<T, bool>) {
    value = text == "1" || loosely_equal(text, "true");
    return value || text == "0" || loosely_equal(text, "false");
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

// Also takes what people type: spaces around it, and a plus sign.
template <class T>
[[gnu::noinline]] bool parse_loosely(std::string_view text, T& value) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return parse_exactly(text, value);
}

template <class T>
std::string describe_type() {
  if constexpr (std::same_as<T, bool>) {
    return "true, false, 1 or 0";
  } else if constexpr (std::integral<T>) {
    return message("a whole number from ", std::to_string(std::numeric_limits<T>::min()), " to ",
                   std::to_string(std::numeric_limits<T>::max()));
  } else {
    return "a number";
  }
}

}  // namespace mrjoin::detail

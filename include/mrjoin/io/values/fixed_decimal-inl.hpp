#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

#include "mrjoin/config.hpp"
#include "mrjoin/io/values/fixed_decimal.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND std::optional<std::int64_t> parse_scaled(std::string_view text, int scale) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  std::int16_t exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != text.npos) {
    std::string_view digits = text.substr(mark + 1);
    if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
    const char* const end = digits.data() + digits.size();
    const auto parsed = std::from_chars(digits.data(), end, exponent);
    if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
    text = text.substr(0, mark);
  }
  if (text.empty() || text == ".") return std::nullopt;
  const std::size_t point = std::min(text.find('.'), text.size());
  // The units have this many more digits. Any digits after those must be zeros.
  std::int64_t wanted = static_cast<std::int64_t>(point) + exponent + scale;
  std::int64_t units = 0;
  const auto append = [&](int digit) {
    return !__builtin_mul_overflow(units, 10, &units) &&
           !__builtin_add_overflow(units, is_negative ? -digit : digit, &units);
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at == point) continue;
    const int digit = text[at] - '0';
    if (digit < 0 || digit > 9 || (wanted-- > 0 ? !append(digit) : digit != 0)) return std::nullopt;
  }
  while (units != 0 && wanted-- > 0) {
    if (!append(0)) return std::nullopt;
  }
  return units;
}

}  // namespace mrjoin::detail

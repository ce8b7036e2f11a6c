#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

#include "mrjoin/config.hpp"
#include "mrjoin/io/values/fixed_decimal.hpp"
#include "mrjoin/platform/compiler.hpp"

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
    return !multiply_overflows(units, 10, units) &&
           !add_overflows(units, is_negative ? -digit : digit, units);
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

MRJOIN_ON_DEMAND std::int64_t round_scaled(double number, int scale) {
  if (is_nan(number) || number <= -1e19 || number >= 1e19) throw_decimal_overflow();
  if (number > -1e-20 && number < 1e-20) return 0;
  std::array<char, 64> digits{};
  const char* const end =
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr;
  const std::string_view text(digits.data(), end);
  const std::size_t kept =
      std::min(text.find('.'), text.size()) + 1 + static_cast<std::size_t>(scale);
  const std::optional<std::int64_t> units = parse_scaled(text.substr(0, kept), scale);
  if (!units) throw_decimal_overflow();
  // With at most 17 digits, a number that loses some is far from an overflow.
  const bool rounds_away = kept < text.size() && text[kept] >= '5';
  return *units + (!rounds_away ? 0 : number < 0 ? -1 : 1);
}

}  // namespace mrjoin::detail

// IP addresses as text. Windows keeps its own functions for that in a library to link.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

struct IpAddress {
  UInt128 number = 0;
  bool is_version_6 = false;
};

// The leading bits of an address.
struct AddressBits {
  UInt128 value = 0;
  unsigned count = 0;

  // Appends numbers such as "10.0.0.1" or "fe80:1". Returns false if the text has anything else.
  bool append(std::string_view text, char separator) {
    const bool is_decimal = separator == '.';
    const unsigned width = is_decimal ? 8 : 16;
    for (std::size_t at = 0; at <= text.size();) {
      const std::string_view part = text.substr(at, text.find(separator, at) - at);
      const char* const end = part.data() + part.size();
      unsigned number = 0;
      if (part.empty() || part.size() > 4 || (is_decimal && part.size() > 1 && part[0] == '0') ||
          std::from_chars(part.data(), end, number, is_decimal ? 10 : 16).ptr != end ||
          number >> width != 0) {
        return false;
      }
      value = value << width | number;
      count += width;
      at += part.size() + 1;
    }
    return true;
  }

  // Appends the groups that end an address, the last two of which may be written as version 4.
  bool append_last(std::string_view text) {
    if (text.find('.') == text.npos) return append(text, ':');
    const std::size_t colon = text.rfind(':');
    if (colon != text.npos && !append(text.substr(0, colon), ':')) return false;
    const unsigned before = count;
    return append(text.substr(colon + 1), '.') && count == before + 32;
  }
};

inline std::optional<IpAddress> parse_ip_address(std::string_view text) {
  AddressBits front;
  const std::size_t gap = text.find("::");
  if (gap == text.npos) {
    const bool is_version_6 = text.find(':') != text.npos;
    if (!front.append_last(text) || front.count != (is_version_6 ? 128 : 32)) return std::nullopt;
    return IpAddress{front.value, is_version_6};
  }
  AddressBits back;
  if ((gap > 0 && !front.append(text.substr(0, gap), ':')) ||
      (gap + 2 < text.size() && !back.append_last(text.substr(gap + 2))) ||
      front.count + back.count >= 128) {
    return std::nullopt;
  }
  return IpAddress{(gap > 0 ? front.value << (128 - front.count) : 0) | back.value, true};
}

// Returns the one spelling that RFC 5952 recommends.
inline std::string ip_address_text(IpAddress address) {
  const auto part = [&](unsigned shift, unsigned mask, int base) {
    std::array<char, 4> digits{};
    const unsigned number = static_cast<unsigned>(address.number >> shift) & mask;
    return std::string(digits.data(),
                       std::to_chars(digits.data(), digits.data() + 4, number, base).ptr);
  };
  std::string text;
  if (!address.is_version_6 || address.number >> 32U == 0xffff) {
    text = address.is_version_6 ? "::ffff:" : "";
    for (const unsigned shift : {24U, 16U, 8U}) (text += part(shift, 0xff, 10)) += '.';
    return text + part(0, 0xff, 10);
  }
  for (unsigned shift = 128; shift > 0; shift -= 16) (text += ':') += part(shift - 16, 0xffff, 16);
  text += ':';
  // The longest run of two or more zeros is left out.
  for (std::string_view zeros = ":0:0:0:0:0:0:0:0:"; zeros.size() >= 5; zeros.remove_suffix(2)) {
    if (const std::size_t at = text.find(zeros); at != text.npos) {
      text.replace(at, zeros.size(), "::");
      break;
    }
  }
  if (!text.ends_with("::")) text.pop_back();
  return text.starts_with("::") ? text : text.substr(1);
}

}  // namespace mrjoin::detail

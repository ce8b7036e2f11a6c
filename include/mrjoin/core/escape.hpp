// Users' bytes, made safe to show in a message or a JSON report.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mrjoin::detail {

// The length of the well-formed UTF-8 character at the front of `text`, or 0 if there is none.
inline std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  // The second byte's range excludes overlong forms, surrogates and values past U+10FFFF.
  const unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < low || byte(1) > high) return 0;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
  }
  return length;
}

inline bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

inline std::string hex(char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  return {digits[value >> 4U], digits[value & 15U]};
}

// Spells out control bytes, invalid UTF-8 and U+00A0, none of which a terminal shows faithfully.
inline std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead == '\t' || lead == '\n' || lead == '\r') {
      out += lead == '\t' ? "\\t" : lead == '\n' ? "\\n" : "\\r";
    } else if (length == 0 || is_control(text[0]) || lead == 0x7f) {
      out += "\\x" + hex(text[0]);
    } else if (lead == 0xc2 && static_cast<unsigned char>(text[1]) <= 0xa0) {
      out += "\\u00" + hex(text[1]);
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

// A value in a message: in quotes, so that its spaces show, and cut short if it is long.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 80;
  std::string out = "\"";
  out += printable(text.substr(0, longest));
  out += text.size() > longest ? "\"..." : "\"";
  return out;
}

// JSON cannot hold invalid UTF-8, so such a byte becomes the four characters \xNN.
inline std::string json_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    if (length == 0) {
      out += "\\\\x" + hex(text[0]);
    } else if (is_control(text[0])) {
      out += "\\u00" + hex(text[0]);
    } else {
      if (text[0] == '"' || text[0] == '\\') out += '\\';
      out += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out + '"';
}

}  // namespace mrjoin::detail

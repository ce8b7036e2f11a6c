#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/messages/escape.hpp"

namespace mrjoin::detail {

// Returns the length of the UTF-8 character at the front of `text`, or 0 if it is ill-formed.
inline std::size_t utf8_length(std::string_view text) {
  MRJOIN_ASSERT(!text.empty());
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

MRJOIN_INLINE bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (!text.empty() && utf8_length(text) > 0) text.remove_prefix(utf8_length(text));
  return text.empty();
}

// Returns the code point of one well-formed UTF-8 character.
inline char32_t code_point(std::string_view character) {
  char32_t code = static_cast<unsigned char>(character[0]);
  if (character.size() > 1) code &= 0x7fU >> character.size();
  for (const char byte : character.substr(1)) {
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  return code;
}

// Returns true if a non-ASCII character shows as nothing or as a space, reorders the text around
// it, or combines with the one before into what may look like another character.
inline bool is_invisible(char32_t code) {
  static constexpr std::array<std::array<char32_t, 2>, 16> ranges{{{0x80, 0xa0},
                                                                   {0xad, 0xad},
                                                                   {0x300, 0x36f},
                                                                   {0x61c, 0x61c},
                                                                   {0x1160, 0x11ff},
                                                                   {0x180e, 0x180e},
                                                                   {0x2000, 0x200f},
                                                                   {0x2028, 0x202f},
                                                                   {0x205f, 0x206f},
                                                                   {0x3000, 0x3000},
                                                                   {0x3099, 0x309a},
                                                                   {0x3164, 0x3164},
                                                                   {0xfe00, 0xfe0f},
                                                                   {0xfeff, 0xfeff},
                                                                   {0xfff9, 0xfffb},
                                                                   {0xe0000, 0xe01ef}}};
  for (const auto& [first, last] : ranges) {
    if (code >= first && code <= last) return true;
  }
  return false;
}

// Returns a character's JSON escape: \uNNNN, or a surrogate pair of those past U+FFFF.
inline std::string unicode_escape(char32_t code) {
  const auto unit = [](char32_t bits) {
    return std::string("\\u").append(hex(static_cast<char>(bits >> 8U))) +
           hex(static_cast<char>(bits));
  };
  if (code <= 0xffff) return unit(code);
  return unit(0xd7c0 + (code >> 10U)) + unit(0xdc00 + (code & 0x3ffU));
}

MRJOIN_INLINE std::string hex(char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  return {digits[value >> 4U], digits[value & 15U]};
}

[[gnu::cold]] MRJOIN_INLINE std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const char lead = text[0];
    if (const std::size_t at = std::string_view("\t\n\r\\").find(lead); at != std::string::npos) {
      (out += '\\') += "tnr\\"[at];
    } else if (length == 0 || is_control(lead) || lead == '\x7f') {
      (out += "\\x") += hex(lead);
    } else if (const char32_t code = code_point(text.substr(0, length)); is_invisible(code)) {
      out += unicode_escape(code);
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out;
}

MRJOIN_INLINE std::string_view front_of(std::string_view text, std::size_t size) {
  std::size_t end = 0;
  while (end < text.size()) {
    const std::size_t length = std::max<std::size_t>(utf8_length(text.substr(end)), 1);
    if (end + length > size) break;
    end += length;
  }
  return text.substr(0, end);
}

[[gnu::cold]] MRJOIN_INLINE std::string in_quotes(std::string_view text) {
  const std::string_view shown = front_of(text, 80);
  std::string out = "\"";
  for (const char byte : printable(shown)) {
    if (byte == '"') out += '\\';
    out += byte;
  }
  if (shown.size() == text.size()) return out += '"';
  // A short hash follows, so that two long texts with the same start can be told apart.
  const std::uint64_t hash = hash_bytes(text);
  out += "\"...#";
  for (unsigned byte = 0; byte < 3; ++byte) out += hex(static_cast<char>(hash >> (8 * byte)));
  return out;
}

MRJOIN_INLINE std::string json_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    if (length == 0) {
      (out += "\\\\x") += hex(text[0]);
    } else if (const char32_t code = code_point(text.substr(0, length));
               is_control(text[0]) || is_invisible(code)) {
      out += unicode_escape(code);
    } else {
      if (text[0] == '"' || text[0] == '\\') out += '\\';
      out += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return out + '"';
}

}  // namespace mrjoin::detail

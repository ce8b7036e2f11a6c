// Columns that come from folders named `name=value`, as Hive and Spark write them.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/messages/escape.hpp"
#include "mrjoin/io/input/origin.hpp"
#include "mrjoin/platform/system.hpp"

namespace mrjoin::detail {

inline constexpr std::string_view hive_null = "__HIVE_DEFAULT_PARTITION__";

// Appends a folder's name or value, with the escapes that Hive uses and any more that this system
// needs. With `escapes_first`, the first byte is escaped whatever it is. Text that is not UTF-8 is
// escaped down to ASCII, since Java and some file systems would change it.
inline void append_escaped_for_folder(std::string& to, std::string_view text, bool escapes_first) {
  constexpr std::string_view special = "\"#%'*/:=?[\\]^{\x7f";
  const unsigned highest = is_utf8(text) ? 0xff : 0x7f;
  for (const char& byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const auto is_among = [byte](std::string_view bytes) { return bytes.find(byte) != bytes.npos; };
    if (std::exchange(escapes_first, false) || code < ' ' || code > highest || is_among(special) ||
        is_among(platform::forbidden_in_names) ||
        (&byte == &text.back() && is_among(platform::forbidden_at_name_end))) {
      to += {'%', "0123456789ABCDEF"[code / 16], "0123456789ABCDEF"[code % 16]};
    } else {
      to += byte;
    }
  }
}

// Decodes the escapes in a folder's name or value, as in `city=New%20York`. A null becomes empty.
[[gnu::cold]] inline std::string folder_value(std::string_view text) {
  const char* const hex_digits = "0123456789abcdefABCDEF";
  std::string value;
  if (text == hive_null) return value;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string digits(text.substr(at + 1, 2));
    const bool is_escape = text[at] == '%' && std::strspn(digits.c_str(), hex_digits) == 2;
    value += is_escape ? static_cast<char>(std::strtol(digits.c_str(), nullptr, 16)) : text[at];
    at += is_escape ? 2 : 0;
  }
  return value;
}

inline bool gives_column(std::string_view folder_name) {
  const std::size_t sign = folder_name.find('=');
  return sign != 0 && sign != std::string_view::npos;
}

// Returns the columns of the files in a folder of that name, given those of its parent.
inline FolderColumns with_folder(FolderColumns above, std::string_view name) {
  if (!gives_column(name)) return above;
  const std::size_t sign = name.find('=');
  above.emplace_back(folder_value(name.substr(0, sign)), folder_value(name.substr(sign + 1)));
  return above;
}

}  // namespace mrjoin::detail

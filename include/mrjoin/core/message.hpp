// The wording of sizes, counts and lists in messages.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mrjoin/core/escape.hpp"

namespace mrjoin::detail {

inline void append_part(std::string& text, std::string_view part) { text += part; }
inline void append_part(std::string& text, std::uint64_t part) { text += std::to_string(part); }

// Joins text and unsigned numbers.
template <class... Parts>
[[gnu::cold]] std::string message(const Parts&... parts) {
  std::string text;
  (append_part(text, parts), ...);
  return text;
}

// "1 row", "2 rows".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return message(count, " ", noun, count == 1 ? "" : "s");
}

// "512 bytes", "1.5 MiB".
inline std::string readable_size(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array<std::string_view, 4> units{" KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = 0;
  for (; bytes >= std::uint64_t{1024} * 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  const std::uint64_t tenths = (bytes * 10 + 512) / 1024;
  return message(tenths / 10, tenths % 10 == 0 ? "" : message(".", tenths % 10), units[unit]);
}

// Users' texts in quotes, the first `most` of them.
inline std::string listed(std::span<const std::string> texts, std::size_t most = 30) {
  std::string out;
  for (std::size_t i = 0; i < texts.size() && i < most; ++i) {
    out += message(i == 0 ? "" : ", ", in_quotes(texts[i]));
  }
  return texts.size() > most ? message(out, " and ", texts.size() - most, " more") : out;
}

}  // namespace mrjoin::detail

// Writes a value as a field that reads back the same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

inline void check_delimiter(std::string_view delimiter) {
  if (delimiter.find_first_of("\"\r\n") != std::string_view::npos) {
    throw UsageError("a delimiter cannot hold a quote or a line end");
  }
}

// Returns true if `text` holds a quote, CR, LF or `byte`.
[[gnu::always_inline]] inline bool holds_special(std::string_view text, char byte) {
  const auto in_word = [byte](std::uint64_t word) MRJOIN_INLINED {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const auto borrows = [word](char wanted) {
      const std::uint64_t difference = word ^ (ones * static_cast<std::uint8_t>(wanted));
      return (difference - ones) & ~difference;
    };
    return ((borrows('"') | borrows('\r') | borrows('\n') | borrows(byte)) & ones << 7U) != 0;
  };
  const char* data = text.data();
  const std::size_t size = text.size();
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      if (in_word(load<std::uint64_t>(data + at))) return true;
    }
    return in_word(load<std::uint64_t>(data + size - 8));
  }
  if (size >= 4) {
    return in_word(load<std::uint32_t>(data) | std::uint64_t{load<std::uint32_t>(data + size - 4)}
                                                   << 32U);
  }
  bool found = false;
  for (const char each : text) found |= each == '"' || each == '\r' || each == '\n' || each == byte;
  return found;
}

[[gnu::always_inline]] inline bool needs_quotes(std::string_view value,
                                                std::string_view delimiter) {
  if (!holds_special(value, delimiter[0])) [[likely]] {
    return false;
  }
  if (delimiter.size() == 1 || holds_special(value, '"')) return true;
  // With a longer delimiter, "a:" before "::" would be cut one byte early.
  return message(value, delimiter).find(delimiter) < value.size();
}

inline void append_quoted(ByteBuffer& to, std::string_view value) {
  to.append_raw('"');
  for (auto quote = value.find('"'); quote != std::string_view::npos; quote = value.find('"')) {
    to.append(value.substr(0, quote + 1));
    to.append_raw('"');
    value.remove_prefix(quote + 1);
  }
  to.append(value);
  to.append_raw('"');
}

[[gnu::always_inline]] inline void append_field(ByteBuffer& to, std::string_view value,
                                                std::string_view delimiter) {
  if (needs_quotes(value, delimiter)) {
    append_quoted(to, value);
  } else {
    to.append(value);
  }
}

}  // namespace mrjoin::detail

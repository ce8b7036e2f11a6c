// The grammar of delimited text, a byte at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin::detail {

inline constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";  // in UTF-8

inline constexpr std::size_t max_columns = 100'000;

inline bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

// Returns the start of the next line, given the first byte of a line end.
inline std::size_t past_line_end(const char* text, std::size_t at) {
  return at + 1 + (text[at] == '\r' && text[at + 1] == '\n' ? 1 : 0);
}

inline std::uint64_t count_lines(std::string_view text) {
  using Bytes [[gnu::vector_size(16)]] = signed char;
  std::uint64_t lines = 0;
  // An LF ends a line, and so does a CR that none follows.
  while (text.size() > sizeof(Bytes)) {
    Bytes counts{};
    for (int i = 0; i < INT8_MAX && text.size() > sizeof(Bytes); ++i) {
      const auto bytes = load<Bytes>(text.data());
      counts -= (bytes == '\n') | ((bytes == '\r') & (load<Bytes>(text.data() + 1) != '\n'));
      text.remove_prefix(sizeof(Bytes));
    }
    for (unsigned i = 0; i < sizeof(Bytes); ++i) lines += static_cast<std::uint64_t>(counts[i]);
  }
  for (; !text.empty(); text.remove_prefix(1)) {
    lines += text[0] == '\n' || (text[0] == '\r' && !text.starts_with("\r\n")) ? 1U : 0U;
  }
  return lines;
}

struct Dialect {
  std::string delimiter{};  // empty if a row is one field
  bool quotes = true;
  bool skip_space = false;  // a space after a delimiter belongs to it
  std::optional<char> escape{};
  std::string comment{};
  bool escapes_unquoted = false;

  // Returns true if single bytes, and the count of quotes before them, say where fields end.
  bool is_simple() const {
    return delimiter.size() <= 1 && !skip_space && !escape && comment.empty();
  }
  // Returns how far past a byte the grammar may have to look to know what that byte is.
  std::size_t lookahead() const { return delimiter.size() + comment.size() + 1; }
  bool is_comment(std::string_view line) const {
    return !comment.empty() && line.starts_with(comment);
  }
  std::size_t past_delimiter(const char* text, std::size_t at) const {
    at += delimiter.size();
    return skip_space && text[at] == ' ' ? at + 1 : at;
  }
};

struct RowScan {
  enum Status : std::uint8_t { complete, open_row, open_quote, text_after_quote, too_wide };

  Status status;
  std::size_t at;  // the next row, or the quote or row that is at fault

  bool needs_more() const { return status == open_row || status == open_quote; }
};

// Returns the position after the quote that closes the one at `at`, or else at least `limit`.
inline std::size_t past_quoted(std::string_view text, std::size_t at, std::size_t limit,
                               const Dialect& dialect) {
  for (++at; at < limit; ++at) {
    if (text[at] == '"') {
      if (text[++at] != '"') break;
    } else if (text[at] == dialect.escape) {
      ++at;
    }
  }
  return at;
}

// Calls `field_end` with the position of the delimiter or line end after each field of the row at
// `start`. Only bytes before `limit` can end a field, but all of `text` may be looked at.
template <class FieldEnd>
RowScan scan_row_inline(std::string_view text, std::size_t start, std::size_t limit,
                        const Dialect& dialect, FieldEnd&& field_end) {
  const bool comment = dialect.is_comment(text.substr(start));
  const std::string_view delimiter = comment ? std::string_view() : dialect.delimiter;
  const char first = delimiter.empty() ? '\n' : delimiter[0];
  // If escapes do not apply, a line feed stands in, since no unquoted field holds one.
  const char escape = dialect.escapes_unquoted && !comment ? *dialect.escape : '\n';
  const auto ends_field = [&](std::size_t at) {
    return is_line_end(text[at]) || (text[at] == first && text.substr(at).starts_with(delimiter));
  };
  std::size_t at = start;
  for (std::size_t fields = 0; fields <= max_columns; ++fields) {
    if (at < limit && text[at] == '"' && dialect.quotes && !comment) {
      const std::size_t quote = at;
      at = past_quoted(text, at, limit, dialect);
      if (at >= limit) return {RowScan::open_quote, quote};
      while (at < limit && text[at] == ' ' && !ends_field(at)) ++at;
      if (at < limit && !ends_field(at)) return {RowScan::text_after_quote, quote};
    }
    while (at < limit && !ends_field(at)) at += text[at] == escape ? 2U : 1U;
    if (at >= limit) return {RowScan::open_row, start};
    field_end(at);
    if (is_line_end(text[at])) return {RowScan::complete, past_line_end(text.data(), at)};
    at = dialect.past_delimiter(text.data(), at);
  }
  return {RowScan::too_wide, start};
}

// This is `scan_row_inline` compiled once, for all callers that do not scan every row.
inline RowScan scan_row(std::string_view text, std::size_t start, std::size_t limit,
                        const Dialect& dialect, FunctionRef<void(std::size_t)> field_end) {
  return scan_row_inline(text, start, limit, dialect, field_end);
}

inline constexpr auto ignore_field = [](std::size_t /*end*/) {};

// Returns the text between a quoted field's quotes. Spaces may follow the closing one.
inline std::string_view inside_quotes(std::string_view field) {
  while (field.back() == ' ') field.remove_suffix(1);
  return field.substr(1, field.size() - 2);
}

// Appends the value of the text between a field's quotes.
inline void unescape(std::string_view quoted, const Dialect& dialect, ByteBuffer& to) {
  constexpr std::string_view letters = "tnr0";
  char* end = to.room(quoted.size());
  for (std::size_t at = 0; at < quoted.size(); ++at) {
    const bool is_escape = quoted[at] == dialect.escape;
    if (is_escape || quoted[at] == '"') ++at;
    const std::size_t letter =
        is_escape && dialect.escapes_unquoted ? letters.find(quoted[at]) : letters.npos;
    *end++ = letter == letters.npos ? quoted[at] : "\t\n\r"[letter];
  }
  to.set_end(end);
}

}  // namespace mrjoin::detail

// Lines of output text, for any delimiter and any value. `TextWriter` comes here with all that it
// cannot simply copy, so none of this is inlined.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/text/dialect.hpp"
#include "mrjoin/io/text/quoting.hpp"

namespace mrjoin::detail {

// Every field is followed by a delimiter, and the last of them makes way for the line end.
struct LineBuffer {
  LineBuffer(std::string field_delimiter, bool quote)
      : delimiter(std::move(field_delimiter)),
        separator(delimiter[0]),
        quotes(quote),
        is_simple(delimiter.size() == 1) {}

  [[gnu::noinline]] void add_raw(std::string_view text) {
    bytes.append(text);
    bytes.append(delimiter);
  }

  [[gnu::noinline]] void add_value(std::string_view text) {
    if (!quotes || !needs_quotes(text, delimiter)) return add_raw(text);
    append_quoted(bytes, text);
    add_raw({});
  }

  // Fields that are quoted as RFC 4180 says, with `between` between them.
  [[gnu::noinline]] void add_fields(std::string_view text, char between) {
    if (is_simple && quotes && between == separator) return add_raw(text);
    const std::string line = message(text, "\n");
    ByteBuffer value;
    std::size_t start = 0;
    scan_row(line, 0, line.size(), {.delimiter = {between}}, [&](std::size_t end) {
      const std::string_view field = text.substr(start, end - start);
      start = end + 1;
      if (!field.starts_with('"')) return add_value(field);
      value.clear();
      unescape(field.substr(1, field.size() - 2), std::nullopt, value);
      add_value(value.view());
    });
  }

  [[gnu::noinline]] void end_line(std::size_t start) {
    const std::size_t size = bytes.size() - start;
    if (size > 0) bytes.truncate(bytes.size() - delimiter.size());
    // Readers pass over an empty line, and would lose a row that is one empty value.
    bytes.append(size == delimiter.size() && quotes ? "\"\"\n" : "\n");
  }

  ByteBuffer bytes;
  std::string delimiter;
  char separator;  // its first byte
  bool quotes;
  bool is_simple;  // the delimiter is that byte alone
};

}  // namespace mrjoin::detail

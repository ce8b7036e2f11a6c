#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mrjoin/io/scanner/dialect.hpp"
#include "mrjoin/io/text/quoting.hpp"
#include "mrjoin/io/text_output/line_buffer.hpp"

namespace mrjoin::detail {

[[gnu::noinline]] MRJOIN_INLINE void LineBuffer::add_raw(std::string_view text) {
  bytes.append(text);
  bytes.append(delimiter);
}

[[gnu::noinline]] MRJOIN_INLINE void LineBuffer::add_value(std::string_view text) {
  if (!quotes || !needs_quotes(text, delimiter)) return add_raw(text);
  append_quoted(bytes, text);
  add_raw({});
}

[[gnu::noinline]] MRJOIN_INLINE void LineBuffer::add_fields(std::string_view text, char between) {
  if (is_simple && quotes && between == separator) return add_raw(text);
  const std::string line = message(text, "\n");
  ByteBuffer value;
  std::size_t start = 0;
  scan_row(line, 0, line.size(), {.delimiter = {between}}, [&](std::size_t end) {
    const std::string_view field = text.substr(start, end - start);
    start = end + 1;
    if (!field.starts_with('"')) return add_value(field);
    if (quotes && field == R"("")") return add_raw(field);
    value.clear();
    unescape(inside_quotes(field), {}, value);
    add_value(value.view());
  });
}

[[gnu::noinline]] MRJOIN_INLINE void LineBuffer::end_line(std::size_t start) {
  const std::size_t size = bytes.size() - start;
  if (size > 0) bytes.truncate(bytes.size() - delimiter.size());
  // Readers skip an empty line, and would lose a row that is one empty value.
  bytes.append(size == delimiter.size() && quotes ? "\"\"\n" : "\n");
}

}  // namespace mrjoin::detail

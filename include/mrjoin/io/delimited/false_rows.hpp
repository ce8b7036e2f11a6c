// Lines that parse as one row, and are not.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "mrjoin/io/scanner/dialect.hpp"

namespace mrjoin::detail {

// Whether the line is the header again, as where files were put end to end. It may be quoted
// otherwise, and have a byte-order mark.
inline bool repeats_line(std::string_view line, std::string_view header) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  for (std::size_t a = 0, b = 0;; ++a, ++b) {
    while (a < line.size() && line[a] == '"') ++a;
    while (b < header.size() && header[b] == '"') ++b;
    if (a == line.size() || b == header.size()) return a == line.size() && b == header.size();
    if (line[a] != header[b]) return false;
  }
}

// Few programs that write these delimiters quote anything.
inline bool is_seldom_quoted(std::string_view delimiter) {
  return delimiter == "\t" || delimiter == "|" || delimiter == "\x01";
}

// Whether a row spans several lines, each of which has a whole row's number of delimiters.
inline bool looks_like_several_rows(std::string_view row, char delimiter, std::size_t delimiters) {
  std::size_t lines = 0;
  while (!row.empty()) {
    const std::string_view line = row.substr(0, row.find_first_of("\r\n"));
    row.remove_prefix(std::min(line.size() + 1, row.size()));
    if (line.empty()) continue;
    if (std::cmp_not_equal(std::count(line.begin(), line.end(), delimiter), delimiters)) {
      return false;
    }
    ++lines;
  }
  return lines > 1;
}

}  // namespace mrjoin::detail

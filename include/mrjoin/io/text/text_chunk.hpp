#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mrjoin::detail {

// Whole rows of text, and the bounds of their fields as `RowIndex` describes them.
struct TextChunk {
  // Calls `visit(bounds, fields)` for each row. A row's first bound is its start.
  template <class Visit>
  [[gnu::always_inline]] void for_each_row(Visit&& visit) {
    const char* const data = text;
    std::uint32_t* const all_bounds = bounds;
    const bool may_have_crlf = has_cr;
    for (const std::uint32_t *end = ends, *last = end + rows; end != last; ++end) {
      row_start = all_bounds[end[0]];
      visit(all_bounds + end[0], std::size_t{end[1] - end[0]});
      // The next row starts at the same bound, but after both bytes of a CRLF.
      std::uint32_t& next_start = all_bounds[end[1]];
      if (may_have_crlf && data[next_start - 1] == '\r' && data[next_start] == '\n') ++next_start;
    }
  }

  std::string_view whole;  // the text of all the rows
  const char* text = nullptr;
  std::uint32_t* bounds = nullptr;
  const std::uint32_t* ends = nullptr;
  std::size_t rows = 0;
  bool has_cr = false;
  std::size_t row_start = 0;     // the start of the current row, for messages
  std::uint64_t blank_rows = 0;  // the count of those skipped
};

}  // namespace mrjoin::detail

// Where the rows and fields of a piece of text lie.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/io/scanner/block_scan.hpp"
#include "mrjoin/io/scanner/dialect.hpp"

namespace mrjoin::detail {

// The bounds of row r are bounds()[ends()[r]] to bounds()[ends()[r + 1]]. A bound is the position
// after the first byte of a delimiter or a line end, and the first bound is the start of the text.
// A row with text after a closing quote is indexed as a single field, which the reader scans again
// to report it.
class RowIndex {
 public:
  void start(std::size_t at) {
    reserve(0);
    if (rows_ > 0) dense_ = last_bound() * block_size > 5 * next_;
    bounds()[0] = static_cast<std::uint32_t>(at);
    ends()[0] = 0;
    rows_ = 0;
    next_ = at;
    has_needless_quotes_ = has_stray_quotes_ = has_quoted_line_ends_ = has_cr_ = false;
  }

  // Adds the rows that start before `stop`, up to one that is faulty or does not end before
  // `limit`. Returns that row's scan. The call can be repeated when there is more text.
  RowScan extend(std::string_view text, std::size_t stop, std::size_t limit,
                 const Dialect& dialect) {
    // A row that reaches further is left to `scan_row`, which bounds the fields that it records.
    const std::size_t block_limit = std::min(limit, stop + most_overhang);
    while (next_ < std::min(stop, text.size())) {
      if (dialect.is_simple() && next_ < block_limit) {
        add_by_blocks(text, stop, block_limit, dialect);
      }
      if (next_ >= std::min(stop, text.size())) break;
      if (const RowScan scan = add_row(text, limit, dialect); scan.status != RowScan::complete) {
        return scan;
      }
    }
    return {RowScan::complete, next_};
  }

  std::size_t rows() const { return rows_; }
  std::uint32_t* bounds() const { return bounds_.as<std::uint32_t>(); }
  std::uint32_t* ends() const { return ends_.as<std::uint32_t>(); }
  std::size_t next() const { return next_; }
  // If one of these returns false, no row has such a byte; true means only that one may. A stray
  // quote is inside an unquoted field. Needless quotes are the stray ones, and those around a field
  // that output would write without them.
  bool has_cr() const { return has_cr_; }
  bool has_needless_quotes() const { return has_needless_quotes_; }
  bool has_stray_quotes() const { return has_stray_quotes_; }
  bool has_quoted_line_ends() const { return has_quoted_line_ends_; }

  static constexpr std::size_t most_overhang = 4 * kib;

 private:
  std::uint32_t last_bound() const { return ends()[rows_]; }

  std::size_t row_start(std::string_view text, std::size_t row) const {
    const std::size_t bound = bounds()[ends()[row]];
    return row == 0 ? bound : past_line_end(text.data(), bound - 1);
  }

  void add_by_blocks(std::string_view text, std::size_t stop, std::size_t limit,
                     const Dialect& dialect) {
    reserve(limit - next_);
    BlockScan scan{.text = text.data(),
                   .at = next_,
                   .limit = limit,
                   .delimiter = dialect.delimiter.empty() ? '\n' : dialect.delimiter[0],
                   .quotes = dialect.quotes,
                   .dense = dense_,
                   .bounds = bounds(),
                   .ends = ends(),
                   .bound_count = last_bound() + 1,
                   .end_count = static_cast<std::uint32_t>(rows_ + 1)};
    scan_blocks(scan);
    has_needless_quotes_ |= scan.saw_needless_quotes;
    has_cr_ |= scan.saw_cr;
    has_quoted_line_ends_ |= scan.saw_quoted_line_end;
    rows_ = scan.end_count - 1;
    while (rows_ > 0 && row_start(text, rows_ - 1) >= stop) --rows_;
    next_ = row_start(text, rows_);
  }

  RowScan add_row(std::string_view text, std::size_t limit, const Dialect& dialect) {
    reserve(std::min(text.size() - next_, max_columns + 1));
    std::uint32_t last = last_bound();
    RowScan scan = scan_row_inline(text, next_, limit, dialect, [&](std::size_t at) {
      bounds()[++last] = static_cast<std::uint32_t>(at + 1);
    });
    if (scan.status == RowScan::text_after_quote) {
      // The bad row ends with the line on which that quote opens, so no good rows are lost with it.
      const std::size_t end = text.find_first_of("\r\n", scan.at);
      if (end >= limit) return {RowScan::open_row, next_};
      bounds()[last = last_bound() + 1] = static_cast<std::uint32_t>(end + 1);
      scan = {RowScan::complete, past_line_end(text.data(), end)};
    }
    if (scan.status != RowScan::complete) return scan;
    if (text.substr(next_, scan.at - next_).find('"') != std::string_view::npos) {
      has_needless_quotes_ = has_stray_quotes_ = has_quoted_line_ends_ = true;
    }
    has_quoted_line_ends_ |= dialect.escapes_unquoted;
    has_cr_ = true;
    ends()[++rows_] = last;
    next_ = scan.at;
    return scan;
  }

  // Makes room for `bytes` more bounds, since any byte may be a separator. Memory that stays
  // untouched costs nothing.
  void reserve(std::size_t bytes) {
    const std::size_t used = bounds_.size() == 0 ? 0 : last_bound() + 1;
    const std::size_t needed = (used + bytes + 2 * block_size) * sizeof(std::uint32_t);
    if (needed <= bounds_.size()) return;
    const auto grow = [&](Buffer& buffer, std::size_t entries) {
      Buffer larger(needed + needed / 4);
      std::copy_n(buffer.as<std::uint32_t>(), entries, larger.as<std::uint32_t>());
      buffer = std::move(larger);
    };
    grow(ends_, used == 0 ? 0 : rows_ + 1);
    grow(bounds_, used);
  }

  Buffer bounds_;
  Buffer ends_;
  std::size_t rows_ = 0;
  std::size_t next_ = 0;
  bool has_needless_quotes_ = false;
  bool has_stray_quotes_ = false;
  bool has_quoted_line_ends_ = false;
  bool has_cr_ = false;
  bool dense_ = true;  // whether the previous text had many fields in each block
};

}  // namespace mrjoin::detail

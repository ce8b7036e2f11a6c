// Emits the rows of delimited text, and deals with blank and bad ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/delimited/header_doubts.hpp"
#include "mrjoin/io/delimited/more_columns.hpp"
#include "mrjoin/io/delimited/row_loop.hpp"
#include "mrjoin/io/text/text_cursor.hpp"

namespace mrjoin::detail {

// Returns true if the line repeats the header, as in concatenated files. It may be quoted
// differently, and have a byte-order mark.
inline bool repeats_line(std::string_view line, std::string_view header) {
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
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

// Returns true if a row spans several lines, each of which has a whole row's number of delimiters.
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

// Not thread-safe: each worker has its own.
class DelimitedCursor final : private RowBatch, public TextCursor {
 public:
  // `all_columns` is null unless the input has other columns than those of its first file.
  DelimitedCursor(TextFiles& files, ReadTask& task, const DelimitedOptions& options,
                  const Columns* all_columns, bool checks_header)
      : TextCursor(files, task, *this, options.bad_rows),
        options_(options),
        has_more_columns_(all_columns != nullptr),
        columns_(has_more_columns_ ? *all_columns : files.first()->layout->columns),
        row_(columns_, options, *this),
        checks_header_(checks_header) {
    row = &row_;
  }

  void read(ReadTask& task) {
    TextCursor::read([&] {
      prepare_chunk();
      // A doubtful header is accepted if the mapper uses a column's name in the first rows.
      const bool is_in_doubt = checks_header_ && !layout().doubt.empty() && rows > 0 &&
                               line() == layout().data_line && layout().header_line > 0;
      row_.quick_names_ = is_in_doubt ? &no_names_ : &columns_;
      task.emit(static_cast<RowBatch&>(*this), whole);
      if (is_in_doubt && !row_.are_names_used_) {
        throw InputError(file(), layout().header_line, layout().doubt);
      }
    });
  }

  std::size_t column(std::string_view name) override {
    row_.are_names_used_ = true;
    if (const auto found = columns_.find(name)) return *found;
    const std::string& doubt = layout().doubt;
    throw InputError(file(), layout().header_line,
                     message(columns_.why_not(name), doubt.empty() ? "" : ". But ", doubt));
  }

  Nullness classify(std::string_view view) override {
    return is_in_rows() ? row_.classify(view) : Nullness::value;
  }
  const TextFilter& null_filter() const override { return row_.nulls_.filter(); }

 private:
  [[gnu::cold]] void on_file(const InputFile& file) override {
    const Layout& own = layout();
    width = own.columns.size();
    trailing_delimiter = own.trailing_delimiter;
    map_ = has_more_columns_ ? map_columns(columns_, own, file) : ColumnMap{own.order};
    map_.unmoved = map_.fields.empty() ? width : 0;
    while (map_.unmoved < map_.fields.size() && map_.fields[map_.unmoved] == map_.unmoved) {
      ++map_.unmoved;
    }
    suspects = {};
    for (const char byte :
         {' ', '\t', '\r', '\n', '"', own.dialect.delimiter[0], own.dialect.comment[0]}) {
      suspects.add_all_that_start_with(byte);
    }
    for (std::string header : own.header_lines) {
      suspects.add(header);
      suspects.add(message(byte_order_mark, header));
      std::erase(header, '"');
      suspects.add(header);
    }
  }

  void prepare_chunk() {
    const Dialect& dialect = layout().dialect;
    const bool is_verbatim =
        dialect.quotes ? !index().has_needless_quotes() : whole.find('"') == whole.npos;
    row_.set_chunk(RowBatch::text, dialect, map_, is_verbatim, index().has_stray_quotes());
    row_.set_field_count(width);
    if (has_long_rows() && is_seldom_quoted(dialect.delimiter) && !dialect.escapes_unquoted &&
        !options_.force_quotes) {
      refuse_swallowed_rows();
    }
  }

  void refuse_swallowed_rows() {
    const std::size_t delimiters = width - (trailing_delimiter ? 0 : 1);
    for (const std::uint32_t* end = ends; end != ends + rows; ++end) {
      std::string_view lines(RowBatch::text + bounds[end[0]], bounds[end[1]] - bounds[end[0]] - 1);
      if (lines.starts_with('\n')) lines.remove_prefix(1);  // the LF of the previous row's CRLF
      if (!looks_like_several_rows(lines, layout().dialect.delimiter[0], delimiters)) continue;
      row_start = static_cast<std::size_t>(lines.data() - RowBatch::text);
      throw InputError(
          file(), line(),
          message("a quoted field spans lines that look like rows; if quotes are ordinary "
                  "text here, use ",
                  option_and_sided(Option::no_quotes, side()), ", and if it is one field, use ",
                  option_and_sided(Option::force_quotes, side())));
    }
  }

  SideOption sided(const OptionName& option) const { return {side(), option}; }

  std::size_t admit(const std::uint32_t* row_bounds, std::size_t fields) override {
    const Dialect& dialect = layout().dialect;
    const char* const data = RowBatch::text;
    const std::string_view line_text(data + row_bounds[0], row_bounds[fields] - row_bounds[0] - 1);
    if (dialect.is_comment(line_text)) return 0;
    if (is_blank(line_text, dialect)) {
      ++blank_rows;
      return 0;
    }
    for (const std::string& header : layout().header_lines) {
      if (!repeats_line(line_text, header)) continue;
      skipped().add_headers(environment(), 1);
      return 0;
    }
    if (fields == 1 && index().has_stray_quotes()) {
      const std::string_view text(data, row_bounds[1] + 1);
      const RowScan scan = scan_row(text, row_bounds[0], row_bounds[1], dialect, ignore_field);
      if (scan.status != RowScan::complete) return refuse_quotes(scan.at);
    }
    const bool has_empty_end = fields > 1 && ends_empty(dialect, data, row_bounds + fields);
    if (trailing_delimiter && has_empty_end) --fields;
    if (fields == width || (fields + 1 == width && layout().last_is_unnamed)) return fields;
    return refuse_width(line_text, fields, has_empty_end);
  }

  std::size_t refuse_quotes(std::size_t quote) {
    if (options_.bad_rows != BadRows::skip) row_start = quote;
    skip_lazily([&] { return describe_fault(RowScan::text_after_quote, false, 0, side()); });
    return 0;
  }

  std::size_t refuse_width(std::string_view line_text, std::size_t fields, bool has_empty_end) {
    const bool pad = options_.bad_rows == BadRows::pad && fields < width;
    // Skipping this row would lose the unnamed last column, and all other rows that fill it.
    const bool fills_unnamed =
        fields == width + 1 && trailing_delimiter && !options_.trailing_delimiter && !has_empty_end;
    if (fills_unnamed || (!pad && options_.bad_rows != BadRows::skip)) {
      fail(message(wrong_width(fields), ": ", in_quotes(line_text), remedy(fields, has_empty_end)));
    }
    count_bad(keeps_cause() ? wrong_width(fields) : std::string(),
              pad ? Fate::padded : Fate::skipped);
    return pad ? fields : 0;
  }

  std::string wrong_width(std::size_t fields) const {
    return message("the row has ", counted(fields, "field"), ", but ",
                   !options_.names.empty()    ? "the columns named are "
                   : options_.header          ? "the header has "
                   : options_.columns.empty() ? "the first row has "
                                              : "the columns named are ",
                   width);
  }

  // Returns advice to append to the error for a row of the wrong width.
  [[gnu::cold]] std::string remedy(std::size_t fields, bool has_empty_end) {
    const bool is_first = line() == layout().data_line;

    if (fields == width + 1 && has_empty_end && !trailing_delimiter) {
      return message("; if rows end in a delimiter, use ", sided(Option::trailing_delimiter));
    }
    if (fields == width + 1 && trailing_delimiter && !options_.trailing_delimiter) {
      return message(
          "; it fills the header's unnamed last column, which the first rows do not. Name all "
          "columns with ",
          Option::names,
          side() == InputSide::any ? "" : message(", for this side as ", sided(Option::names)));
    }
    if (fields == width + 1 && is_first && options_.header) {
      return message("; if rows start with names, as R writes them, name all columns with ",
                     sided(Option::names));
    }
    return message(" (see ", Option::bad_rows, ")");
  }

  // Suggests skipping a footer if the bad row is among the file's last few lines, and no good row
  // follows it.
  [[gnu::cold]] std::string advice() override {
    const Dialect& dialect = layout().dialect;
    const std::string_view rest = last_lines();
    std::size_t lines = 0;
    for (std::size_t at = 0; at < rest.size();) {
      const std::string_view line_text = rest.substr(at, rest.find_first_of("\r\n", at) - at);
      std::size_t fields = 0;
      const RowScan scan = scan_row(rest, at, rest.size(), dialect, [&](std::size_t) { ++fields; });
      if (std::any_of(line_text.begin(), line_text.end(), fills_line)) {
        if (lines++ > 0 && scan.status == RowScan::complete && fields == width) return {};
      }
      at += line_text.size() + 1;
    }
    if (lines == 0 || lines > 20 || line() == layout().data_line) return {};
    return message("; if it starts a footer, use ", sided(Option::skip_footer), " ",
                   lines + options_.skip_footer);
  }

  // Returns true if the field that ends at the bound `last` is empty.
  static bool ends_empty(const Dialect& dialect, const char* text, const std::uint32_t* last) {
    const std::size_t start = dialect.past_delimiter(text, last[-1] - 1);
    return start == *last - 1 || (start + 2 == *last - 1 && dialect.quotes && text[start] == '"');
  }

  const DelimitedOptions& options_;
  bool has_more_columns_;
  const Columns& columns_;
  ColumnMap map_;
  Row row_;
  bool checks_header_;
  // This stays empty. See `Row::quick_names_`.
  Columns no_names_;
};

}  // namespace mrjoin::detail

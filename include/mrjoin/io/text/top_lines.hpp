// The first lines of a file, looked at one by one and under any dialect.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/files/window.hpp"
#include "mrjoin/io/scanner/dialect.hpp"

namespace mrjoin::detail {

// Returns how far the window can be scanned: to its last line feed, or to as near its end as the
// dialect needs to look ahead, whichever is later.
inline std::size_t scan_limit(const Window& window, const Dialect& dialect) {
  if (window.at_end()) return window.size();
  const std::size_t sure = window.size() - std::min(window.size(), dialect.lookahead());
  return sure + window.view().substr(sure).rfind('\n') + 1;
}

// Reads on after a scan that needs more. Returns false if the row at `start` will never end.
inline bool read_further(Window& window, std::size_t start, std::size_t record_limit) {
  constexpr std::size_t least = 256;
  const std::size_t held = window.size() - std::min(start, window.size());
  if (window.at_end() || held > record_limit) return false;
  const std::size_t doubled = window.size() + least + std::min(held, record_limit - held);
  // A short row may be all that a pipe has for now. A long one must not be scanned too often.
  window.fill(held < 4 * kib ? window.size() + 1 : doubled, doubled);
  window.end_last_line();
  return true;
}

inline constexpr std::string_view unclosed_quote = "a quote opens here and is not closed";

[[gnu::cold]] inline std::string describe_fault(RowScan::Status status, bool at_end,
                                                std::size_t record_limit, InputSide side) {
  const std::string hint =
      message("; if quotes are ordinary text here, use ", SideOption{side, Option::no_quotes});
  const std::string limit =
      message(readable_size(record_limit), ", the limit for a row with this ", Option::memory);
  switch (status) {
    case RowScan::text_after_quote:
      return message("text follows the closing quote of a field", hint,
                     ", and if they are escaped as \\\", use ", SideOption{side, Option::escape});
    case RowScan::open_quote:
      return message(unclosed_quote, at_end ? "" : message(" within ", limit), hint);
    case RowScan::too_wide:
      return message("the row has more than ", max_columns, " columns, which is the limit");
    default:
      return at_end ? "the file ends in an escape" : message("the row is longer than ", limit);
  }
}

// Returns true if a line has only spaces, delimiters and empty quotes, as a spreadsheet saves an
// empty row. A lone `""` is not blank: it is how one empty value is written.
inline bool is_blank(std::string_view line, const Dialect& dialect) {
  const std::string_view delimiter = dialect.delimiter;
  if (line == "\"\"") return false;
  if (line == "\x1a") return true;  // the mark with which DOS ends a file
  while (!line.empty()) {
    if (!delimiter.empty() && line.starts_with(delimiter)) {
      line.remove_prefix(delimiter.size());
    } else if (line[0] == ' ' || line[0] == '\t') {
      line.remove_prefix(1);
    } else if (dialect.quotes && line.starts_with("\"\"") && !line.starts_with(R"(""")")) {
      line.remove_prefix(2);
    } else {
      return false;
    }
  }
  return true;
}

// Returns true for a line of dashes, such as databases print below a header. A row of single dashes
// does not count.
inline bool is_rule(std::string_view line, const Dialect& dialect) {
  const std::string& delimiter = dialect.delimiter;
  const bool has_empty_field =
      !delimiter.empty() && delimiter != " " && line.find(delimiter + delimiter) != line.npos;
  return line.find("--") != line.npos && !has_empty_field &&
         line.find_first_not_of(message("-+|: ", delimiter)) == line.npos;
}

class TopLines {
 public:
  struct Parsed {
    RowScan scan{};
    std::vector<std::string> fields{};
    bool last_is_quoted = false;
    bool spaced = true;  // every delimiter is followed by a space or the line end
  };

  TopLines(Window& window, const std::string& file, std::size_t record_limit, InputSide side = {})
      : window_(window), file_(file), record_limit_(record_limit), side_(side) {
    // A byte at a time, so that a short first line from a pipe is not held back.
    while (window_.size() < byte_order_mark.size() && byte_order_mark.starts_with(window_.view()) &&
           window_.fill(window_.size() + 1, byte_order_mark.size())) {
    }
    if (window_.view().starts_with(byte_order_mark)) window_.drop(byte_order_mark.size());
  }

  // This is for a window that starts further down the file, at the line `number`.
  TopLines(Window& window, const std::string& file, std::size_t record_limit, std::uint64_t number)
      : window_(window), file_(file), record_limit_(record_limit), number_(number) {}

  bool at_end() {
    if (window_.size() <= at_) window_.fill(at_ + 1, at_ + 4 * kib);
    if (window_.view().ends_with('\x1a')) window_.fill(window_.size() + 1);
    window_.end_last_line();
    return window_.size() <= at_;
  }

  std::uint64_t number() const { return number_; }

  // Returns the current line without its end. It is valid until another member is called.
  std::string_view text() {
    std::size_t end = 0;
    require(scan({.quotes = false}, [&](std::size_t at) { end = at; }));
    return window_.view().substr(at_, end - at_);
  }

  // Returns the text from the current line up to `next`, without its line end. It is valid as long
  // as that of `text`.
  std::string_view text_up_to(std::size_t next) const {
    std::string_view row = window_.view().substr(at_, next - at_);
    row.remove_suffix(row.ends_with("\r\n") ? 2 : 1);
    return row;
  }

  // There must be a current line.
  bool starts_with_any(std::string_view bytes) const {
    MRJOIN_ASSERT(at_ < window_.size());
    return bytes.find(window_.view()[at_]) != std::string_view::npos;
  }

  // Parses the row that starts on the current line. It has no fields if it is faulty.
  [[gnu::cold]] Parsed parse(const Dialect& dialect) {
    std::vector<std::size_t> ends;
    Parsed row{scan(dialect, [&](std::size_t at) {
      if (ends.empty() || at > ends.back()) ends.push_back(at);  // a scan may start over
    })};
    if (row.scan.status != RowScan::complete) return row;
    const std::string_view text = window_.view();
    ByteBuffer value;
    std::size_t start = at_;
    row.fields.reserve(ends.size());
    for (const std::size_t end : ends) {
      const std::string_view field = text.substr(start, end - start);
      value.clear();
      const bool quoted = dialect.quotes && field.starts_with('"');
      if (quoted) unescape(inside_quotes(field), dialect, value);
      row.last_is_quoted = quoted;
      row.fields.emplace_back() = quoted ? value.view() : field;
      if (end == ends.back()) break;
      const char next = text[end + dialect.delimiter.size()];
      row.spaced &= next == ' ' || is_line_end(next);
      start = dialect.past_delimiter(text.data(), end);
    }
    return row;
  }

  void require(const RowScan& scan) const {
    if (scan.status == RowScan::complete) return;
    throw InputError(file_, number_,
                     describe_fault(scan.status, window_.at_end(), record_limit_, side_));
  }

  // Skips the empty lines that the window has from here on. Returns how many they are.
  std::uint64_t skip_empty_lines() {
    const std::string_view rest = window_.view().substr(at_);
    std::size_t end = std::min(rest.find_first_not_of("\r\n"), rest.size());
    if (end == rest.size() && rest.ends_with('\r')) --end;  // an LF may follow
    const std::uint64_t before = number_;
    skip_to(at_ + end);
    return number_ - before;
  }

  // Returns false if the next line may be slow to come, as from a terminal.
  bool has_more_at_hand() {
    const std::string_view rest = window_.view().substr(at_);
    return rest.find('\n') + 1 < rest.size() ||
           window_.ready_by(Deadline::clock::now() + std::chrono::milliseconds(20));
  }

  void skip_line() {
    const std::size_t length = text().size();
    skip_to(past_line_end(window_.view().data(), at_ + length));
  }

  void skip_to(std::size_t next) {
    number_ += count_lines(window_.view().substr(at_, next - at_));
    at_ = next;
    if (at_ > 4 * kib) drop_read_lines();
  }

  // Makes each of the next `count` rows current in turn, and returns true as soon as `test()` does.
  // The current row is restored either way. Under the default dialect, a row is a line.
  [[gnu::cold]] bool any_below(std::size_t count, FunctionRef<bool()> test,
                               const Dialect& dialect = {.quotes = false}) {
    const std::size_t start = at_;
    bool found = false;
    for (; count > 0 && !found && at_ - start < record_limit_; --count) {
      const RowScan row = scan(dialect, ignore_field);
      if (row.status != RowScan::complete) break;
      at_ = row.at;
      if (at_end()) break;
      found = test();
    }
    at_ = start;
    return found;
  }

  // Leaves the current line at the front of the window.
  void drop_read_lines() { window_.drop(std::exchange(at_, 0)); }

 private:
  RowScan scan(const Dialect& dialect, FunctionRef<void(std::size_t)> field_end) {
    while (true) {
      const RowScan scan =
          scan_row(window_.view(), at_, scan_limit(window_, dialect), dialect, field_end);
      if (!scan.needs_more() || !read_further(window_, at_, record_limit_)) return scan;
    }
  }

  Window& window_;
  const std::string& file_;
  std::size_t record_limit_;
  InputSide side_{};
  std::size_t at_ = 0;
  std::uint64_t number_ = 1;
};

}  // namespace mrjoin::detail

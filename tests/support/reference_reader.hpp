// Delimited text, read plainly and a byte at a time, for the real reader to agree with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/pipelines.hpp"

namespace test {

struct Reading {
  std::vector<NumberedRow> rows{};
  std::int64_t blank = 0;
  std::int64_t bad = 0;
  std::uint64_t error_line = 0;  // if it is not 0, nothing else is set

  bool operator==(const Reading&) const = default;
};

// For text below a header of three columns, whose bad rows are skipped.
class ReferenceReader {
 public:
  ReferenceReader(std::string_view text, const mrjoin::DelimitedOptions& format)
      : rest_(text), format_(format) {}

  Reading read() {
    if (rest_.ends_with('\x1a')) rest_.remove_suffix(1);
    Reading reading;
    while (!rest_.empty()) {
      const std::uint64_t line = line_;
      const std::string_view start = rest_;
      Strings fields;
      if (!format_.comment.empty() && take(format_.comment)) {
        while (!at_line_end()) take_byte();
      } else {
        Field field = Field::good;
        do {
          const std::uint64_t field_line = line_;
          field = take_field(fields.emplace_back());
          if (field == Field::unended) {
            return {.error_line = format_.quotes && was_quoted_ ? field_line : line};
          }
        } while (field == Field::good && take(format_.delimiter));
        if (is_blank(start.substr(0, start.size() - rest_.size()))) {
          ++reading.blank;
        } else if (fields.size() != 3 || field == Field::broken) {
          ++reading.bad;
        } else if (fields != Strings{"a", "b", "c"}) {  // which repeats the header
          reading.rows.emplace_back(line, fields);
        }
      }
      if (take("\r\n") || take("\r") || take("\n")) ++line_;
    }
    return reading;
  }

 private:
  // One with text after its quotes is broken, and takes the rest of the line on which it starts.
  enum class Field : std::uint8_t { good, broken, unended };

  bool at_line_end() const { return rest_.empty() || rest_[0] == '\r' || rest_[0] == '\n'; }
  bool at_field_end() const { return at_line_end() || rest_.starts_with(format_.delimiter); }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char take_byte() {
    const char byte = rest_[0];
    rest_.remove_prefix(1);
    if (byte == '\n' || (byte == '\r' && !rest_.starts_with('\n'))) ++line_;
    return byte;
  }

  Field take_field(std::string& field) {
    was_quoted_ = format_.quotes && take("\"");
    return was_quoted_ ? take_quoted(field) : take_unquoted(field);
  }

  Field take_unquoted(std::string& field) {
    const std::string_view start = rest_;
    while (!at_field_end()) {
      const bool is_escape = format_.escape_unquoted && take("\\");
      if (is_escape && (rest_.empty() || rest_ == "\n")) return Field::unended;
      field += is_escape ? take_escaped() : take_byte();
    }
    if (format_.escape_unquoted && start.substr(0, start.size() - rest_.size()) == "\\N") {
      field = "\\N";
    }
    return Field::good;
  }

  Field take_quoted(std::string& field) {
    const std::string_view start = rest_;
    const std::uint64_t line = line_;
    while (!rest_.empty()) {
      if (rest_[0] == format_.escape && rest_.size() > 1) {
        take_byte();
        field += take_escaped();
      } else if (!take("\"") || rest_.starts_with('"')) {
        field += take_byte();
      } else {
        while (take(" ")) {
        }
        if (at_field_end()) return Field::good;
        rest_ = start;
        line_ = line;
        while (!at_line_end()) take_byte();
        return Field::broken;
      }
    }
    return Field::unended;
  }

  char take_escaped() {
    const char byte = take_byte();
    if (!format_.escape_unquoted) return byte;
    return byte == 't' ? '\t' : byte == 'n' ? '\n' : byte == 'r' ? '\r' : byte == '0' ? '\0' : byte;
  }

  bool is_blank(std::string_view line) const {
    if (line == "\"\"") return false;
    if (line == "\x1a") return true;
    ReferenceReader bytes(line, format_);
    while (bytes.take(format_.delimiter) || bytes.take(" ") || bytes.take("\t") ||
           (format_.quotes && !bytes.rest_.starts_with(R"(""")") && bytes.take("\"\""))) {
    }
    return bytes.rest_.empty();
  }

  std::string_view rest_;
  const mrjoin::DelimitedOptions& format_;
  std::uint64_t line_ = 2;
  bool was_quoted_ = false;
};

// One of 64.
inline mrjoin::DelimitedOptions dialect(unsigned choice) {
  const bool plain = (choice & 16U) == 0;
  return {.delimiter = !plain && (choice & 1U) != 0 ? "::" : ",",
          .quotes = (choice & 14U) != 14,
          .escape = !plain && (choice & 2U) != 0 ? std::optional('\\') : std::nullopt,
          .comment = !plain && (choice & 4U) != 0 ? "#" : "",
          .bad_rows = mrjoin::BadRows::skip,
          .escape_unquoted = !plain && (choice & 34U) == 34};
}

inline std::string header_for(const mrjoin::DelimitedOptions& format) {
  return 'a' + format.delimiter + 'b' + format.delimiter + "c\r\n";
}

inline Reading real_reading(const std::string& path, const mrjoin::DelimitedOptions& format,
                            std::size_t split_size, std::size_t threads) {
  try {
    ReadResult result = read_rows(
        path, format, {.memory = 64 * least_memory, .threads = threads, .split_size = split_size});
    return {std::move(result.rows), result.counters["blank_rows"], result.counters["bad_rows"]};
  } catch (const mrjoin::InputError& error) {
    return {.error_line = error.line()};
  }
}

}  // namespace test

// Reads the top of a delimited file while its delimiter may still be unknown.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/io/delimited/delimited_options.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/text/top_lines.hpp"

namespace mrjoin::detail {

inline bool looks_like_json_object(std::string_view line) {
  line = trim(line);
  return line.starts_with('{') && trim(line.substr(1)).starts_with('"') &&
         (line.ends_with('}') || line.ends_with("},")) && line.find('\t') == line.npos;
}

// The base of `HeaderFinder`. It walks the lines, and parses each with any possible delimiter.
class HeaderScanner {
 public:
  HeaderScanner(Window& window, std::string file, const DelimitedOptions& options,
                Environment& environment, InputSide side)
      : window_(window),
        file_(std::move(file)),
        options_(options),
        environment_(environment),
        side_(side),
        lines_(window, file_, environment.resources().record_limit, side),
        delimiter_(options.delimiter) {}

 protected:
  static constexpr std::string_view candidates = ",\t;|\x01";
  static constexpr std::size_t most_lines = 100;

  // A line, parsed with one dialect.
  struct Reading {
    Dialect dialect;
    TopLines::Parsed row;
  };

  Dialect dialect(std::string delimiter) const {
    return {.delimiter = std::move(delimiter),
            .quotes = options_.quotes,
            .escape = options_.escape == '"' ? std::nullopt : options_.escape,
            .comment = options_.comment,
            .escapes_unquoted = options_.escape_unquoted};
  }

  SideOption sided(const OptionName& option) const { return {side_, option}; }

  std::vector<std::string> possible_delimiters() const {
    if (!delimiter_.empty()) return {delimiter_};
    std::vector<std::string> all;
    for (const char byte : candidates) all.push_back({byte});
    return all;
  }

  // Skips blank lines, comments and Excel's `sep=;`. Returns false at the end of the file.
  [[gnu::cold]] bool skip_to_content() {
    std::vector<Dialect> dialects;
    for (std::string& each : possible_delimiters()) dialects.push_back(dialect(std::move(each)));
    for (; !lines_.at_end(); lines_.skip_line()) {
      environment_.check_stop();
      blank_lines_ += lines_.skip_empty_lines();
      if (lines_.at_end()) break;
      const std::string_view line = lines_.text();
      const bool blank = std::any_of(dialects.begin(), dialects.end(),
                                     [&](const Dialect& each) { return is_blank(line, each); });
      if (blank) {
        ++blank_lines_;
      } else if (lines_.number() == 1 && line.size() == 5 && line.starts_with("sep=")) {
        if (delimiter_.empty() && line[4] != '"') dialects = {dialect(delimiter_ = line.substr(4))};
      } else if (!dialect("").is_comment(line)) {
        return true;
      }
    }
    return false;
  }

  // Parses the current line. If a space follows each delimiter of a header, it counts as part of
  // the delimiter.
  [[gnu::cold]] Reading read_line(const std::string& delimiter) {
    Reading reading{dialect(delimiter), {}};
    if (options_.header && !delimiter.empty() && !delimiter.ends_with(' ')) {
      reading.dialect.skip_space = true;
      reading.row = lines_.parse(reading.dialect);
      const std::vector<std::string>& fields = reading.row.fields;
      if (reading.row.spaced && fields.size() > 1 && !fields[1].empty()) return reading;
      reading.dialect.skip_space = false;
      reading.row = {};
    }
    reading.row = lines_.parse(reading.dialect);
    return reading;
  }

  // Returns the possible delimiters that split the current line.
  std::vector<std::string> delimiters_of_line() {
    std::vector<std::string> found;
    for (std::string& delimiter : possible_delimiters()) {
      const TopLines::Parsed row = read_line(delimiter).row;
      if (row.fields.size() > 1 || row.scan.status == RowScan::too_wide) {
        found.push_back(std::move(delimiter));
      }
    }
    return found;
  }

  static std::size_t filled(const std::vector<std::string>& fields) {
    return static_cast<std::size_t>(std::count_if(
        fields.begin(), fields.end(), [](const std::string& each) { return !trim(each).empty(); }));
  }

  // Returns the fields of the next row that is not blank.
  std::vector<std::string> row_below(const Dialect& dialect) {
    std::vector<std::string> fields;
    const auto take = [&] {
      fields = lines_.parse(dialect).fields;
      return filled(fields) > 0;
    };
    lines_.any_below(most_lines, take, dialect);
    return fields;
  }

  [[gnu::cold]] void refuse_json() {
    const std::string_view line = trim(lines_.text());
    const bool is_lines = looks_like_json_object(line);
    if (!delimiter_.empty() ||
        !(is_lines || line == "[" || line == "{" || line.starts_with("[{\""))) {
      return;
    }
    throw InputError(
        file_, 0,
        message("this is not delimited text, but ",
                is_lines ? "JSON Lines, which a program reads with <mrjoin/formats/json_lines.hpp>"
                         : "JSON",
                "; convert it to CSV, or to read it as text give ", sided(Option::delimiter)));
  }

  void refuse_zero_bytes(std::string_view text, std::uint64_t line) const {
    if (text.substr(0, 4).find('\0') == std::string_view::npos) return;
    throw InputError(
        file_, line,
        message("this has zero bytes, as UTF-16 text has; if it is, use ", sided(Option::encoding),
                " UTF-16LE or UTF-16BE, and else try UTF-32"));
  }

  Window& window_;
  std::string file_;
  const DelimitedOptions& options_;
  Environment& environment_;
  InputSide side_;
  TopLines lines_;
  std::string delimiter_;  // empty until it is known
  std::uint64_t blank_lines_ = 0;
};

}  // namespace mrjoin::detail

// Finds a file's header and its delimiter.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/delimited/header_doubts.hpp"
#include "mrjoin/io/delimited/header_scanner.hpp"
#include "mrjoin/io/text/layout.hpp"

namespace mrjoin::detail {

// Decides which line is the header, and which delimiter splits it.
class HeaderFinder : HeaderScanner {
 public:
  using HeaderScanner::HeaderScanner;

  // Returns the file's layout, and leaves the first line of data at the front of the window. A part
  // without a header takes its delimiter and width from `first_part`, unless that is null.
  // `members` are names of which most fit a column of the header.
  [[gnu::cold]] Layout find(const Layout* first_part, std::span<const std::string> members) {
    members_ = members;
    for (std::size_t i = 0; i < options_.skip_lines && !lines_.at_end(); ++i) lines_.skip_line();
    first_part_ = first_part;
    Layout layout;
    if (first_part != nullptr && !options_.header) {
      layout = *first_part;
      delimiter_ = layout.dialect.delimiter;
      skip_to_content();
    } else if (skip_to_content()) {
      refuse_json();
      layout = options_.header && !options_.names.empty()  ? by_given_names()
               : options_.header && !known_names().empty() ? by_names()
                                                           : by_first_line();
    }
    lines_.drop_read_lines();
    layout.data_offset = window_.offset();
    layout.data_line = lines_.number();
    layout.blank_lines = blank_lines_;
    return layout;
  }

 private:
  // A line above the header, as one delimiter splits it.
  struct Title {
    std::uint64_t line;
    std::size_t delimiter;  // its index among the delimiters that are tried
    std::size_t width;
    std::size_t filled;
  };

  std::vector<std::string> known_names() const {
    std::vector<std::string> names = options_.columns;
    names.insert(names.end(), members_.begin(), members_.end());
    return names;
  }

  // A member that is missing does not hide the header, so that the error can name that member.
  bool names_columns(Reading& reading) const {
    std::size_t found = 0;
    for (const std::string& name : members_) found += any_fits(reading.row.fields, name) ? 1U : 0U;
    Columns columns(std::move(reading.row.fields));
    bool all = members_.empty() || 2 * found > members_.size();
    for (const std::string& name : options_.columns) all = all && columns.mentions(name);
    reading.row.fields = std::move(columns).take_names();
    return all;
  }

  // Returns true if a later line names the columns, and fills more than `fields` fields.
  [[gnu::cold]] bool has_header_below(std::size_t fields) {
    return lines_.any_below(most_lines, [&] {
      if (lines_.text().find_first_of(delimiter_.empty() ? candidates : delimiter_) ==
          std::string_view::npos) {
        return false;
      }
      for (const std::string& each : possible_delimiters()) {
        Reading reading = read_line(each);
        if (filled(reading.row.fields) > fields && names_columns(reading)) return true;
      }
      return false;
    });
  }

  // Returns true if spaces may delimit the current line. A title may have a column's name among its
  // words, so a header below it with a real delimiter wins.
  bool may_be_spaced() {
    return lines_.text().find_first_of(candidates) == std::string_view::npos &&
           !has_header_below(0);
  }

  // Returns true if a lone name has a tab at its edge. That tab is a delimiter, not padding.
  bool is_cut_by_tab(const Reading& reading) {
    const std::string_view line = lines_.text();
    return delimiter_.empty() && reading.dialect.delimiter != "\t" &&
           reading.row.fields.size() == 1 && (line.starts_with('\t') || line.ends_with('\t'));
  }

  // Returns true if a line that names the only known column is a title all the same: just the key's
  // name, alone or in the first cell of a spreadsheet's row.
  bool is_title(const TopLines::Parsed& row) {
    return !options_.force_header && known_names().size() == 1 && filled(row.fields) == 1 &&
           !row.fields[0].empty() && (!row.last_is_quoted || row.fields.size() == 1) &&
           has_header_below(1);
  }

  // Finds the first line that has the known names. The lines above it are titles.
  [[gnu::cold]] Layout by_names() {
    std::size_t titles = 0;
    std::vector<Title> above;
    std::vector<std::string> widest;
    do {
      std::vector<std::string> delimiters = possible_delimiters();
      if (titles == 0 && delimiter_.empty()) delimiters.push_back({' '});
      for (std::size_t i = 0; i < delimiters.size(); ++i) {
        if (i == candidates.size() && !may_be_spaced()) break;
        Reading reading = read_line(delimiters[i]);
        if (titles == 0 && reading.row.scan.status == RowScan::too_wide) {
          lines_.require(reading.row.scan);
        }
        const std::size_t count = filled(reading.row.fields);
        if (names_columns(reading) && !is_cut_by_tab(reading) && !is_title(reading.row)) {
          if (titles > 0) {
            check_titles(above, titles, {lines_.number(), i, reading.row.fields.size(), count});
          }
          return accept(std::move(reading));
        }
        above.push_back({lines_.number(), i, reading.row.fields.size(), count});
        if (count > filled(widest)) widest = std::move(reading.row.fields);
      }
      lines_.skip_line();
    } while (!options_.force_header && ++titles <= most_lines && skip_to_content());
    if (!widest.empty()) refuse_zero_bytes(widest[0], 0);
    std::vector<std::string> missing = known_names();
    std::erase_if(missing, [&](const std::string& name) {
      return !members_.empty() && any_fits(widest, name);
    });
    throw InputError(
        file_, 0,
        message("no header line names ", listed(missing.empty() ? known_names() : missing),
                "; the columns seem to be ", listed(widest), ". If they look wrong, see ",
                sided(Option::delimiter), ", ", sided(Option::encoding), " and ",
                sided(options_.skip_lines > 0 ? Option::skip_lines : Option::no_header)));
  }

  // Throws if a line above the header looks like a row. Otherwise warns that those were skipped.
  [[gnu::cold]] void check_titles(const std::vector<Title>& above, std::size_t titles,
                                  Title header) const {
    for (const Title& title : above) {
      const bool is_mostly_filled = title.width == header.width && 2 * title.filled > title.width;
      if (title.delimiter != header.delimiter ||
          (title.filled < header.filled && !is_mostly_filled)) {
        continue;
      }
      throw InputError(
          file_, title.line,
          message("this line looks like a row, but ", listed(known_names()),
                  " is first named on line ", header.line, "; if that is the header, use ",
                  sided(Option::skip_lines), " ", header.line - 1));
    }
    environment_.warn(message(printable(file_), ": skipped ", counted(titles, "line"),
                              " above the header on line ", lines_.number()));
  }

  Layout by_first_line() {
    refuse_zero_bytes(lines_.text(), lines_.number());
    const std::vector<std::string> found = delimiters_of_line();
    if (found.size() > 1) {
      throw InputError(file_, lines_.number(),
                       message("the delimiter could be any of ", listed(found), "; say which with ",
                               sided(Option::delimiter)));
    }
    return accept(read_line(found.empty() ? delimiter_ : found[0]));
  }

  // Throws if the current line looks like a title or a row. The given names replace those in it, so
  // no name can prove that it is the header.
  [[gnu::cold]] void require_header(const Reading& reading) {
    if (options_.force_header) return;
    const std::vector<std::string>& fields = reading.row.fields;
    const std::vector<std::string>& names = options_.names;
    const std::vector<std::string> below = row_below(reading.dialect);
    const auto is_names = [&](const std::vector<std::string>& row) {
      return std::equal(names.begin(), names.end(), row.begin(), row.end(), loosely_equal);
    };
    if (is_names(fields)) return;
    if ((names.size() > 2 && filled(fields) == 1) || is_names(below)) {
      throw InputError(file_, lines_.number(), doubt_of_title(lines_.text(), side_));
    }
    if (looks_like_row(fields, below)) {
      throw InputError(file_, lines_.number(), doubt_of_row(fields, side_));
    }
  }

  // Finds the header that `names` replaces. It may lack a name, as R's does, so the row below it
  // helps to tell the delimiter.
  [[gnu::cold]] Layout by_given_names() {
    const std::size_t width = options_.names.size();
    std::vector<std::string> delimiters = possible_delimiters();
    if (delimiter_.empty()) delimiters.push_back({' '});
    for (const std::string& delimiter : delimiters) {
      Reading reading = read_line(delimiter);
      const std::vector<std::string>& fields = reading.row.fields;
      const bool trailing = fields.size() == width + 1 && fields.back().empty();
      const auto is_full = [&] { return lines_.parse(reading.dialect).fields.size() == width; };
      if (fields.size() != width && !trailing &&
          (fields.size() + 1 != width || !lines_.any_below(1, is_full, reading.dialect))) {
        continue;
      }
      if (width == 1 && !trailing && delimiter_.empty()) {
        if (!delimiters_of_line().empty()) continue;
        reading.dialect.delimiter.clear();
      }
      require_header(reading);
      Layout layout{reading.dialect, Columns(options_.names),
                    trailing || options_.trailing_delimiter};
      pass_header(reading.row, layout);
      return layout;
    }
    throw InputError(
        file_, lines_.number(),
        message("this is no header of ", counted(width, "column"), ", as ", sided(Option::names),
                " names: ", in_quotes(lines_.text()), "; if it is a title, use ",
                sided(Option::skip_lines), ", and else see ", sided(Option::delimiter)));
  }

  // Returns true if an unnamed column follows the delimiter in which this header ends.
  bool ends_in_column(const Reading& header) {
    if (options_.trailing_delimiter) return false;
    if (first_part_ != nullptr) return first_part_->last_is_unnamed;
    const auto fills_it = [&] {
      const std::vector<std::string> fields = lines_.parse(header.dialect).fields;
      return fields.size() == header.row.fields.size() && !fields.back().empty();
    };
    return header.row.last_is_quoted || lines_.any_below(most_lines, fills_it, header.dialect);
  }

  // Returns the layout of a file whose header, or first row if it has none, is the current line.
  [[gnu::cold]] Layout accept(Reading reading) {
    lines_.require(reading.row.scan);
    std::vector<std::string>& fields = reading.row.fields;
    const bool one_column = fields.size() == 1 && delimiter_.empty();
    if (one_column) reading.dialect.delimiter.clear();
    const bool may_doubt = options_.header && known_names().empty() && !options_.force_header &&
                           first_part_ == nullptr;
    Layout layout{.dialect = reading.dialect, .doubt = may_doubt ? doubt_of(reading) : ""};
    const bool ends_empty = fields.size() > 1 && fields.back().empty();
    layout.last_is_unnamed = options_.header && ends_empty && ends_in_column(reading);
    layout.trailing_delimiter =
        options_.trailing_delimiter || (options_.header && ends_empty && !layout.last_is_unnamed);
    if (layout.trailing_delimiter && ends_empty) fields.pop_back();
    if (fields.size() > max_columns) lines_.require({RowScan::too_wide, 0});
    if (!options_.header) {
      layout.columns =
          options_.columns.empty() ? Columns::numbered(fields.size()) : Columns(options_.columns);
      return layout;
    }
    pass_header(reading.row, layout);
    layout.columns = Columns(std::move(fields));
    for (const std::string& name : options_.columns) {
      if (!layout.columns.find(name)) {
        throw InputError(file_, layout.header_line, layout.columns.why_not(name));
      }
    }
    if (one_column && may_doubt && layout.doubt.empty() && skip_to_content() &&
        !delimiters_of_line().empty()) {
      layout.doubt = doubt_of_title(layout.columns.names()[0], side_);
    }
    return layout;
  }

  [[gnu::cold]] std::string doubt_of(const Reading& header) {
    const std::vector<std::string>& fields = header.row.fields;
    if (std::string doubt = doubt_of_comment(fields[0], side_); !doubt.empty()) return doubt;
    if (fields.size() > 2 && filled(fields) == 1 && !fields[0].empty()) {
      return doubt_of_title(fields[0], side_);
    }
    const bool has_time = std::any_of(fields.begin(), fields.end(), [](const std::string& field) {
      return parse_time(trim(field)).has_value();
    });
    return looks_like_row(fields, has_time ? row_below(header.dialect) : std::vector<std::string>())
               ? doubt_of_row(fields, side_)
               : "";
  }

  // Skips the header, and a rule of dashes below it.
  [[gnu::cold]] void pass_header(const TopLines::Parsed& header, Layout& layout) {
    layout.header_line = lines_.number();
    // Repeats of the header are skipped, unless a real row could equal it: it has one column, or is
    // like 0,1.
    const std::vector<std::string>& names = header.fields;
    const auto is_name = [](const std::string& name) { return !name.empty() && !is_number(name); };
    if (names.size() > 1 && std::any_of(names.begin(), names.end(), is_name)) {
      layout.header_lines.emplace_back(lines_.text_up_to(header.scan.at));
    }
    lines_.skip_to(header.scan.at);
    layout.has_rule = !lines_.at_end() && lines_.starts_with_any("-+|: ") &&
                      !layout.dialect.is_comment(lines_.text()) &&
                      is_rule(lines_.text(), layout.dialect);
    if (!layout.has_rule) return;
    if (!layout.header_lines.empty()) layout.header_lines.emplace_back(lines_.text());
    lines_.skip_line();
  }

  const Layout* first_part_ = nullptr;
  std::span<const std::string> members_;
};

}  // namespace mrjoin::detail

// Signs that a file's first line is not a header, and the messages that say so.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/io/values/parse.hpp"

namespace mrjoin::detail {

// Spells an option for a message. For the command it names the option for both sides first, as that
// is the usual one, and then the option for this side.
inline std::string option_and_sided(const OptionName& option, InputSide side) {
  std::string sided = message(SideOption{side, option});
  if (side == InputSide::any) return sided;
  return two_spellings(worded(sided, false),
                       message(option.flag, " (for this side, ", worded(sided, true), ")"));
}

// `line` says what the line looks like, and `remedy` what to use if it is that.
inline std::string describe_doubt(std::string_view line, std::string_view remedy, InputSide side) {
  return message(line, "; if it is one, use ", remedy, ", and if it is the header, use ",
                 option_and_sided(Option::force_header, side));
}

inline std::string doubt_of_row(const std::vector<std::string>& fields, InputSide side) {
  return describe_doubt(message("the header ", listed(fields, 3), " looks like a row"),
                        option_and_sided(Option::no_header, side), side);
}

inline std::string doubt_of_title(std::string_view title, InputSide side) {
  return describe_doubt(message("the header ", in_quotes(title), " looks like a title"),
                        message(SideOption{side, Option::skip_lines}), side);
}

// Returns an empty string unless the text starts as a comment does.
inline std::string doubt_of_comment(std::string_view text, InputSide side) {
  if (!text.starts_with("# ") && !text.starts_with("##") && !text.starts_with("//")) return {};
  return describe_doubt(message("the header ", in_quotes(text), " looks like a comment"),
                        message(SideOption{side, Option::comment}, " ",
                                in_quotes(text.substr(0, text[0] == '#' ? 1 : 2))),
                        side);
}

inline bool is_number(std::string_view text) {
  double number = 0;
  return text.find_first_of("0123456789") != text.npos && parse_loosely(text, number);
}

// Returns true if a field is a number or a time. But a year is a likely name for a column, and so
// is a date unless the row below has one there too.
inline bool looks_like_row(const std::vector<std::string>& fields,
                           const std::vector<std::string>& below) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string_view field = trim(fields[i]);
    const bool is_year = field.size() == 4 &&
                         (field.starts_with("19") || field.starts_with("20")) &&
                         field.find_first_not_of("0123456789") == field.npos;
    if (!is_year && is_number(field)) return true;
    if (i < below.size() && parse_time(field) && parse_time(trim(below[i]))) return true;
  }
  return false;
}

}  // namespace mrjoin::detail

// The options that errors and warnings name. A program has them under other names, but the
// command's are short, and its manual says what they are in a program.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mrjoin::detail {

// In the order of `name_of`.
enum class Option : std::uint8_t {
  asof,
  assume_utc,
  bad_rows,
  between,
  coalesce,
  columns,
  comment,
  decimal_comma,
  delimiter,
  diagnose,
  drop,
  encoding,
  escape,
  escape_unquoted,
  fill,
  header,
  ignore_case,
  indicator,
  max_rows,
  memory,
  no_header,
  no_quotes,
  null,
  nulls_equal,
  numeric,
  numeric_on,
  output_delimiter,
  output_dir,
  output_format,
  output_no_quotes,
  quotes,
  select,
  skip_footer,
  skip_lines,
  strategy,
  suffix,
  temp_dir,
  then,
  threads,
  time_format,
  trailing_delimiter,
  trim,
  unicode,
  union_columns,
  validate,
  within,
};

constexpr std::string_view name_of(Option option) {
  constexpr std::array names{"--asof",
                             "--assume-utc",
                             "--bad-rows",
                             "--between",
                             "--coalesce",
                             "--columns",
                             "--comment",
                             "--decimal-comma",
                             "--delimiter",
                             "--diagnose",
                             "--drop",
                             "--encoding",
                             "--escape",
                             "--escape-unquoted",
                             "--fill",
                             "--header",
                             "--ignore-case",
                             "--indicator",
                             "--max-rows",
                             "--memory",
                             "--no-header",
                             "--no-quotes",
                             "--null",
                             "--nulls-equal",
                             "--numeric",
                             "--numeric-on",
                             "--output-delimiter",
                             "--output-dir",
                             "--output-format",
                             "--output-no-quotes",
                             "--quotes",
                             "--select",
                             "--skip-footer",
                             "--skip-lines",
                             "--strategy",
                             "--suffix",
                             "--temp-dir",
                             "--then",
                             "--threads",
                             "--time-format",
                             "--trailing-delimiter",
                             "--trim",
                             "--unicode",
                             "--union-columns",
                             "--validate",
                             "--within"};
  static_assert(names.size() == static_cast<std::size_t>(Option::within) + 1);
  return names[static_cast<std::size_t>(option)];
}

// Which table of a join an input is. Advice on reading it must not change how the other is read.
enum class InputSide : std::uint8_t { any, left, right };

// An option for one side only, such as --left-columns.
struct SideOption {
  InputSide side;
  Option option;
};

// What stands in place of an option's two dashes.
constexpr std::string_view prefix_of(InputSide side) {
  return side == InputSide::left ? "--left-" : side == InputSide::right ? "--right-" : "--";
}

}  // namespace mrjoin::detail

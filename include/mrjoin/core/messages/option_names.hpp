// The options that errors and warnings name. A message carries both spellings of each until it is
// shown, since only then is it known whether a program or the command has asked.
#pragma once

#include <cstdint>
#include <string_view>

namespace mrjoin::detail {

struct OptionName {
  std::string_view in_library;
  std::string_view flag;
};

struct Option {
  static constexpr OptionName asof{"TableJoin::as_of", "--asof"};
  static constexpr OptionName assume_utc{"KeyComparison::assume_utc", "--assume-utc"};
  static constexpr OptionName bad_rows{"the option bad_rows", "--bad-rows"};
  static constexpr OptionName between{"TableJoin::between", "--between"};
  static constexpr OptionName coalesce{"TableJoin::coalesce", "--coalesce"};
  static constexpr OptionName names{"DelimitedOptions::names", "--columns"};
  static constexpr OptionName comment{"DelimitedOptions::comment", "--comment"};
  static constexpr OptionName decimal_comma{"Table::decimal_comma", "--decimal-comma"};
  static constexpr OptionName delimiter{"DelimitedOptions::delimiter", "--delimiter"};
  static constexpr OptionName diagnose{"TableJoin::diagnose", "--diagnose"};
  static constexpr OptionName drop{"TableJoin::drop", "--drop"};
  static constexpr OptionName encoding{"the option encoding", "--encoding"};
  static constexpr OptionName escape{"DelimitedOptions::escape", "--escape"};
  static constexpr OptionName escape_unquoted{"DelimitedOptions::escape_unquoted",
                                              "--escape-unquoted"};
  static constexpr OptionName fill{"TableJoin::fill", "--fill"};
  static constexpr OptionName force_header{"DelimitedOptions::force_header", "--header"};
  static constexpr OptionName ignore_case{"KeyComparison::ignore_case", "--ignore-case"};
  static constexpr OptionName indicator{"TableJoin::indicator", "--indicator"};
  static constexpr OptionName make_lookup{"TableJoin::make_lookup", "--make-lookup"};
  static constexpr OptionName max_rows{"max_rows", "--max-rows"};
  static constexpr OptionName memory{"Options::memory", "--memory"};
  static constexpr OptionName no_header{"DelimitedOptions::header = false", "--no-header"};
  static constexpr OptionName no_quotes{"DelimitedOptions::quotes = false", "--no-quotes"};
  static constexpr OptionName null{"DelimitedOptions::nulls", "--null"};
  static constexpr OptionName nulls_equal{"KeyComparison::nulls_equal", "--nulls-equal"};
  static constexpr OptionName numeric{"KeyComparison::numeric", "--numeric"};
  static constexpr OptionName numeric_on{"TableJoin::numeric_on", "--numeric-on"};
  static constexpr OptionName output_delimiter{"TextFormat::delimiter", "--output-delimiter"};
  static constexpr OptionName output_dir{"Output::directory", "--output-dir"};
  static constexpr OptionName output_no_quotes{"TextFormat::quotes = false", "--output-no-quotes"};
  static constexpr OptionName force_quotes{"DelimitedOptions::force_quotes", "--quotes"};
  static constexpr OptionName partition_by{"partition_by", "--partition-by"};
  static constexpr OptionName rejects{"Options::rejects", "--rejects"};
  static constexpr OptionName select{"TableJoin::select", "--select"};
  static constexpr OptionName skip_footer{"DelimitedOptions::skip_footer", "--skip-footer"};
  static constexpr OptionName skip_lines{"DelimitedOptions::skip_lines", "--skip-lines"};
  static constexpr OptionName suffix{"TableJoin::suffix", "--suffix"};
  static constexpr OptionName temp_dir{"Options::temp_dir", "--temp-dir"};
  static constexpr OptionName threads{"Options::threads", "--threads"};
  static constexpr OptionName time_format{"Table::time_format", "--time-format"};
  static constexpr OptionName trailing_delimiter{"DelimitedOptions::trailing_delimiter",
                                                 "--trailing-delimiter"};
  static constexpr OptionName trim{"KeyComparison::trim", "--trim"};
  static constexpr OptionName unicode{"TableJoin::unicode", "--unicode"};
  static constexpr OptionName union_columns{"the option union_columns", "--union-columns"};
  static constexpr OptionName unmatched{"unmatched_to", "--left-unmatched or --right-unmatched"};
  static constexpr OptionName validate{"validate", "--validate"};
  static constexpr OptionName within{"TableAsOf::within", "--within"};
  static constexpr OptionName shuffling_strategy{"ReduceSideJoin or AutoJoin",
                                                 "--strategy reduce-side or auto"};
};

// Which side of a join an input is. Advice on reading it must not change how the other is read.
enum class InputSide : std::uint8_t { any, left, right };

// An option for one side only, such as --left-columns.
struct SideOption {
  InputSide side;
  const OptionName& option;
};

}  // namespace mrjoin::detail

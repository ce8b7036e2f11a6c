#include "options.hpp"

#include <optional>
#include <string>
#include <vector>

#include "pages.hpp"
#include "values.hpp"

#ifdef MRJOIN_WITH_UTF8PROC
#include <mrjoin/table/unicode.hpp>
#endif

namespace cli {
namespace {

using mrjoin::TableJoin;
using enum Option::Scope;

template <class T>
T& made(std::optional<T>& setting) {
  return setting ? *setting : setting.emplace();
}

mrjoin::UnicodeKeys unicode_rules() {
#ifdef MRJOIN_WITH_UTF8PROC
  return mrjoin::unicode_keys();
#else
  throw mrjoin::Error(
      "this program was built without utf8proc, which --unicode needs: install libutf8proc-dev and "
      "build again");
#endif
}

void set_kind(const Use& use) {
  using enum mrjoin::JoinKind;
  use.step.is_cross = use.text == "cross";
  use.call(&TableJoin::kind, one_of<mrjoin::JoinKind>(use.text, {{"inner", inner},
                                                                 {"left", left},
                                                                 {"right", right},
                                                                 {"full", full},
                                                                 {"left-semi", left_semi},
                                                                 {"left-anti", left_anti},
                                                                 {"cross", inner}}));
}

void set_between(const Use& use) {
  const std::vector<std::string> three = names(use.text);
  if (three.size() != 3) throw BadValue{"three columns, POINT,LOW,HIGH"};
  use.step.between = {three[0], three[1], three[2]};
}

void set_overlap(const Use& use) {
  const std::vector<std::string> four = names(use.text);
  if (four.size() != 4) throw BadValue{"four columns, FROM,TO,LOW,HIGH"};
  use.step.overlap = {four[0], four[1], four[2], four[3]};
}

template <class Strategy>
void choose(mrjoin::TableJoin& tables) {
  tables.strategy(Strategy{});
}

void set_strategy(const Use& use) {
  use.step.calls.emplace_back(one_of<void (*)(mrjoin::TableJoin&)>(
      use.text, {{"auto", choose<mrjoin::AutoJoin>},
                 {"map-side", choose<mrjoin::MapSideJoin>},
                 {"reduce-side", choose<mrjoin::ReduceSideJoin>},
                 {"semi-join", choose<mrjoin::SemiJoin>},
                 {"merge", choose<mrjoin::MergeJoin>}}));
}

OptionGroup keys() {
  using enum mrjoin::Cardinality;
  return {
      "Keys",
      {
          {"on", "A,B", "key columns, by name or by position from 1; or --left-on and --right-on",
           columns, [](const Use& use) { use.table().key = names(use.text); }},
          {"how", "KIND", "inner (default), left, right, full, left-semi, left-anti or cross", join,
           [](const Use& use) { set_kind(use); }},
          {"then", "FILE",
           "join the result with one more table; the options after it are that join's", run,
           nullptr, 0, true},
          {"trim", "", "compare keys without the spaces at their ends", join,
           [](const Use& use) { use.step.comparison.trim = true; }},
          {"ignore-case", "", "compare keys without the case of their letters", join,
           [](const Use& use) { use.step.comparison.ignore_case = true; }},
          {"unicode", "", "compare keys in normal form C; --ignore-case then folds all scripts",
           join, [](const Use& use) { use.call(&TableJoin::unicode, unicode_rules()); }},
          {"numeric", "", "compare keys by value, so that 007 equals 7.0", join,
           [](const Use& use) { use.step.comparison.numeric = true; }},
          {"numeric-on", "A,B", "the same for these columns to join on only", join,
           [](const Use& use) { use.call(&TableJoin::numeric_on, names(use.text)); }},
          {"nulls-equal", "", "let empty keys match each other", join,
           [](const Use& use) { use.step.comparison.nulls_equal = true; }},
          {"assume-utc", "", "a time with no zone is in UTC, and may meet one with a zone", join,
           [](const Use& use) { use.step.comparison.assume_utc = true; }},
          {"validate", "1:1|1:m|m:1", "fail if a key repeats on a side marked 1", join,
           [](const Use& use) {
             use.call(&TableJoin::validate,
                      one_of<mrjoin::Cardinality>(use.text, {{"1:1", one_to_one},
                                                             {"1:m", one_to_many},
                                                             {"m:1", many_to_one},
                                                             {"m:m", many_to_many}}));
           }},
          {"max-rows", "N", "fail rather than give more rows", join,
           [](const Use& use) { use.call(&TableJoin::max_rows, number(use.text)); }},
      }};
}

OptionGroup inexact() {
  using enum mrjoin::AsOfDirection;
  using enum mrjoin::KeepMatch;
  return {
      "More than equal keys (--on is optional; the columns hold numbers, times or IP addresses)",
      {
          {"asof", "COLUMN",
           "the one right row that is closest in it; or --left-asof and --right-asof", columns,
           [](const Use& use) {
             (use.is_left ? made(use.step.as_of).left : made(use.step.as_of).right) =
                 word(use.text);
           }},
          {"direction", "WAY", "backward (default: at or before), forward or nearest", join,
           [](const Use& use) {
             made(use.step.as_of).direction = one_of<mrjoin::AsOfDirection>(
                 use.text, {{"backward", backward}, {"forward", forward}, {"nearest", nearest}});
           }},
          {"within", "N", "no farther than that; times take a unit: ns, us, ms, s, m, h or d", join,
           [](const Use& use) { made(use.step.as_of).within = word(use.text); }},
          {"strict", "", "an equal value is no partner", join,
           [](const Use& use) { made(use.step.as_of).strict = true; }},
          {"between", "POINT,LOW,HIGH",
           "a left column between two right ones; an empty end is unbounded", join,
           [](const Use& use) { set_between(use); }},
          {"overlap", "FROM,TO,LOW,HIGH", "a left range that shares a value with a right one", join,
           [](const Use& use) { set_overlap(use); }},
          {"half-open", "", "TO and HIGH are not included", join,
           [](const Use& use) { use.step.half_open = true; }},
          {"keep", "first|last",
           "at most one partner for each left row, by the right input's order", join,
           [](const Use& use) {
             use.call(&TableJoin::keep,
                      one_of<mrjoin::KeepMatch>(use.text, {{"first", first}, {"last", last}}));
           }},
      }};
}

OptionGroup result() {
  using enum mrjoin::RowOrder;
  return {
      "Columns and order",
      {
          {"select", "A,B", "only these columns, by their output names", run,
           [](const Use& use) { use.call(&TableJoin::select, names(use.text)); }},
          {"drop", "A,B", "all columns but these", run,
           [](const Use& use) { use.call(&TableJoin::drop, names(use.text)); }},
          {"prefix", "TEXT", "put before the names of the right table's columns", join,
           [](const Use& use) { use.call(&TableJoin::prefix, use.text); }},
          {"suffix", "TEXT", "for a right column whose name is taken; default: _right", run,
           [](const Use& use) { use.call(&TableJoin::suffix, word(use.text)); }},
          {"coalesce", "", "write a column of both sides once: the left value, unless it is null",
           join, [](const Use& use) { use.call(&TableJoin::coalesce, true); }},
          {"fill", "TEXT", "written for the columns of a side that is missing", run,
           [](const Use& use) { use.call(&TableJoin::fill, use.text); }},
          {"indicator", "NAME", "add a column that says both, left_only or right_only", join,
           [](const Use& use) { use.call(&TableJoin::indicator, word(use.text)); }},
          {"order", "any|left|key", "default: any, which is fastest", run,
           [](const Use& use) {
             use.request.order =
                 one_of<mrjoin::RowOrder>(use.text, {{"any", any}, {"left", left}, {"key", key}});
           }},
      }};
}

OptionGroup output() {
  return {
      "Output (default: standard output)",
      {
          {"output", "FILE", "replaced only on success; a name ending in .gz or .zst is compressed",
           run, [](const Use& use) { use.request.output_file = word(use.text); }, 'o'},
          {"output-dir", "DIR", "part files and _SUCCESS, in a new or empty directory", run,
           [](const Use& use) { use.request.output_dir = word(use.text); }},
          {"many-parts", "", "a part for each thread, in no order, also from a map-side join", run,
           [](const Use& use) { use.request.many_parts = true; }},
          {"partition-by", "A,B", "with --output-dir: a name=value folder for each value", run,
           [](const Use& use) { use.request.partition_columns = names(use.text); }},
          {"left-unmatched", "FILE", "also write the left rows that found no partner", join,
           [](const Use& use) { use.step.left_unmatched = word(use.text); }},
          {"right-unmatched", "FILE", "the same for the right rows", join,
           [](const Use& use) { use.step.right_unmatched = word(use.text); }},
          {"make-lookup", "FILE", "store the one input with an index of its key, for later joins",
           run, [](const Use& use) { use.request.lookup_file = word(use.text); }},
          {"rejects", "FILE", "skip bad rows, and write them there with their lines and causes",
           run, [](const Use& use) { use.request.options.rejects = word(use.text); }},
          {"output-format", "FORMAT",
           "text or parquet; default: parquet for a name ending in .parquet", run,
           [](const Use& use) {
             use.request.writes_parquet =
                 one_of<bool>(use.text, {{"text", false}, {"parquet", true}});
           }},
          {"output-delimiter", "D", "default: what -o's name says, or the left input's", run,
           [](const Use& use) { use.request.format.delimiter = delimiter(use.text); }},
          {"output-no-quotes", "", "quote nothing; a value that would need it is an error", run,
           [](const Use& use) { use.request.format.quotes = false; }},
          {"output-bom", "", "start with a UTF-8 byte-order mark, for Excel", run,
           [](const Use& use) { use.request.format.byte_order_mark = true; }},
          {"compress", "gzip|zstd", "whatever the name is", run,
           [](const Use& use) {
             use.request.compress =
                 one_of<std::string>(use.text, {{"gzip", "gzip"}, {"zstd", "zstd"}});
           }},
          {"durable", "", "flush the output to the disk before ending", run,
           [](const Use& use) { use.request.options.durable = true; }},
      }};
}

OptionGroup inputs() {
  using enum mrjoin::BadRows;
  return {
      "Inputs (for one side only: --left-delimiter, --right-no-header and so on)",
      {
          {"delimiter", "D", "default: found from the header; tab, \\t and \\x01 are understood",
           table, [](const Use& use) { use.reading().delimiter = delimiter(use.text); }},
          {"no-header", "", "the first line is a row", table,
           [](const Use& use) { use.reading().header = false; }},
          {"header", "", "the first line is the header, whatever it looks like", table,
           [](const Use& use) {
             use.reading().header = true;
             use.reading().force_header = true;
           }},
          {"columns", "A,B,C", "the names of all columns, in place of the header's", table,
           [](const Use& use) { use.reading().names = names(use.text); }},
          {"no-quotes", "", "a quote is a byte like any other", table,
           [](const Use& use) { use.reading().quotes = false; }},
          {"quotes", "", "quotes are quotes, even around what looks like rows", table,
           [](const Use& use) {
             use.reading().quotes = true;
             use.reading().force_quotes = true;
           }},
          {"escape", "BYTE", "inside quotes it makes the next byte data", table,
           [](const Use& use) { use.reading().escape = byte(use.text); }},
          {"escape-unquoted", "", "--escape works outside quotes too, as MySQL writes it", table,
           [](const Use& use) { use.reading().escape_unquoted = true; }},
          {"trailing-delimiter", "", "rows end in a delimiter", table,
           [](const Use& use) { use.reading().trailing_delimiter = true; }},
          {"comment", "PREFIX", "pass over lines that start so", table,
           [](const Use& use) { use.reading().comment = word(use.text); }},
          {"skip-lines", "N", "pass over the first lines of each file", table,
           [](const Use& use) { use.reading().skip_lines = number(use.text); }},
          {"skip-footer", "N", "pass over its last lines that are not blank", table,
           [](const Use& use) { use.reading().skip_footer = number(use.text); }},
          {"null", "TEXT", "a field spelled so is null, as \\N is; may be repeated", table,
           [](const Use& use) { use.reading().nulls.emplace_back(use.text); }, 0, true},
          {"time-format", "FORMAT", "how the times to join on are written, such as %d/%m/%Y", table,
           [](const Use& use) { use.table().time_format = word(use.text); }},
          {"decimal-comma", "", "the numbers to join on have a comma for the point", table,
           [](const Use& use) { use.table().decimal_comma = true; }},
          {"encoding", "NAME", "convert from it, such as CP1252; default: bytes pass through",
           table, [](const Use& use) { use.reading().encoding = word(use.text); }},
          {"bad-rows", "error|skip|pad", "default: error", table,
           [](const Use& use) {
             use.reading().bad_rows = one_of<mrjoin::BadRows>(
                 use.text, {{"error", error}, {"skip", skip}, {"pad", pad}});
           }},
          {"union-columns", "", "parts may have different columns", table,
           [](const Use& use) { use.reading().union_columns = true; }},
      }};
}

OptionGroup resources() {
  return {
      "Resources (on a cluster, give --output-dir; --memory and --split-size are then each task's)",
      {
          {"strategy", "NAME",
           "auto (default), map-side, reduce-side, semi-join, or merge if sorted", run,
           [](const Use& use) { set_strategy(use); }},
          {"memory", "SIZE", "such as 64M or 2G; default: a quarter of the machine's", run,
           [](const Use& use) { use.request.options.memory = size(use.text); }},
          {"threads", "N", "default: one for each core", run,
           [](const Use& use) { use.request.options.threads = number(use.text, 1); }},
          {"temp-dir", "DIR", "for what does not fit in memory", run,
           [](const Use& use) { use.request.options.temp_dir = word(use.text); }},
          {"split-size", "BYTES", "how much input a worker takes at a time", run,
           [](const Use& use) { use.request.options.split_size = size(use.text); }},
          {"runner", "NAME", "local (default), hadoop or spark", run, nullptr},
          {"reducers", "N", "how many reduce tasks a cluster runs", run, nullptr},
          {"engine-option", "WORD", "one more argument for the cluster's command; may be repeated",
           run, nullptr},
          {"engine-log", "FILE", "append the cluster's log here; default: show it on failure", run,
           nullptr},
          {"whole-files", "", "one task for each file, which suits quoted line breaks", run,
           nullptr},
          {"dry-run", "", "print the command that would submit the work", run, nullptr},
      }};
}

OptionGroup messages() {
  return {
      "Messages (on standard error)",
      {
          {"report", "FILE", "the summary as JSON", run,
           [](const Use& use) { use.call(&TableJoin::report_file, word(use.text)); }},
          {"explain", "", "print the plan, and do not run it", run,
           [](const Use& use) { use.request.explain = true; }},
          {"diagnose", "", "say which key options would match more rows", run,
           [](const Use& use) { use.request.diagnose = true; }},
          {"passes", "", "add each pass's rows, seconds, memory and spill to the summary", run,
           [](const Use& use) { use.request.report_detail = mrjoin::ReportDetail::passes; }},
          {"quiet", "", "no summary or progress; warnings and errors only", run,
           [](const Use& use) { use.request.quiet = true; }, 'q'},
          {"help", "", "print this help", run, [](const Use& use) { use.request.page = help; },
           'h'},
          {"version", "", "print the version, and the libraries that this build has", run,
           [](const Use& use) {
             if (use.request.page != help) use.request.page = version;
           }},
          {"generate", "man|bash|zsh", "print the manual page, or completions for that shell", run,
           [](const Use& use) {
             use.request.page = one_of<std::string (*)()>(
                 use.text,
                 {{"man", manual_page}, {"bash", bash_completion}, {"zsh", zsh_completion}});
           }},
      }};
}

}  // namespace

const std::vector<OptionGroup>& option_groups() {
  static const std::vector groups{keys(),   inexact(),   result(),  output(),
                                  inputs(), resources(), messages()};
  return groups;
}

}  // namespace cli

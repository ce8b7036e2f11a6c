// The settings of a `TableJoin`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mrjoin/io/delimited/delimited_options.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/join_settings.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {
namespace detail {

struct TableReading;
struct UnicodeRules;

}  // namespace detail

// A format other than text that a `TableJoin` can read, such as `parquet_tables()`.
using TableFormat = const detail::TableReading*;

// The result of `unicode_keys()` from <mrjoin/table/unicode.hpp>, or null for none.
using UnicodeKeys = const detail::UnicodeRules*;

// One side of a `TableJoin`.
struct Table {
  // A file, a pipe, "-" for standard input, a glob, or a directory of parts.
  Path path{};
  // The key columns, by name or by position from 1. A key is null if any of its columns is.
  std::vector<std::string> key{};
  DelimitedOptions options{};
  // The format of its times, as for `strptime`. It applies to the columns of an as-of or a range
  // join, or else to the key.
  std::string time_format{};
  // True if the numbers in those columns have a decimal comma.
  bool decimal_comma{};
};

// How a `TableJoin` compares keys. By default text compares as bytes, and by value with a column
// that has a type. The output keeps them as they were.
struct KeyComparison {
  bool trim{};         // ignore spaces, tabs and U+00A0 at their ends
  bool ignore_case{};  // ignore the case of ASCII letters
  bool numeric{};      // by exact value: 007, 7.0 and 0.7e1 are equal. Any other text is a bad row
  bool nulls_equal{};  // a null column matches a null column
  bool assume_utc{};   // a time with no zone is in UTC, and may meet one that has a zone
};

// The order of the output's rows. Ties follow the order of the left input, and then of the right.
enum class RowOrder : std::uint8_t {
  any,   // fastest
  left,  // the left input's, with rows that have no left side last
  key,   // by the key's bytes, column by column, or by value if it is numeric; nulls first
};

// The columns of `TableAsOf`, `TableBetween` and `TableOverlap` hold numbers, which are compared
// exactly, times or IP addresses. Their types or their first values say which. Each is a name or a
// position, as a key column is.

// Each left row gets the one right row with its key that is closest to it in these columns.
struct TableAsOf {
  std::string left{};
  std::string right{};
  AsOfDirection direction = AsOfDirection::backward;
  // The greatest distance of a match, such as "5", or for times "250ms", "5s", "1m", "2h" or "7d".
  std::string within{};
  bool strict = false;  // an equal value is no partner
};

// The left column `point` lies between two right ones. An empty end is unbounded, but a range with
// two of them is null.
struct TableBetween {
  std::string point{};
  std::string low{};
  std::string high{};
  bool half_open = false;  // `high` is not included
};

// The left range, from `from` to `to`, shares a value with the right one.
struct TableOverlap {
  std::string from{};
  std::string to{};
  std::string low{};
  std::string high{};
  bool half_open = false;  // `to` and `high` are not included
};

namespace detail {

// The columns of a range join. The left side has a point, or two ends.
struct TableRanges {
  Sides<std::vector<std::string>> columns;
  bool half_open = false;
};

class TableOutput;

// Makes an output anew for each run.
using TableOutputMaker = std::function<std::shared_ptr<TableOutput>()>;

struct OutputChoices {
  std::vector<std::string> select{};
  std::vector<std::string> drop{};
  std::string suffix = "_right";
  std::string fill{};
};

// The join of the result so far with one more table.
struct TableStep {
  std::vector<std::string> left_key;
  Table right;
  JoinSettings join{};  // what the user sets directly: the kind and the guards
  KeyComparison comparison{};
  UnicodeKeys unicode = nullptr;
  std::vector<std::string> numeric_columns{};
  std::string prefix{};
  bool coalesce = false;
  std::string indicator{};
  std::optional<TableAsOf> as_of{};
  std::optional<TableRanges> ranges{};
  std::optional<KeepMatch> keep{};
  bool is_cross = false;
  Sides<TableOutputMaker> unmatched{};
};

// Returns true if the result depends on how far apart values are, and not only on their order.
inline bool measures_distance(const TableStep& step) {
  return step.as_of &&
         (step.as_of->direction == AsOfDirection::nearest || !step.as_of->within.empty());
}

// Tables are numbered from 0, so step n joins table n + 1.
struct TableSettings {
  const Table& table(std::size_t number) const {
    return number == 0 ? first : steps[number - 1].right;
  }

  Table first;
  std::vector<TableStep> steps{};
  std::shared_ptr<const JoinStrategy> strategy{};  // null for AutoJoin
  OutputChoices output{};
  RowOrder order = RowOrder::any;
  bool diagnose = false;
  Path report_file{};
  std::vector<TableFormat> formats{};  // those that are read besides text
};

}  // namespace detail

}  // namespace mrjoin

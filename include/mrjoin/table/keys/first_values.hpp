// Infers what a column holds from its first values, where it has no type that says so.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/input/nulls.hpp"
#include "mrjoin/table/keys/value_reader.hpp"

namespace mrjoin::detail {

// What a column's first values say. It fits a byte, in which form it travels to a cluster's tasks.
struct FirstValues {
  ValueKind kind : 4 = ValueKind::unknown;  // the kind of the first field that is a value
  bool has_any : 1 = false;
  bool fits_time_format : 1 = false;  // at least one fits the time format
  bool are_compact_dates : 1 = true;  // all are like 20240131
  bool unused : 1 = false;            // so that the byte has no padding
};

// Takes a column's values in order, for as long as more could change what they say.
class FirstValuesFinder {
 public:
  static constexpr std::size_t most_values = 100;

  struct Questions {
    bool kind = false;
    bool compact_dates = false;
    bool time_format = false;
  };

  FirstValuesFinder(Questions questions, const Notation& notation, NullTexts nulls)
      : questions_(questions),
        time_format_(notation.time_format),
        nulls_(std::move(nulls)),
        value_({.decimal_comma = notation.decimal_comma}) {}

  bool wants_more() const {
    return count_ < most_values &&
           ((questions_.kind && found_.kind == ValueKind::unknown && !found_.fits_time_format) ||
            (questions_.compact_dates && found_.are_compact_dates) ||
            (questions_.time_format && !found_.fits_time_format));
  }

  void add(std::string_view field) {
    const std::string_view text = trim(field);
    if (text.empty() || nulls_.holds(text) || !wants_more()) return;
    ++count_;
    found_.has_any = true;
    if (!time_format_.empty() && time_format_.parse(text)) found_.fits_time_format = true;
    const bool is_value = value_.guess(text);
    if (is_value && found_.kind == ValueKind::unknown) found_.kind = value_.kind();
    if (is_value && value_.kind() == ValueKind::unknown) return;  // infinity fits any kind
    const bool has_usual_year =
        text.size() == 8 && (text[0] == '1' || text[0] == '2' || text[0] == '9');
    if (!has_usual_year || !std::all_of(text.begin(), text.end(), is_digit) || !parse_time(text)) {
      found_.are_compact_dates = false;
    }
  }

  FirstValues found() const { return found_; }

 private:
  Questions questions_;
  TimeFormat time_format_;
  NullTexts nulls_;
  ValueReader value_;
  std::size_t count_ = 0;
  FirstValues found_;
};

// A column that a join will need to know about, by its name or its position from 1.
struct ColumnQuestions {
  std::string column;
  FirstValuesFinder::Questions questions;
};

}  // namespace mrjoin::detail

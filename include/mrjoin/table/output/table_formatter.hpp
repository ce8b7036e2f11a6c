// Puts the values of a table join's row together, as a line of text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/io/scanner/dialect.hpp"
#include "mrjoin/io/text_output/text_format.hpp"
#include "mrjoin/table/mappers/table_values.hpp"

namespace mrjoin::detail {

inline void require_no_quotes(std::string_view value, const std::string& delimiter) {
  if (value.find_first_of("\r\n") == value.npos &&
      message(value, delimiter).find(delimiter) == value.size()) {
    return;
  }
  throw Error(
      message(in_quotes(value), " holds the delimiter or a line end, so it cannot be written with ",
              Option::output_no_quotes, "; leave that out, or see ", Option::output_delimiter));
}

class TableFormatter {
 public:
  // The header is made from the same plan, so no line needs to be checked against it.
  static constexpr bool fits_header = true;

  // The plan and the columns must outlive the run.
  TableFormatter(const OutputPlan& plan, const OutputColumns& columns, const TextFormat& format,
                 const std::string& fill)
      : steps_(&columns.steps),
        dialect_{format.delimiter},
        quotes_(format.quotes),
        row_(plan, columns) {
    ByteBuffer field;
    append_field(field, fill, format.delimiter);
    for (const OutputColumns::Step& step : *steps_) {
      std::string& text = missing_.emplace_back(field.view());
      for (std::size_t i = 1; i < step.width; ++i) (text += format.delimiter) += field.view();
    }
    is_one_slice_each_ = quotes_ && !columns.has_row_ids && steps_->size() == columns.tables;
    for (std::size_t table = 0; is_one_slice_each_ && table < steps_->size(); ++table) {
      const Choices& choices = (*steps_)[table].choices;
      is_one_slice_each_ = choices.size() == 1 && choices[0].table == table &&
                           choices[0].segment + 1 == plan.tables()[table].segments.size();
      is_one_slice_each_ &= choices[0].segment != Choice::none;
      keys_before_.push_back(choices[0].segment);
    }
    is_both_values_ = is_one_slice_each_ && keys_before_ == std::vector<std::size_t>{0, 0};
  }

  // Writes any item that has an optional `left` and `right` value.
  template <class Item>
  [[gnu::always_inline]] void operator()(const Item& item, TextWriter& out) {
    if (is_both_values_ && item.left) {
      out.raw(*item.left);
      return out.raw(item.right ? *item.right : missing_[1]);
    }
    if (is_one_slice_each_) return write_slices(row_.load_values(item.left, item.right), out);
    row_.load(item.left, item.right);
    const std::string* missing = missing_.data();
    for (const OutputColumns::Step& step : *steps_) {
      std::string_view text = *missing++;
      if (step.choices[0].segment == Choice::none) [[unlikely]] {
        text = indicator(step.choices[0].table, text);
      } else if (const std::string_view* segment = row_.find(step)) {
        text = *segment;
      }
      out.raw(quotes_ ? text : without_quotes(text));
    }
  }

 private:
  [[gnu::always_inline]] void write_slices(const TableValues& values, TextWriter& out) const {
    const std::size_t* const keys_before = keys_before_.data();
    for (std::size_t table = 0, tables = values.size(); table < tables; ++table) {
      out.raw(values.has(table) ? values.from_segment(table, keys_before[table]) : missing_[table]);
    }
  }

  // `indicator` and `without_quotes` return text that is valid until either is called again.

  [[gnu::noinline]] std::string_view indicator(std::size_t table, std::string_view missing) {
    const std::string_view word = row_.values().indicator(table);
    if (word.empty()) return missing;
    if (!needs_quotes(word, dialect_.delimiter)) return word;
    return text_ = message("\"", word, "\"");
  }

  [[gnu::noinline]] std::string_view without_quotes(std::string_view fields) {
    if (fields.find('"') == fields.npos) return fields;
    const std::string line = message(fields, "\n");
    text_.clear();
    ByteBuffer value;
    std::size_t start = 0;
    scan_row(line, 0, line.size(), dialect_, [&](std::size_t end) {
      std::string_view field = std::string_view(line).substr(start, end - start);
      if (field.starts_with('"')) {
        value.clear();
        unescape(inside_quotes(field), dialect_, value);
        require_no_quotes(field = value.view(), dialect_.delimiter);
      }
      (text_ += start == 0 ? "" : dialect_.delimiter) += field;
      start = end + dialect_.delimiter.size();
    });
    return text_;
  }

  const std::vector<OutputColumns::Step>* steps_;
  Dialect dialect_;
  bool quotes_;
  RowSegments row_;
  std::vector<std::string> missing_;  // each step's text if its table is absent
  bool is_one_slice_each_;            // a row is the last segment of each table in turn
  // For each table, the count of segments before that one.
  std::vector<std::size_t> keys_before_;
  bool is_both_values_;  // `is_one_slice_each_`, with two tables of one segment each
  std::string text_;
};

}  // namespace mrjoin::detail

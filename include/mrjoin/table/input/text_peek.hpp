#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/io/files/input_files.hpp"
#include "mrjoin/io/text/layout.hpp"
#include "mrjoin/io/text/top_lines.hpp"
#include "mrjoin/table/input/table_source.hpp"

namespace mrjoin::detail {

// Looks at the first rows of a text table, as a `DelimitedReader::Peek`. It puts a byte of
// `FirstValues` for each question in `Layout::peeked`, and then a byte that says whether the table
// may be delimited by spaces.
class TextPeek {
 public:
  TextPeek(const Table& table, const std::vector<ColumnQuestions>& questions)
      : questions_(questions) {
    for (const ColumnQuestions& each : questions) {
      finders_.emplace_back(each.questions, notation_of(table),
                            NullTexts(table.options.nulls, true));
    }
    checks_words_ = table.options.delimiter.empty() &&
                    std::any_of(table.key.begin(), table.key.end(), [&](const std::string& column) {
                      return !table.options.header || as_position(column);
                    });
  }

  bool operator()(TopLines& lines, Layout& layout, const InputFile& file) {
    std::vector<std::optional<std::size_t>> fields;
    bool wants_next_file = false;
    for (std::size_t i = 0; i < questions_.size(); ++i) {
      fields.push_back(field_of(layout, questions_[i].column));
      for (const auto& [name, value] : file.folder_columns()) {
        if (!fields[i] && loosely_equal(name, questions_[i].column)) finders_[i].add(value);
      }
    }
    const auto is_answered = [&] {
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (fields[i] && finders_[i].wants_more()) return false;
      }
      return true;
    };
    const auto add_row = [&] {
      if (layout.dialect.is_comment(lines.text())) return false;
      const std::vector<std::string> row = lines.parse(layout.dialect).fields;
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if (fields[i] && *fields[i] < row.size()) finders_[i].add(row[*fields[i]]);
      }
      return is_answered();
    };
    if (!is_answered() && !lines.at_end() && !add_row()) {
      lines.any_below(SIZE_MAX, add_row, layout.dialect);
    }

    layout.peeked.clear();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      layout.peeked.push_back(std::bit_cast<std::uint8_t>(finders_[i].found()));
      wants_next_file |= fields[i] && finders_[i].wants_more();
    }
    if (checks_words_ && layout.columns.size() == 1 && !lines.at_end()) {
      checks_words_ = false;
      may_be_spaced_ = have_equal_words(lines);
    }
    layout.peeked.push_back(may_be_spaced_ ? 1 : 0);
    return wants_next_file;
  }

 private:
  static std::optional<std::size_t> field_of(const Layout& layout, const std::string& column) {
    const std::optional<std::size_t> found = key_column(layout.columns, column);
    const bool is_moved = found && as_position(column) == *found + 1 && !layout.order.empty();
    return is_moved ? layout.order[*found] : found;
  }

  // Returns true if the first lines all have the same number of words, and more than one.
  static bool have_equal_words(TopLines& lines) {
    const auto count_words = [&] {
      const std::string_view line = lines.text();
      std::size_t words = 0;
      for (std::size_t at = 0; at < line.size(); ++at) {
        words += line[at] != ' ' && (at == 0 || line[at - 1] == ' ') ? 1U : 0U;
      }
      return words;
    };
    const std::size_t first = count_words();
    bool are_equal = first > 1;
    const auto is_decided = [&] {
      const std::size_t words = count_words();
      are_equal &= words == 0 || words == first;
      return !are_equal || !lines.has_more_at_hand();
    };
    if (!is_decided()) lines.any_below(FirstValuesFinder::most_values - 1, is_decided);
    return are_equal;
  }

  std::vector<ColumnQuestions> questions_;
  std::vector<FirstValuesFinder> finders_;
  bool checks_words_;
  bool may_be_spaced_ = false;
};

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/io/delimited/delimited.hpp"
#include "mrjoin/io/delimited/delimited_reader.hpp"
#include "mrjoin/table/input/table_source.hpp"
#include "mrjoin/table/input/text_peek.hpp"

namespace mrjoin::detail {

// Returns the columns of an input without a single line: just those that its key needs.
inline Columns columns_of_nothing(const Table& table) {
  std::size_t width = 0;
  for (const std::string& column : table.key) {
    width = std::max(width, as_position(column).value_or(0));
  }
  std::vector<std::string> names = Columns::numbered(std::min(width, max_columns)).take_names();
  Counts known;
  for (const std::string& name : names) ++counter(known, name);
  for (const std::string& column : table.key) {
    if (!as_position(column) && counter(known, column)++ == 0) names.push_back(column);
  }
  return Columns(std::move(names));
}

inline std::size_t find_key_column(const Columns& columns, const std::string& column,
                                   const std::string& input, InputSide side) {
  const std::optional<std::size_t> found = key_column(columns, column);
  const std::optional<std::size_t> position = as_position(column);
  if (!found) {
    throw InputError(input, 0,
                     position ? message("there is no column ", *position, ", counting from 1; the ",
                                        "columns are ", listed(columns.names()), " (see ",
                                        SideOption{side, Option::delimiter}, ")")
                              : columns.why_not(column));
  }
  if (!position || !columns.mentions(column) || loosely_equal(columns.names()[*found], column)) {
    return *found;
  }
  throw InputError(
      input, 0,
      message(column, " could be the position of the column ", in_quotes(columns.names()[*found]),
              ", or the name of another; give the columns other names with ",
              option_and_sided(Option::names, side), " and ",
              SideOption{side, Option::force_header}));
}

class TextTable final : public TableSource {
 public:
  TextTable(const Table& table, const std::vector<ColumnQuestions>& questions, InputSide side,
            Storage& storage) {
    has_header = table.options.header;
    nulls = NullTexts(table.options.nulls, true);
    DelimitedOptions options = table.options;
    for (const std::string& column : table.key) {
      if (has_header && !as_position(column)) options.columns.push_back(column);
    }
    const auto reader = std::make_shared<DelimitedReader>(
        formats::InputContext(storage), InputLocation{table.path}, std::move(options), side,
        [peek = std::make_shared<TextPeek>(table, questions)](TopLines& lines, Layout& layout,
                                                              const InputFile& file) {
          return (*peek)(lines, layout, file);
        });
    reader->trust_header();
    reader_ = reader;
    shape.columns = reader->columns();
    if (!shape.columns) return;
    delimiter = reader->layout()->dialect.delimiter;
    check_header(table, *reader->layout(), side);
    first_values.resize(shape.columns->size());
    for (std::size_t i = 0; i < questions.size(); ++i) {
      if (const auto column = key_column(*shape.columns, questions[i].column)) {
        first_values[*column] = std::bit_cast<FirstValues>(reader->peeked()[i]);
      }
    }
    may_be_spaced = reader->peeked().back() != 0;
  }

  bool is_delimited() const override { return true; }

  PlanPtr plan(const std::string& path, const SideSettings& settings, RecordForm form) override {
    return plan_table<Delimited>({path, &reader_}, settings, form);
  }

 private:
  // Throws if the header looks like a row. Only a key that goes by name proves a header.
  void check_header(const Table& table, const Layout& layout, InputSide side) const {
    const DelimitedOptions& options = table.options;
    if (!options.header || options.force_header || !options.names.empty() ||
        !options.columns.empty()) {
      return;
    }
    const std::vector<std::string>& names = shape.columns->names();
    std::string doubt = layout.doubt;
    for (const std::string& column : table.key) {
      const std::size_t position = as_position(column).value_or(0);
      if (position == 0 || position > names.size()) return;
      const std::string& name = names[position - 1];
      if (doubt.empty() && (ValueReader().guess(name) || name.find('@') != name.npos) &&
          name.find_first_of("0123456789@") != name.npos) {
        doubt = doubt_of_row(names, side);
      }
    }
    if (!doubt.empty()) {
      throw InputError(InputLocation{table.path}.name(), layout.header_line, doubt);
    }
  }

  ReaderPtr reader_;
};

// Returns the format that the table's first file is in, or null for text.
inline TableFormat find_format(const std::string& path, std::span<const TableFormat> formats,
                               Storage& storage) {
  const std::string first_bytes = formats.empty() ? "" : storage.first_bytes(path);
  const auto found = std::find_if(formats.begin(), formats.end(), [&](TableFormat format) {
    return first_bytes.starts_with(format->magic);
  });
  return found == formats.end() ? nullptr : *found;
}

// Opens a table in whichever format it is in, and finds its key columns and its `ordered` ones.
inline std::unique_ptr<TableSource> open_table(Table table, const std::vector<std::string>& ordered,
                                               const std::vector<ColumnQuestions>& questions,
                                               InputSide side, std::span<const TableFormat> formats,
                                               Storage& storage) {
  table.key.insert(table.key.end(), ordered.begin(), ordered.end());
  const TableFormat format = find_format(table.path, formats, storage);
  std::unique_ptr<TableSource> source =
      format != nullptr ? format->open(table, questions, storage)
                        : std::make_unique<TextTable>(table, questions, side, storage);
  TableShape& shape = source->shape;
  if (!shape.columns) shape.columns = std::make_shared<const Columns>(columns_of_nothing(table));
  for (const std::string& column : table.key) {
    const bool is_ordered = shape.key.size() + ordered.size() == table.key.size();
    (is_ordered ? shape.ordered : shape.key)
        .push_back(find_key_column(*shape.columns, column, InputLocation{table.path}.name(), side));
  }
  source->first_values.resize(shape.columns->size());
  return source;
}

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/text/delimited_reader.hpp"
#include "mrjoin/table/output_plan.hpp"
#include "mrjoin/table/table_settings.hpp"

namespace mrjoin::detail {

inline std::optional<std::size_t> as_position(std::string_view text) {
  std::size_t position = 0;
  if (!parse_exactly(text, position)) return std::nullopt;
  return position;
}

// A table whose header has been read.
template <OnDemand...>
struct OpenTable {
  OpenTable(const Table& table, Storage& storage) : has_header(table.options.header) {
    DelimitedOptions options = table.options;
    for (const std::string& column : table.key) {
      if (has_header && !as_position(column)) options.columns.push_back(column);
    }
    reader = std::make_shared<DelimitedReader>(storage, InputPlace{table.path}, std::move(options));
    if (const std::shared_ptr<const Layout> layout = reader->layout()) {
      delimiter = layout->dialect.delimiter;
      shape.columns = {layout, &layout->columns};
    } else {
      shape.columns = std::make_shared<const Columns>(columns_of_nothing(table));
    }
    for (const std::string& column : table.key) shape.key.push_back(find(column, table));
  }

  std::shared_ptr<DelimitedReader> reader;
  TableShape shape;
  std::string delimiter;  // empty if the table has one column or none
  bool has_header;

 private:
  // An input without a single line has just the columns that its key needs.
  static Columns columns_of_nothing(const Table& table) {
    std::size_t width = 0;
    for (const std::string& column : table.key) {
      width = std::max(width, as_position(column).value_or(0));
    }
    std::vector<std::string> names = Columns::numbered(std::min(width, max_columns)).take_names();
    std::set<std::string> known(names.begin(), names.end());
    for (const std::string& column : table.key) {
      if (!as_position(column) && known.insert(column).second) names.push_back(column);
    }
    return Columns(std::move(names));
  }

  // Digits are a position if there is such a column, and otherwise a name, as 2024 may be.
  std::size_t find(const std::string& column, const Table& table) const {
    const Columns& columns = *shape.columns;
    const std::optional<std::size_t> position = as_position(column);
    if (position && *position >= 1 && *position <= columns.size()) return *position - 1;
    if (const auto found = columns.find(column)) return *found;
    throw InputError(table.path == "-" ? "standard input" : table.path, 0,
                     position ? message("there is no column ", *position, ", counting from 1; the ",
                                        "columns are ", listed(columns.names()), " (see ",
                                        Option::delimiter, ")")
                              : columns.why_not(column));
  }
};

}  // namespace mrjoin::detail

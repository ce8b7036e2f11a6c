// One side of a table join, in whichever format.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/files/input_location.hpp"
#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/table/keys/first_values.hpp"
#include "mrjoin/table/mappers/table_mapper.hpp"

namespace mrjoin::detail {

inline std::optional<std::size_t> as_position(std::string_view text) {
  std::size_t position = 0;
  if (!parse_exactly(text, position)) return std::nullopt;
  return position;
}

// Finds a key column. Digits are a position from 1 if there is such a column, and otherwise a name,
// as 2024 may be.
inline std::optional<std::size_t> key_column(const Columns& columns, const std::string& column) {
  const std::optional<std::size_t> position = as_position(column);
  if (position && *position >= 1 && *position <= columns.size()) return *position - 1;
  return columns.find(column);
}

inline Notation notation_of(const Table& table) {
  return {TimeFormat(table.time_format), table.decimal_comma};
}

// Returns the names that the user has given in place of a table's own, if any.
inline std::vector<std::string> renamed(const std::vector<std::string>& own, const Table& table) {
  const std::vector<std::string>& given = table.options.names;
  if (given.empty()) return own;
  if (given.size() == own.size()) return given;
  throw InputError(
      table.path, 0,
      message("it has ", own.size(), " columns, but ", given.size(), " names are given for them"));
}

// An open table, whose columns are known.
class TableSource : public Interface {
 public:
  // Builds the plan nodes that give its records. Call it once. The settings and this source must
  // outlive the run.
  virtual PlanPtr plan(const std::string& path, const SideSettings& settings, RecordForm form) = 0;

  virtual bool is_delimited() const { return false; }
  // Returns true if its rows can have segments in the forms `reference` and `unlent_cells`.
  virtual bool can_lend() const { return false; }
  virtual ValueKind type_of(std::size_t /*column*/) const { return ValueKind::text; }
  virtual bool prints_canonically(std::size_t /*column*/) const { return false; }

  TableShape shape;       // it has no columns if the table has no line at all
  std::string delimiter;  // empty if it is no text, or has one column or none
  bool has_header = true;
  NullTexts nulls;
  std::vector<FirstValues>
      // There is an entry for each column, but only those that were asked about are filled in.
      first_values;
  bool may_be_spaced = false;  // its one column looks like several, with spaces between
};

// How to recognise and open a table in a format other than text.
struct TableReading {
  std::string_view magic;  // the bytes that its files start with
  std::unique_ptr<TableSource> (*open)(const Table& table,
                                       const std::vector<ColumnQuestions>& questions,
                                       Storage& storage);
};

// An input format that wraps a reader which is already open, and uses the loop of `Format`.
template <class Format>
struct OpenedFormat {
  using Item = typename Format::Item;
  using Batch = typename Format::Batch;

  std::string name() const { return InputLocation{path}.name(); }
  // The reader is given away, so that it is destroyed as soon as it has been read.
  ReaderPtr open(formats::InputContext& /*context*/) const { return std::move(*reader); }

  template <class Visit>
  [[gnu::always_inline]] static void for_each(Batch& batch, ReadTask& task, Visit&& visit) {
    Format::for_each(batch, task, visit);
  }

  std::string path;
  ReaderPtr* reader;
};

template <class Format>
PlanPtr plan_table(const OpenedFormat<Format>& format, const SideSettings& settings,
                   RecordForm form) {
  const TableMapper<typename Format::Item> mapper(settings);
  // The mapper counts as stateless, since its row ids may restart at any split.
  const auto [nodes, loop] = plan_of(format);
  return mapper_node(nodes, {map_loop_maker<TableContext>(loop, mapper), true}, form);
}

}  // namespace mrjoin::detail

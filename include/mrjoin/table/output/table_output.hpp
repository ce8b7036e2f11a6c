// Where a table join writes, in whichever format.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/output/output.hpp"
#include "mrjoin/mapreduce/join.hpp"
#include "mrjoin/table/input/table_source.hpp"
#include "mrjoin/table/output/table_formatter.hpp"

namespace mrjoin::detail {

// What the rows of a table join are made of. All of it outlives the run.
struct TableLayout {
  const std::vector<std::unique_ptr<TableSource>>& tables;
  OutputPlan& plan;
  std::vector<SideSettings>& sides;  // one for each table
  const std::string& fill;
};

class TableOutput : public Interface {
 public:
  virtual Target target() const = 0;
  // Returns the output's delimiter, which is `of_inputs` unless the output names another.
  virtual std::string delimiter(std::string of_inputs) const { return of_inputs; }
  // Returns the maker of the write loops. Call it once. It may change how the sides write their
  // values. This output must outlive the result.
  virtual WriteLoopMaker writer(const TableLayout& layout) = 0;
};

inline void require_one_name_each(const std::vector<std::string>& names, std::size_t columns) {
  if (names.size() == columns) return;
  throw UsageError(message("the output names ", counted(names.size(), "column"),
                           ", but the join has ", columns));
}

struct TableSide {
  using Key = MaybeText;
  using Carried = std::string_view;
};
using DecodeTableRow = DecodeMatch<JoinKind::full, TableSide, TableSide>;
using TableRow = DecodeTableRow::Item;

template <class Out>
WriteLoopMaker write_table_rows(const Out& output) {
  return write_loop_maker<DecodeLoop<DecodeTableRow>, TableRow>(output);
}

class TextTableOutput final : public TableOutput {
 public:
  explicit TextTableOutput(TextOutput output) : output_(std::move(output)) {}

  Target target() const override { return output_.target<TableRow>(); }
  std::string delimiter(std::string of_inputs) const override {
    const std::string& given = output_.format.text.delimiter;
    const std::string_view named = output_.format.named_delimiter;
    if (!given.empty()) return given;
    // Where the comma is the decimal point, a .csv file has semicolons.
    return named.empty() || (named == "," && of_inputs == ";") ? of_inputs : std::string(named);
  }

  WriteLoopMaker writer(const TableLayout& layout) override {
    MRJOIN_ASSERT(!formatted_);
    TextFormat& format = output_.format.text;
    format.delimiter = layout.sides[0].delimiter;
    const auto has_header = [](const auto& table) { return table->has_header; };
    std::vector<std::string> header = layout.plan.take_header();
    if (!format.columns.empty()) {
      require_one_name_each(format.columns, header.size());
    } else if (std::any_of(layout.tables.begin(), layout.tables.end(), has_header)) {
      format.columns = std::move(header);
    }
    for (std::size_t i = 0; !format.quotes && i < format.columns.size(); ++i) {
      require_no_quotes(format.columns[i], format.delimiter);
    }
    TableFormatter formatter(layout.plan, format, layout.fill);
    formatted_.emplace(std::move(output_).formatted(std::move(formatter)));
    return write_table_rows(*formatted_);
  }

 private:
  TextOutput output_;
  std::optional<FileOutput<FormattedText<TableFormatter>>> formatted_;
};

}  // namespace mrjoin::detail

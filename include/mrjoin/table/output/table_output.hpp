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
#include "mrjoin/mapreduce/join.hpp"
#include "mrjoin/mapreduce/output.hpp"
#include "mrjoin/operators/output/folder_pieces.hpp"
#include "mrjoin/table/input/table_source.hpp"
#include "mrjoin/table/output/table_formatter.hpp"

namespace mrjoin::detail {

// What the rows of one output are made of. All of it but `fill` outlives the run.
struct TableLayout {
  const std::vector<std::unique_ptr<TableSource>>& tables;
  OutputPlan& plan;
  OutputColumns& columns;
  const OutputColumns& folders;  // the columns of `partition_by`; it has no steps without that
  const std::string& fill;
  bool has_header;
  bool may_borrow;  // rows may refer to columns that are still in their file
};

// It serves one run.
class TableOutput : public Interface {
 public:
  virtual Target target() const = 0;
  // Returns the maker of the write loops. Call it once. It sets the form of the output's segments.
  // This output must outlive the result.
  virtual WriteLoopMaker writer(const TableLayout& layout) = 0;

  std::vector<std::string> partition_columns;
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

// Finds a row's folder, from segments that have the form `text_cells`.
class FolderOfRow {
 public:
  FolderOfRow(const OutputPlan& plan, const OutputColumns& folders)
      : folders_(folders), row_(plan, folders) {}

  // The result is valid until the next call.
  std::string_view operator()(const TableRow& row) {
    row_.load(row.left, row.right);
    path_.clear();
    const std::string* name = folders_.header.data();
    for (const OutputColumns::Step& step : folders_.steps) {
      if (step.choices[0].segment == Choice::none) {
        append_folder(path_, *name++, row_.values().indicator(step.choices[0].table));
        continue;
      }
      const std::string_view* const cells = row_.find(step);
      const char* cell = cells != nullptr ? cells->data() : nullptr;
      for (std::size_t i = 0; i < step.width; ++i) {
        append_folder(path_, *name++, cell != nullptr ? take_text_cell(cell) : "");
      }
    }
    return path_;
  }

 private:
  const OutputColumns& folders_;
  RowSegments row_;
  std::string path_;
};

// Divides the rows of `files` among folders.
template <class Out>
struct RowsInFolders {
  template <class Make>
  struct Writer : FolderPieces<Make> {
    void append(const TableRow& row) { FolderPieces<Make>::append(folder_of(row), row); }

    FolderOfRow folder_of;
  };

  template <class Item>
  auto writer(const OutputContext& context) const {
    const auto make = [&own = files, &context] { return own.template writer<Item>(context); };
    return Writer<decltype(make)>{{make, context}, {plan, folders}};
  }

  const Out& files;
  const OutputPlan& plan;
  const OutputColumns& folders;
};

template <class Out>
WriteLoopMaker write_table_rows(const Out& output, const TableLayout& layout) {
  using Loop = DecodeLoop<DecodeTableRow>;
  if (layout.folders.steps.empty()) return write_loop_maker(Loop(), output);
  return [divided = RowsInFolders<Out>{output, layout.plan, layout.folders}](
             const OutputContext& context) { return write_loop_maker(Loop(), divided)(context); };
}

class TextTableOutput final : public TableOutput {
 public:
  explicit TextTableOutput(TextOutput output) : output_(std::move(output)) {}

  Target target() const override { return output_.target<TableRow>(); }

  WriteLoopMaker writer(const TableLayout& layout) override {
    MRJOIN_ASSERT(!formatted_);
    TextFormat& format = output_.format.text;
    if (format.delimiter.empty()) format.delimiter = default_delimiter(layout);
    layout.plan.for_each_segment(layout.columns,
                                 [&](Segment& segment) { segment.delimiter = format.delimiter; });
    std::vector<std::string> header = std::move(layout.columns.header);
    if (!format.columns.empty()) {
      require_one_name_each(format.columns, header.size());
    } else if (layout.has_header || format.header) {
      format.columns = std::move(header);
    }
    for (std::size_t i = 0; !format.quotes && i < format.columns.size(); ++i) {
      require_no_quotes(format.columns[i], format.delimiter);
    }
    TableFormatter formatter(layout.plan, layout.columns, format, layout.fill);
    formatted_.emplace(std::move(output_).formatted(std::move(formatter)));
    return write_table_rows(*formatted_, layout);
  }

 private:
  // Returns the delimiter that the file's name implies, or else that of the first input with one.
  std::string default_delimiter(const TableLayout& layout) const {
    const auto first = std::find_if(layout.tables.begin(), layout.tables.end(),
                                    [](const auto& table) { return !table->delimiter.empty(); });
    const std::string of_inputs = first != layout.tables.end() ? (*first)->delimiter : ",";
    const std::string_view named = output_.format.named_delimiter;
    // Where the comma is the decimal point, a .csv file has semicolons.
    return named.empty() || (named == "," && of_inputs == ";") ? of_inputs : std::string(named);
  }

  TextOutput output_;
  std::optional<FileOutput<FormattedText<TableFormatter>>> formatted_;
};

}  // namespace mrjoin::detail

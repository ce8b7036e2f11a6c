// A table join's rows as columns, which keep the types that they had.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/column_builder.hpp"
#include "mrjoin/formats/columns/common_type.hpp"
#include "mrjoin/table/output/table_output.hpp"

namespace mrjoin::detail {

// A column that several tables may fill gets a type that holds the values of all, or else is text.
inline void unite_types(const TableLayout& layout) {
  const auto segment_of = [&](const Choice& choice) -> Segment& {
    return layout.plan.tables()[choice.table].segments[choice.segment];
  };
  std::string text = "u";
  const auto type_of = [&](const Choice& choice) -> std::string& {
    std::vector<std::string>& types = layout.tables[choice.table]->shape.types;
    const Segment& segment = segment_of(choice);
    return types.empty() || segment.form == Segment::text_cells ? text
                                                                : types[segment.ranges[0].first];
  };
  // One table's column may fill several of the output, so a wider type can affect another.
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const OutputColumns::Step& step : layout.columns.steps) {
      if (step.choices.size() == 1) continue;
      std::string common = "n";
      for (const Choice& choice : step.choices) {
        if (!common.empty()) common = common_format(common, type_of(choice));
      }
      for (const Choice& choice : step.choices) {
        if (common.empty()) segment_of(choice).form = Segment::text_cells;
        if (common.empty() || are_written_alike(type_of(choice), common)) continue;
        type_of(choice) = common;
        has_changed = true;
      }
    }
  }
}

// Makes the tables' mappers write cells, and returns the schema of those.
inline ColumnSchema plan_cells(const TableLayout& layout) {
  if (!layout.fill.empty()) {
    throw UsageError(
        message(Option::fill, " is for text; in typed columns a missing side is null"));
  }
  layout.plan.for_each_segment(layout.columns, [](Segment& each) { each.form = Segment::cells; });
  unite_types(layout);
  ColumnSchema schema{std::move(layout.columns.header), {}};
  for (const OutputColumns::Step& step : layout.columns.steps) {
    const Choice& first = step.choices[0];
    if (first.segment == Choice::none) {
      schema.formats.emplace_back("u");
      continue;
    }
    const std::vector<std::string>& types = layout.tables[first.table]->shape.types;
    const Segment& segment = layout.plan.tables()[first.table].segments[first.segment];
    const bool is_text = types.empty() || segment.form == Segment::text_cells;
    for (const ColumnRange range : segment.ranges) {
      for (std::size_t i = 0; i < range.count; ++i) {
        schema.formats.push_back(is_text ? "u" : written_format(types[range.first + i]));
      }
    }
  }
  return schema;
}

// One worker's writer, which copies the cells of joined rows into columns.
class CellWriter : public ColumnPieces {
 public:
  CellWriter(const ColumnSchema& schema, const OutputPlan& plan, const OutputColumns& output)
      : ColumnPieces(schema), output_(output), row_(plan, output) {}

  void append(const TableRow& row) { add_row(row.left, row.right); }

 private:
  void add_row(const MaybeText& left, const MaybeText& right) {
    row_.load(left, right);
    ColumnBuilder* column = columns();
    std::size_t bytes = 0;
    for (const OutputColumns::Step& step : output_.steps) {
      if (step.choices[0].segment == Choice::none) {
        const std::string_view word = row_.values().indicator(step.choices[0].table);
        word.empty() ? column->add_null(row()) : column->add(word);
        bytes += word.size();
      } else if (const std::string_view* cells = row_.find(step)) {
        add_cells(cells->data(), {column, step.width});
        bytes += cells->size();
      } else {
        for (ColumnBuilder& each : std::span(column, step.width)) each.add_null(row());
      }
      column += step.width;
      bytes += 4 * step.width;
    }
    end_row(bytes);
  }

  [[gnu::always_inline]] void add_cells(const char* cell, std::span<ColumnBuilder> to) {
    for (ColumnBuilder& column : to) {
      if (*cell == 0) {
        ++cell;
        column.add_null(row());
      } else if (column.type().kind == ColumnType::bytes) {
        column.add_text(take_text_cell(cell));
      } else if (column.type().width == 8) {
        column.add_number(load<std::uint64_t>(std::exchange(cell, cell + 9) + 1));
      } else {
        const std::size_t size = column.type().width;
        column.add({std::exchange(cell, cell + 1 + size) + 1, size});
      }
    }
  }

  const OutputColumns& output_;
  RowSegments row_;
};

// A table join's output in a format with typed columns. `Format` must have `extension()`,
// `columns`, and `file_writer_of(schema, context, sink)`.
template <class Format>
class ColumnTableOutput final : public TableOutput {
 public:
  ColumnTableOutput(Target destination, Format format)
      : output_{std::move(destination), {std::move(format)}} {}

  Target target() const override { return output_.template target<TableRow>(); }

  WriteLoopMaker writer(const TableLayout& layout) override {
    Cells& cells = output_.format;
    cells.schema = plan_cells(layout);
    const std::vector<std::string>& names = cells.format.columns;
    if (!names.empty()) {
      require_one_name_each(names, cells.schema.names.size());
      cells.schema.names = names;
    }
    cells.plan = &layout.plan;
    cells.columns = &layout.columns;
    return write_table_rows(output_, layout);
  }

 private:
  // An output format, which is told its schema before any writer is made.
  struct Cells {
    std::string extension() const { return format.extension(); }

    template <class Item>
    CellWriter writer(const OutputContext& /*context*/) const {
      return {schema, *plan, *columns};
    }
    template <class Item>
    auto file_writer(const OutputContext& context, formats::FileSink& sink) const {
      return format.file_writer_of(schema, context, sink);
    }

    Format format;
    ColumnSchema schema{};
    const OutputPlan* plan = nullptr;
    const OutputColumns* columns = nullptr;
  };

  FileOutput<Cells> output_;
};

}  // namespace mrjoin::detail

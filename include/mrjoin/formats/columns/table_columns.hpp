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
        layout.tables[choice.table]->shape.origins[segment_of(choice).ranges[0].first].clear();
        has_changed = true;
      }
    }
  }
}

// Returns the origin of a typed column of the step's first choice, if all its choices have the
// same.
inline std::string origin_of(const TableLayout& layout, const OutputColumns::Step& step,
                             std::size_t column) {
  const std::string& first = layout.tables[step.choices[0].table]->shape.origins[column];
  for (const Choice& other : std::span(step.choices).subspan(1)) {
    const std::vector<std::string>& origins = layout.tables[other.table]->shape.origins;
    const Segment& segment = layout.plan.tables()[other.table].segments[other.segment];
    if (origins.empty() || origins[segment.ranges[0].first] != first) return {};
  }
  return first;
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
      schema.origins.emplace_back();
      continue;
    }
    const std::vector<std::string>& types = layout.tables[first.table]->shape.types;
    const Segment& segment = layout.plan.tables()[first.table].segments[first.segment];
    const bool is_text = types.empty() || segment.form == Segment::text_cells;
    for (const ColumnRange range : segment.ranges) {
      for (std::size_t i = 0; i < range.count; ++i) {
        schema.formats.push_back(is_text ? "u" : written_format(types[range.first + i]));
        schema.origins.push_back(is_text ? "" : origin_of(layout, step, range.first + i));
      }
    }
  }
  return schema;
}

// One worker's writer, which copies the cells of joined rows into columns.
class CellWriter : public ColumnPieces {
 public:
  CellWriter(const ColumnSchema& schema, const OutputPlan& plan, const OutputColumns& output)
      : ColumnPieces(schema), output_(output), row_(plan, output) {
    leave_out([](std::size_t /*column*/) { return false; });
  }

  // Says which columns the rows have no cells for.
  void leave_out(FunctionRef<bool(std::size_t)> is_left_out) {
    targets_.clear();
    std::size_t column = 0;
    for (const OutputColumns::Step& step : output_.steps) {
      Target target{&step};
      for (std::size_t i = 0; i < step.width; ++i, ++column) {
        if (!is_left_out(column)) target.columns.push_back(&columns()[column]);
      }
      if (!target.columns.empty()) targets_.push_back(std::move(target));
    }
  }

  // Adds a row of which every column is left out.
  void add_empty_row() { end_row(0); }

  [[gnu::noinline]] void add(const MaybeText& left, const MaybeText& right) {
    row_.load(left, right);
    std::size_t bytes = 0;
    for (const auto& [step, to] : targets_) {
      if (step->choices[0].segment == Choice::none) {
        const std::string_view word = row_.values().indicator(step->choices[0].table);
        word.empty() ? to[0]->add_null(rows()) : to[0]->add(word);
        bytes += word.size();
      } else if (const std::string_view* cells = row_.find(*step)) {
        add_cells(cells->data(), to);
        bytes += cells->size();
      } else {
        for (ColumnBuilder* const column : to) column->add_null(rows());
        bytes += 12 * to.size();
      }
      bytes += 4 * to.size();
    }
    end_row(bytes);
  }

 private:
  struct Target {
    const OutputColumns::Step* step;
    std::vector<ColumnBuilder*> columns{};
  };

  [[gnu::always_inline]] void add_cells(const char* cell, std::span<ColumnBuilder* const> to) {
    for (ColumnBuilder* const each : to) {
      ColumnBuilder& column = *each;
      if (*cell == 0) {
        ++cell;
        column.add_null(rows());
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
  std::vector<Target> targets_;
};

}  // namespace mrjoin::detail

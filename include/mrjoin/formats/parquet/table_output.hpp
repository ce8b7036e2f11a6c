// A table join's output as Parquet.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/write/file_writer.hpp"
#include "mrjoin/formats/parquet/write/table_writer.hpp"

namespace mrjoin::detail::parquet {

// Lets the tables lend their columns, except for those that another table may fill.
inline std::vector<Lender> plan_lending(const TableLayout& layout) {
  std::vector<Lender> lenders;
  for (std::size_t table = 0; layout.may_borrow && table < layout.columns.tables; ++table) {
    if (!layout.tables[table]->can_lend()) continue;
    std::vector<Segment>& segments = layout.plan.tables()[table].segments;
    Lender lender{table == 0};
    std::size_t end = 0;
    for (const OutputColumns::Step& step : layout.columns.steps) {
      std::size_t column = std::exchange(end, end + step.width);
      const Choice& own = step.choices[0];
      lender.has_no_others &= step.choices.size() == 1;
      if (step.choices.size() > 1 || own.table != table || own.segment == Choice::none) continue;
      segments[own.segment].form = Segment::unlent_cells;
      for (const ColumnRange range : segments[own.segment].ranges) {
        for (std::size_t i = 0; i < range.count; ++i) {
          lender.columns.emplace_back(column++, range.first + i);
        }
      }
    }
    if (lender.columns.empty()) continue;
    segments.push_back({{}, Segment::reference});
    lenders.push_back(std::move(lender));
  }
  return lenders;
}

// An output format, which is told its columns before any writer is made.
struct CellFormat : OutputTable {
  static std::string extension() { return ".parquet"; }

  template <class Item>
  TableWriter writer(const OutputContext& context) const {
    return {*this, context};
  }
  template <class Item>
  FileWriter file_writer(const OutputContext& context, formats::FileSink& sink) const {
    return {*schema, compression, context, sink};
  }
};

class ParquetOutput final : public TableOutput {
 public:
  // If `names` is empty, the columns have those of the join.
  ParquetOutput(Target destination, std::vector<std::string> names, std::string compression)
      : output_{std::move(destination), {{std::move(compression)}}}, names_(std::move(names)) {}

  Target target() const override { return output_.target<TableRow>(); }

  WriteLoopMaker writer(const TableLayout& layout) override {
    CellFormat& format = output_.format;
    codec_named(format.compression);  // so that a wrong name fails before any work
    ColumnSchema schema = plan_cells(layout);
    if (!names_.empty()) {
      require_one_name_each(names_, schema.names.size());
      schema.names = names_;
    }
    format.schema = std::make_shared<const ColumnSchema>(std::move(schema));
    format.plan = &layout.plan;
    format.columns = &layout.columns;
    format.lenders = plan_lending(layout);
    return write_table_rows(output_, layout);
  }

 private:
  FileOutput<CellFormat> output_;
  std::vector<std::string> names_;
};

}  // namespace mrjoin::detail::parquet

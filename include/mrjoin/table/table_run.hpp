// Builds a table join of two mappers and a formatter, once its headers are known, and runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/output.hpp"
#include "mrjoin/io/output/links.hpp"
#include "mrjoin/plan/execution.hpp"
#include "mrjoin/table/diagnose.hpp"
#include "mrjoin/table/near_misses.hpp"
#include "mrjoin/table/open_table.hpp"
#include "mrjoin/table/table_output.hpp"

namespace mrjoin::detail {

// Returns their number.
template <OnDemand...>
std::size_t check_keys(const TableSettings& settings) {
  const std::size_t left = settings.tables.left.key.size();
  const std::size_t right = settings.tables.right.key.size();
  if (left == 0 || left != right) {
    throw UsageError(
        message("both sides need the same number of key columns, at least one, but the left has ",
                left, " and the right ", right));
  }
  return left;
}

// The report may replace neither an input nor the output.
template <OnDemand...>
Target report_target(const std::string& path, const Target& output) {
  if (output.kind == Target::file && name_same_file(path, output.path)) {
    throw UsageError(message("the report and the output are both ", printable(path)));
  }
  Target target = file_target(path);
  target.kind = Target::report;
  return target;
}

template <OnDemand...>
class TableRun {
 public:
  static JoinReport run(const TableSettings& settings, TableOutput& output, Runner& runner) {
    const Target target = output.target();
    std::optional<Target> report_file;
    if (!settings.report_file.empty()) report_file = report_target(settings.report_file, target);
    Execution execution(runner, target, report_file ? &*report_file : nullptr);
    TableRun table(settings, output.delimiter(), runner.storage());
    const WriteTaskMaker writer =
        output.writer({{table.tables_.left.get(), table.tables_.right.get()},
                       table.output_,
                       table.sides_,
                       settings.kind,
                       settings.order != RowOrder::any});
    Counters counters = execution.write(*table.plan(), writer);
    JoinReport report = table.report(execution.joins()[0]->state, std::move(counters));
    execution.commit(report_file ? report.json() : "");
    return report;
  }

  static std::string explain(const TableSettings& settings, Runner& runner) {
    TableRun table(settings, "", runner.storage());
    std::string text = explain_plan(table.plan(), runner);
    for (const JoinSide side : both_sides) {
      const TableSource& open = *table.tables_[side];
      std::vector<std::string> key;
      key.reserve(open.shape.key.size());
      for (const std::size_t column : open.shape.key) {
        key.push_back(open.shape.columns->names()[column]);
      }
      text += message(name_of(side), ": ", printable(settings.tables[side].path), " has ",
                      counted(open.shape.columns->size(), "column"),
                      open.delimiter.empty() ? "" : ", delimited by " + in_quotes(open.delimiter),
                      "; its key is ", listed(key), "\n");
    }
    return message(text, "output: ", listed(table.output_.take_header()), "\n");
  }

 private:
  TableRun(const TableSettings& settings, const std::string& delimiter, Storage& storage)
      : settings_(settings),
        key_columns_(check_keys(settings)),
        tables_{open_table(settings.tables.left, settings.other_format, storage),
                open_table(settings.tables.right, settings.other_format, storage)},
        delimiter_(!delimiter.empty()                  ? delimiter
                   : !tables_.left->delimiter.empty()  ? tables_.left->delimiter
                   : !tables_.right->delimiter.empty() ? tables_.right->delimiter
                                                       : ","),
        output_({tables_.left->shape, tables_.right->shape}, settings.kind, settings.output,
                storage.environment().resources().record_limit),
        sides_{side_settings(JoinSide::left), side_settings(JoinSide::right)},
        diagnoser_(settings.diagnose
                       ? std::make_shared<Diagnoser<>>(key_columns_, settings.comparison)
                       : nullptr) {}

  static std::string null_counter(JoinSide side) { return message(name_of(side), "_null_keys"); }

  SideSettings side_settings(JoinSide side) const {
    KeyComparison comparison = settings_.comparison;
    comparison.nulls_equal |= settings_.diagnose;  // it needs their bytes
    return {.key = tables_[side]->shape.key,
            .nulls = settings_.tables[side].options.nulls,
            .comparison = comparison,
            .segments = output_.segments(side),
            .delimiter = delimiter_,
            .with_place = settings_.order != RowOrder::any,
            .null_counter = null_counter(side)};
  }

  PlanPtr plan() {
    const auto input = [&](JoinSide side) {
      return tables_[side]->describe(settings_.tables[side].path, sides_[side]);
    };
    const auto key_text = [columns = key_columns_](std::string_view key) {
      return table_key_text(key, columns);
    };
    PlanPtr join =
        join_node(input(JoinSide::left), input(JoinSide::right),
                  {.kind = settings_.kind,
                   .strategy = settings_.strategy ? settings_.strategy
                                                  : shared_as<const JoinStrategy, AutoJoin>(),
                   .max_rows = settings_.max_rows,
                   .key_text = key_text,
                   .diagnosis = diagnoser_,
                   .validation = make_validation(settings_.cardinality)},
                  {});
    if (settings_.order == RowOrder::any) return join;
    const OrderMapper<> mapper(settings_.order, key_columns_, settings_.comparison.numeric);
    return reduce_node(
        {{std::move(join), map_tasks<DecodeLoop<DecodeTableRow>, OrderMapper<>::Context>(mapper)}},
        {.reducer = reduce_tasks(DropSortKey{}), .is_stateless = true}, {});
  }

  JoinReport report(const JoinState& state, Counters counters) const {
    Sides<std::uint64_t> nulls;
    for (const JoinSide side : both_sides) {
      nulls[side] = static_cast<std::uint64_t>(counters[null_counter(side)]);
      counters.values.erase(null_counter(side));
    }
    JoinReport report = last_join_of(std::move(counters));
    if (settings_.comparison.nulls_equal) {
      report.left.null_keys = nulls.left;
      report.right.null_keys = nulls.right;
    }
    if (diagnoser_) report.diagnosis = diagnoser_->gains();
    warn_of_near_misses(state, key_columns_, settings_.comparison, report);
    return report;
  }

  const TableSettings& settings_;
  std::size_t key_columns_;
  Sides<std::unique_ptr<TableSource>> tables_;
  std::string delimiter_;
  OutputPlan<> output_;
  Sides<SideSettings> sides_;
  std::shared_ptr<Diagnoser<>> diagnoser_;  // null unless it is wanted
};

}  // namespace mrjoin::detail

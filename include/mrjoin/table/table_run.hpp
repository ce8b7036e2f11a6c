// Builds a table join from the public parts, once its headers are known, and runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/output.hpp"
#include "mrjoin/join/typed_join.hpp"
#include "mrjoin/mapreduce/job.hpp"
#include "mrjoin/table/diagnose.hpp"
#include "mrjoin/table/near_misses.hpp"
#include "mrjoin/table/row_order.hpp"
#include "mrjoin/table/table.hpp"

namespace mrjoin::detail {

struct TableSettings {
  Sides<Table> tables;
  JoinKind kind = JoinKind::inner;
  std::shared_ptr<const JoinStrategy> strategy{};  // null for AutoJoin
  KeyComparison comparison{};
  OutputChoices output{};
  RowOrder order = RowOrder::any;
  Cardinality cardinality = Cardinality::many_to_many;
  std::uint64_t max_rows = UINT64_MAX;
  bool diagnose = false;
  std::string report_file{};
};

// Returns their number.
inline std::size_t check_keys(const TableSettings& settings) {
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
inline std::unique_ptr<Destination> open_report(const std::string& path, const Target& output,
                                                Environment& environment) {
  if (path.empty() || (environment.remote() != nullptr && !environment.remote()->is_driver())) {
    return nullptr;
  }
  if (output.kind == Target::file && name_same_file(path, output.path)) {
    throw UsageError(message("the report and the output are both ", printable(path)));
  }
  return open_file(environment, path);
}

template <class Out>
class TableRun {
 public:
  static JoinReport run(const TableSettings& settings, Out output, Runner& runner) {
    Environment& environment = runner.environment();
    const auto destination = output.template open<SideValues>(environment);
    const auto report_file = open_report(settings.report_file, output.target, environment);
    if (settings.diagnose) {
      require_local(environment, "run --diagnose", "run it locally, on a sample");
    }
    TextFormat& format = output.format.text;
    if (!format.quotes) throw UsageError("a TableJoin cannot write its output without quoting");
    TableRun table(settings, format.delimiter, environment);
    format.delimiter = table.delimiter_;
    if (format.columns.empty() &&
        (table.tables_.left.has_header || table.tables_.right.has_header)) {
      format.columns = table.plan_.take_header();
    }
    JoinReport report = table.write(std::move(output), *destination, runner);
    if (report_file) {
      report_file->write(0, report.json());
      report_file->prepare();
    }
    destination->commit();
    if (report_file) report_file->commit();
    return report;
  }

  static std::string explain(const TableSettings& settings, Runner& runner) {
    TableRun table(settings, "", runner.environment());
    std::string text = table.join().explain(runner);
    for (const JoinSide side : both_sides) {
      const OpenTable& open = table.tables_[side];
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
    return message(text, "output: ", listed(table.plan_.take_header()),
                   settings.order == RowOrder::any ? "\n" : ", sorted after the join\n");
  }

 private:
  TableRun(const TableSettings& settings, const std::string& delimiter, Environment& environment)
      : settings_(settings),
        key_columns_(check_keys(settings)),
        tables_{OpenTable(settings.tables.left, environment),
                OpenTable(settings.tables.right, environment)},
        delimiter_(!delimiter.empty()                 ? delimiter
                   : !tables_.left.delimiter.empty()  ? tables_.left.delimiter
                   : !tables_.right.delimiter.empty() ? tables_.right.delimiter
                                                      : ","),
        plan_({tables_.left.shape, tables_.right.shape}, settings.kind, settings.output,
              environment.resources().record_limit),
        sides_{side_settings(JoinSide::left), side_settings(JoinSide::right)},
        diagnoser_(key_columns_, settings.comparison) {}

  static std::string null_counter(JoinSide side) { return message(name_of(side), "_null_keys"); }

  SideSettings side_settings(JoinSide side) const {
    KeyComparison comparison = settings_.comparison;
    comparison.nulls_equal |= settings_.diagnose;  // it needs their bytes
    return {.key = tables_[side].shape.key,
            .nulls = settings_.tables[side].options.nulls,
            .comparison = comparison,
            .segments = plan_.segments(side),
            .delimiter = delimiter_,
            .with_place = settings_.order != RowOrder::any,
            .null_counter = null_counter(side)};
  }

  auto join() {
    const auto input = [&](JoinSide side) {
      return Input(opened<Row>(std::move(tables_[side].reader)), TableMapper(sides_[side]));
    };
    auto result = mrjoin::join(settings_.kind, input(JoinSide::left), input(JoinSide::right));
    JoinSettings& inner = Access::settings(result);
    if (settings_.strategy) inner.strategy = settings_.strategy;
    result.validate(settings_.cardinality).max_rows(settings_.max_rows);
    inner.key_text = [columns = key_columns_](std::string_view key) {
      return table_key_text(key, columns);
    };
    if (settings_.diagnose) {
      inner.examine = [this](Sides<SourcePtr>& sides, Runner& runner) {
        diagnoser_.examine(sides, runner);
      };
    }
    return result;
  }

  JoinReport write(Out output, Destination& destination, Runner& runner) {
    using Item = typename decltype(join())::Item;
    auto joined = Access::open(join(), runner);
    const std::shared_ptr<const JoinState> state = joined->state;
    TableFormatter formatter(plan_, settings_.kind);
    if (settings_.order == RowOrder::any) {
      write_items<Item>(runner, *joined, std::move(output).formatted(formatter), destination);
    } else {
      const OrderMapper mapper(settings_.order, key_columns_, settings_.comparison.numeric);
      const Job sort(DropSortKey{}, Input(opened<Item>(std::move(joined)), mapper));
      const auto format = [formatter](const auto& item, TextWriter& out) mutable {
        formatter(item.second, out);
      };
      write_items<typename decltype(sort)::Item>(runner, *Access::open(sort, runner),
                                                 std::move(output).formatted(format), destination);
    }
    return report(*state, runner.environment().counters());
  }

  JoinReport report(const JoinState& state, Counters counters) const {
    Sides<std::uint64_t> nulls;
    for (const JoinSide side : both_sides) {
      nulls[side] = static_cast<std::uint64_t>(counters[null_counter(side)]);
      counters.values.erase(null_counter(side));
    }
    JoinReport report = state.report(std::move(counters));
    if (settings_.comparison.nulls_equal) {
      report.left.null_keys = nulls.left;
      report.right.null_keys = nulls.right;
    }
    if (settings_.diagnose) report.diagnosis = diagnoser_.gains();
    warn_of_near_misses(state, key_columns_, settings_.comparison, report);
    return report;
  }

  const TableSettings& settings_;
  std::size_t key_columns_;
  Sides<OpenTable> tables_;
  std::string delimiter_;
  OutputPlan plan_;
  Sides<SideSettings> sides_;
  Diagnoser diagnoser_;
};

}  // namespace mrjoin::detail

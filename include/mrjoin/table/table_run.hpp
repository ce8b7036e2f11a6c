// Builds a table join of mappers and a formatter, once its headers are known, and runs it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/mapreduce/output.hpp"
#include "mrjoin/plan/execution.hpp"
#include "mrjoin/table/input/open_table.hpp"
#include "mrjoin/table/keys/key_kinds.hpp"
#include "mrjoin/table/mappers/then_mapper.hpp"
#include "mrjoin/table/order/row_order.hpp"
#include "mrjoin/table/output/planned_output.hpp"
#include "mrjoin/table/table_step.hpp"

namespace mrjoin::detail {

// The plan is walked by recursion, and each worker has all joins on its stack.
inline constexpr std::size_t most_tables = 64;

class TableRun {
 public:
  static JoinReport run(const TableSettings& settings, std::shared_ptr<TableOutput> output,
                        EngineRunner& runner) {
    PlannedTableOutput own(std::move(output));
    TableRun table(settings);
    Execution execution(runner, own.run_output());
    for (const auto& [where, unmatched] : table.unmatched_) {
      execution.outputs().open(unmatched.run_output(), RunOutputs::Role::side);
    }
    const RunOutputPtr report_file = open_report(settings.report_file, execution.outputs());

    ResultColumns result = table.open_tables(runner.storage());
    own.add_columns(std::move(result), table.tables_.size(), /*has_row_ids=*/false, table.output_);
    table.make_writers(own);
    const PlanPtr plan = table.plan();
    JoinReport report = table.report(runner.environment(), execution.write(*plan));
    if (report_file) {
      report_file->destination().write(0, report.json());
      report_file->finish(runner);
    }
    execution.outputs().commit();
    return report;
  }

  static std::string explain(const TableSettings& settings, EngineRunner& runner) {
    TableRun table(settings);
    const ResultColumns result = table.open_tables(runner.storage());
    std::string text = explain_plan(table.plan(), runner);
    for (std::size_t number = 0; number < table.tables_.size(); ++number) {
      const TableSource& open = *table.tables_[number];
      std::vector<std::string> key;
      for (const auto* columns : {&open.shape.key, &open.shape.ordered}) {
        for (const std::size_t column : *columns) {
          key.push_back(open.shape.columns->names()[column]);
        }
      }
      text += message(number == 0   ? "left"
                      : number == 1 ? "right"
                                    : "then",
                      ": ", printable(settings.table(number).path), " has ",
                      counted(open.shape.columns->size() - open.shape.hidden, "column"),
                      open.delimiter.empty() ? "" : ", delimited by " + in_quotes(open.delimiter),
                      key.empty() ? "" : "; its key is " + listed(key), "\n");
    }
    return message(text, "output: ", listed(result.names()), "\n");
  }

 private:
  explicit TableRun(const TableSettings& settings) : settings_(settings) {
    check_keys(settings);
    if (settings.steps.size() >= most_tables) {
      throw UsageError(message("one run joins at most ", most_tables,
                               " tables; write the result so far, and go on from that"));
    }
    for (std::size_t step = 0; step < settings.steps.size(); ++step) {
      for (const JoinSide side : both_sides) {
        const TableOutputMaker& make_output = settings.steps[step].unmatched[side];
        if (make_output) unmatched_.try_emplace({step, side}, make_output());
      }
    }
  }

  // Returns null if the path is empty.
  static RunOutputPtr open_report(const std::string& path, RunOutputs& outputs) {
    if (path.empty()) return nullptr;
    Target target = file_target(path);
    target.kind = Target::report;
    auto report = std::make_shared<RunOutput>(OutputCode{std::move(target)});
    outputs.open(report, RunOutputs::Role::own);
    return report;
  }

  // Reads the headers, plans the joins, and returns the columns of the run's own output.
  ResultColumns open_tables(Storage& storage) {
    for (std::size_t number = 0; number <= settings_.steps.size(); ++number) open(number, storage);
    const auto columns_of = [&](std::size_t table) {
      return ResultColumns(tables_[table]->shape, static_cast<std::uint32_t>(table),
                           settings_.output, storage.environment().resources().record_limit);
    };
    ResultColumns result = columns_of(0);
    for (std::size_t step = 0; step < settings_.steps.size(); ++step) {
      if (unmatched_.contains({step, JoinSide::left})) plan_unmatched(step, JoinSide::left, result);
      if (unmatched_.contains({step, JoinSide::right})) {
        plan_unmatched(step, JoinSide::right, columns_of(step + 1));
      }
      add_step(step, result);
    }
    require_notations_used();
    result.choose();
    for (std::size_t number = 0; number < sides_.size(); ++number) {
      sides_[number].segments = &output_.tables()[number].segments;
    }
    return result;
  }

  void plan_unmatched(std::size_t step, JoinSide side, ResultColumns columns) {
    columns.drop_hidden();
    unmatched_.at({step, side})
        .add_columns(std::move(columns), step + 2, settings_.order != RowOrder::any, output_);
  }

  void make_writers(PlannedTableOutput& own) {
    // An output has a header if one of its tables does, and needs `fill` only if it has several.
    const auto make = [&](PlannedTableOutput& output, std::size_t first, std::size_t count) {
      const std::span tables = std::span(tables_).subspan(first, count);
      const auto has_header = [](const auto& table) { return table->has_header; };
      output.make_writer(tables_, output_, count > 1 ? settings_.output.fill : std::string(),
                         std::any_of(tables.begin(), tables.end(), has_header),
                         &output == &own && streams_to_output());
    };
    make(own, 0, tables_.size());
    for (auto& [where, output] : unmatched_) {
      const auto [step, side] = where;
      side == JoinSide::left ? make(output, 0, step + 1) : make(output, step + 1, 1);
    }
  }

  // Returns true if rows that stream past a hash table reach the output at once, and in their
  // order.
  bool streams_to_output() const {
    const TableStep& step = settings_.steps[0];
    return settings_.steps.size() == 1 && !step.as_of && !step.ranges && !step.keep &&
           settings_.order == RowOrder::any;
  }

  static InputSide side_of(std::size_t table) {
    return table == 0 ? InputSide::left : InputSide::right;
  }

  void open(std::size_t number, Storage& storage) {
    const TableStep& step = settings_.steps[number == 0 ? 0 : number - 1];
    tables_.push_back(
        open_table(settings_.table(number),
                   ordered_columns(step, number == 0 ? JoinSide::left : JoinSide::right),
                   questions_for(settings_, number), side_of(number), settings_.formats, storage));
    output_.tables().push_back({.is_semi_joined = step.join.kind == JoinKind::left_semi});
    sides_.push_back(
        {.nulls = tables_.back()->nulls, .with_row_id = settings_.order != RowOrder::any});
  }

  // One part of a join's key: a column of each side, or all columns of a range join.
  struct KeyPart {
    ValueKind kind;
    std::vector<KeyColumn> columns;  // each left one with its fallbacks, and then the right ones
  };

  void add_step(std::size_t number, ResultColumns& result) {
    const TableStep& step = settings_.steps[number];
    const TableShape& right = tables_[number + 1]->shape;
    const TableShape left = number == 0 ? tables_[0]->shape : shape_of(result, number);
    const std::vector<std::size_t> numeric = numeric_columns(step, left);
    ThenSettings then{.tables = number + 1, .with_row_ids = settings_.order != RowOrder::any};
    Sides<bool> doubts_null_word;
    Sides<bool> is_typed;
    const auto add_part = [&](const std::vector<std::size_t>& left_columns,
                              const std::vector<std::size_t>& right_columns, bool is_ordered) {
      bool is_numeric = step.comparison.numeric && !is_ordered;
      std::vector<KeySource> sources;
      for (const std::size_t column : left_columns) {
        is_numeric |= std::count(numeric.begin(), numeric.end(), column) > 0;
        const ResultColumn& own = result.columns()[column];
        sources.push_back(source_of(own.table, own.position));
        for (const TableColumn& each : own.fallbacks) {
          sources.push_back(source_of(each.table, each.position));
        }
      }
      for (const std::size_t column : right_columns) {
        sources.push_back(source_of(number + 1, column));
      }
      const KeyPart part = plan_part(number, sources, is_ordered, is_numeric);

      auto next = part.columns.begin();
      const auto take = [&](JoinSide side, std::size_t count) {
        std::vector<KeyColumn> some;
        for (; some.size() < count; some.push_back(*next++)) {
          doubts_null_word[side] |= next->nulls.doubts_null_word();
          is_typed[side] |= !next->is_delimited;
        }
        return some;
      };
      for (const std::size_t column : left_columns) {
        const ResultColumn& own = result.columns()[column];
        std::vector<KeyColumn> read_as = take(JoinSide::left, 1 + own.fallbacks.size());
        if (number == 0) {
          sides_[0].key_columns.push_back(std::move(read_as[0]));
        } else {
          then.columns.push_back(output_.carry_key(own, std::move(read_as)));
        }
      }
      for (KeyColumn& each : take(JoinSide::right, right_columns.size())) {
        sides_[number + 1].key_columns.push_back(std::move(each));
      }
      return part.kind;
    };
    std::vector<ValueKind> kinds;
    kinds.reserve(left.key.size());
    for (std::size_t i = 0; i < left.key.size(); ++i) {
      kinds.push_back(add_part({left.key[i]}, {right.key[i]}, false));
    }
    const ValueKind ordered_kind =
        left.ordered.empty() ? ValueKind::unknown : add_part(left.ordered, right.ordered, true);

    const TableStepPlan& step_plan =
        steps_.emplace_back(settings_, number, std::move(kinds), ordered_kind);
    // A typed table's string NULL is a value, but it must not pair with a text that may be a null.
    const auto key_of = [&](JoinSide side) {
      return step_plan.key(
          side, doubts_null_word[side] || (is_typed[side] && doubts_null_word[other(side)]));
    };
    sides_[number + 1].key = key_of(JoinSide::right);
    (number == 0 ? sides_[0].key : then.key) = key_of(JoinSide::left);
    if (number > 0) thens_.push_back(std::move(then));
    result.join(step, left.key, right);
  }

  KeySource source_of(std::size_t table, std::size_t position) const {
    return {&settings_.table(table), tables_[table].get(), position, side_of(table)};
  }

  // Decides how the columns of one part are read and compared.
  KeyPart plan_part(std::size_t step, const std::vector<KeySource>& sources, bool is_ordered,
                    bool is_numeric) {
    const KeyKindChooser chooser(settings_.steps[step], sources, is_ordered, is_numeric);
    KeyPart part{chooser.kind(), {}};
    for (const KeySource& source : sources) {
      KeyColumn column = chooser.column_for(source);
      column.kind_counter = TableStepPlan::kind_counter(step);
      uses_time_format_ |= !column.notation.time_format.empty();
      uses_decimal_comma_ |=
          column.notation.decimal_comma && (is_ordered || part.kind == ValueKind::number);
      part.columns.push_back(std::move(column));
    }
    return part;
  }

  // Throws if a time format or a decimal comma applies to no key. The keys that it was meant for
  // would be compared as bytes.
  void require_notations_used() const {
    for (std::size_t number = 0; number < tables_.size(); ++number) {
      const Table& table = settings_.table(number);
      const std::vector<FirstValues>& columns = tables_[number]->first_values;
      const bool has_values = std::any_of(columns.begin(), columns.end(),
                                          [](FirstValues each) { return each.has_any; });
      if (!table.time_format.empty() && !uses_time_format_ && has_values) {
        throw InputError(InputLocation{table.path}.name(), 0,
                         message("the first values of no column to join on fit ",
                                 Option::time_format, " ", in_quotes(table.time_format)));
      }
      if (table.decimal_comma && !uses_decimal_comma_ && tables_[number]->is_delimited()) {
        throw UsageError(message(Option::decimal_comma,
                                 " is for keys that are compared as numbers; add ",
                                 Option::numeric));
      }
    }
  }

  // Returns the shape of the result so far, as the left side of the step `number`.
  TableShape shape_of(const ResultColumns& result, std::size_t number) const {
    const TableStep& step = settings_.steps[number];
    TableShape shape{std::make_shared<const Columns>(result.names())};
    const auto find = [&](const std::string& name) {
      const std::string input = message("the result of step ", number);
      const std::size_t column = find_key_column(*shape.columns, name, input, InputSide::any);
      if (!result.columns()[column].is_indicator()) return column;
      throw UsageError(message(in_quotes(name), " is an indicator, which cannot be a key"));
    };
    for (const std::string& name : step.left_key) shape.key.push_back(find(name));
    for (const std::string& name : ordered_columns(step, JoinSide::left)) {
      shape.ordered.push_back(find(name));
    }
    return shape;
  }

  // Throws if nothing matched and the table may be delimited by spaces. Whole lines as keys match
  // nothing, and would make an outer or an anti join look right.
  void refuse_if_spaced(std::size_t table, const UpstreamJoin& join) const {
    const bool has_rows = join.left.rows > 0 && join.right.rows > 0;
    if (!tables_[table]->may_be_spaced || !has_rows || join.left.matched + join.right.matched > 0) {
      return;
    }
    throw InputError(
        InputLocation{settings_.table(table).path}.name(), 0,
        message(
            "it was read as one column, and no key matched; if spaces separate its columns, use ",
            option_and_sided(Option::delimiter, side_of(table)),
            " ' ', and if it has one column, name any other delimiter"));
  }

  // Returns true if it pays to have the joins keep the left order. That order is lost if
  // unmatched right rows are output, or if a row can match several ranges.
  bool may_skip_sort() const {
    const auto loses_order = [](const TableStep& step) {
      return gives_alone(step.join.kind, JoinSide::right, false) ||
             (step.ranges && !step.keep && gives_pairs(step.join.kind));
    };
    return settings_.order == RowOrder::left &&
           std::none_of(settings_.steps.begin(), settings_.steps.end(), loses_order);
  }

  PlanPtr plan() {
    const auto table = [&](std::size_t number, RecordForm form) {
      return tables_[number]->plan(settings_.table(number).path, sides_[number], form);
    };
    PlanPtr result;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      const auto left = [&](RecordForm form) {
        return steps_[step].diagnosed(
            step == 0 ? table(0, form)
                      : mapper_node(result,
                                    {ThenMapper::loop_maker(output_, thens_[step - 1]),
                                     /*is_stateless=*/true},
                                    form),
            JoinSide::left);
      };
      const auto right = [&](RecordForm form) {
        return steps_[step].diagnosed(table(step + 1, form), JoinSide::right);
      };
      JoinSettings settings = steps_[step].join_settings();
      settings.prefers_input_order = may_skip_sort();
      result = validated_join_node(left, right, settings);
      joins_.push_back(result->join());
      for (const auto& [where, unmatched] : unmatched_) {
        if (where.first != step) continue;
        result = unmatched_node(std::move(result), where.second, unmatched.run_output());
      }
    }
    if (settings_.order == RowOrder::any) return result;
    return std::make_shared<RowOrderNode>(std::move(result), settings_.order, output_,
                                          sides_.back().key);
  }

  JoinReport report(Environment& environment, Counters counters) const {
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      refuse_if_spaced(table, counters.upstream[table == 0 ? 0 : table - 1]);
    }
    warn_of_reversed(counters, environment);
    std::vector<KeyDiagnosis> diagnosis;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      steps_[step].report(*joins_[step], environment, counters, diagnosis);
    }
    counters.warnings = environment.warnings();
    JoinReport report = last_join_of(std::move(counters));
    report.diagnosis = std::move(diagnosis);
    return report;
  }

  const TableSettings& settings_;
  OutputPlan output_;
  // These two have an entry for each table.
  std::vector<std::unique_ptr<TableSource>> tables_;
  std::vector<SideSettings> sides_;
  std::vector<TableStepPlan> steps_;
  std::map<std::pair<std::size_t, JoinSide>, PlannedTableOutput> unmatched_;  // by step and side
  std::vector<ThenSettings> thens_;        // one for each step but the first
  std::vector<const RunningJoin*> joins_;  // owned by the plan
  bool uses_time_format_ = false;
  bool uses_decimal_comma_ = false;
};

}  // namespace mrjoin::detail

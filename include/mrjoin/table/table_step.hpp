// One join of a `TableJoin`: its keys, its `JoinSettings`, and its part of the report.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/files/input_location.hpp"
#include "mrjoin/join/inexact/index_join.hpp"
#include "mrjoin/join/strategies/auto_join.hpp"
#include "mrjoin/table/diagnosis/diagnose.hpp"
#include "mrjoin/table/diagnosis/near_misses.hpp"
#include "mrjoin/table/input/table_source.hpp"
#include "mrjoin/table/keys/row_key.hpp"
#include "mrjoin/table/keys/table_key_layout.hpp"
#include "mrjoin/table/order/key_order.hpp"

namespace mrjoin::detail {

// Returns the names of one side's columns in an as-of or a range join, and none for other joins.
inline std::vector<std::string> ordered_columns(const TableStep& step, JoinSide side) {
  const bool is_left = side == JoinSide::left;
  if (step.as_of) return {is_left ? step.as_of->left : step.as_of->right};
  return step.ranges ? step.ranges->columns[side] : std::vector<std::string>();
}

inline bool has_only_equal_keys(const TableStep& step) {
  return !step.as_of && !step.ranges && !step.is_cross;
}

inline void check_keys(const TableSettings& settings) {
  for (const TableStep& step : settings.steps) {
    const std::size_t left = step.left_key.size();
    const std::size_t right = step.right.key.size();
    const bool has_positions = step.as_of || step.ranges;
    if (step.as_of && step.ranges) {
      throw UsageError(message("give ", Option::asof, " or a range, not both"));
    }
    if (step.is_cross && (left + right > 0 || has_positions)) {
      throw UsageError("a cross join pairs all rows, so it takes no columns to join on");
    }
    if ((left == 0 && !has_positions && !step.is_cross) || left != right) {
      throw UsageError(message("both sides need the same number of key columns",
                               has_positions ? "" : ", at least one", ", but the left has ", left,
                               " and the right ", right));
    }
  }
  if (settings.diagnose &&
      std::none_of(settings.steps.begin(), settings.steps.end(), has_only_equal_keys)) {
    throw UsageError(
        message(Option::diagnose, " compares only keys that must be equal: run it on those alone"));
  }
}

// Returns what the joins will need to know of a table's first values. A later join may use any
// earlier table, in which its left columns most often have the same names.
inline std::vector<ColumnQuestions> questions_for(const TableSettings& settings,
                                                  std::size_t table) {
  const bool has_format = !settings.table(table).time_format.empty();
  std::vector<ColumnQuestions> all;
  const auto add = [&](const std::string& column, FirstValuesFinder::Questions asked) {
    auto known = std::find_if(all.begin(), all.end(),
                              [&](const auto& each) { return each.column == column; });
    if (known == all.end()) known = all.insert(known, {column, {}});
    known->questions = {known->questions.kind || asked.kind,
                        known->questions.compact_dates || asked.compact_dates, has_format};
  };
  for (std::size_t number = table == 0 ? 0 : table - 1; number < settings.steps.size(); ++number) {
    const TableStep& step = settings.steps[number];
    const bool is_right = number + 1 == table;
    const auto is_own = [&](const std::string& column) {
      return is_right || table == 0 || !as_position(column);
    };
    for (const std::string& column :
         ordered_columns(step, is_right ? JoinSide::right : JoinSide::left)) {
      if (is_own(column)) add(column, {.kind = true, .compact_dates = measures_distance(step)});
    }
    for (const std::string& column : is_right ? step.right.key : step.left_key) {
      if (has_format && is_own(column)) add(column, {});
    }
  }
  return all;
}

// Returns the positions of the left key columns that the user has named as numeric.
inline std::vector<std::size_t> numeric_columns(const TableStep& step, const TableShape& left) {
  std::vector<std::size_t> columns;
  for (const std::string& name : step.numeric_columns) {
    const std::size_t column =
        columns.emplace_back(key_column(*left.columns, name).value_or(SIZE_MAX));
    if (std::count(left.key.begin(), left.key.end(), column) +
            std::count(left.ordered.begin(), left.ordered.end(), column) ==
        0) {
      throw UsageError(message(Option::numeric_on, " takes key columns by their left names, and ",
                               in_quotes(name), " is none"));
    }
  }
  return columns;
}

inline void warn_of_reversed(const Counters& counters, Environment& environment) {
  if (const auto reversed = static_cast<std::uint64_t>(counters["reversed_intervals"])) {
    environment.warn(message("the ends of the range are the wrong way round in ",
                             counted(reversed, "row"), ", which can match nothing"));
  }
}

class TableStepPlan {
 public:
  // The settings must outlive this object. `kinds` has an entry for each column that must be equal.
  TableStepPlan(const TableSettings& settings, std::size_t number, std::vector<ValueKind> kinds,
                ValueKind ordered_kind)
      : settings_(&settings),
        step_(&settings.steps[number]),
        number_(number),
        key_form_(step_->left_key.size(), step_->as_of || step_->ranges),
        kinds_(std::move(kinds)),
        ordered_kind_(ordered_kind) {
    MRJOIN_ASSERT(kinds_.size() == key_form_.columns);
    if (settings.diagnose && has_only_equal_keys(*step_)) {
      diagnoser_ = std::make_shared<Diagnoser>(key_form_.columns, step_->comparison);
    }
  }

  static std::string kind_counter(std::size_t step) { return message("kind_", step, "_"); }

  KeySettings key(JoinSide side, bool doubts_null_word) const {
    TextCleaner clean({.ignore_case = step_->comparison.ignore_case});
    return {.kinds = kinds_,
            .ordered = ordered_columns(*step_, side).size(),
            .is_half_open = step_->ranges && step_->ranges->half_open,
            // A diagnosis needs the bytes of null keys.
            .nulls_equal = step_->comparison.nulls_equal || diagnoser_ != nullptr,
            .doubtful_word = std::string(doubts_null_word ? *clean(null_word) : ""),
            .null_counter = null_counter(side)};
  }

  JoinSettings join_settings() const {
    JoinSettings join = step_->join;
    join.strategy = settings_->strategy ? settings_->strategy : std::make_shared<AutoJoin>();
    join.key_text = [columns = key_form_.columns](JoinSide /*side*/, std::string_view key) {
      return table_key_text(key, columns);
    };
    join.key_order = table_key_order(key(JoinSide::left, false));
    InexactRule rule{.has_intervals = step_->ranges.has_value(), .keep = step_->keep};
    if (step_->as_of) {
      rule.as_of = step_->as_of->direction;
      rule.is_strict = step_->as_of->strict;
      rule.has_tolerance = !step_->as_of->within.empty();
    }
    if (key_form_.has_positions) {
      const auto layout = std::make_shared<const TableKeyLayout>(*step_, ordered_kind_);
      rule.layout = layout;
      join.key_text = [layout](JoinSide side, std::string_view key) {
        return layout->text_of(side, key);
      };
    }
    if (rule.layout || rule.keep) add_rule(join, rule);
    return join;
  }

  // Returns a side's plan, with a `DiagnosisNode` on top if a diagnosis is wanted.
  PlanPtr diagnosed(PlanPtr records, JoinSide side) const {
    if (!diagnoser_) return records;
    return std::make_shared<DiagnosisNode>(std::move(records), side, diagnoser_);
  }

  // Turns its mappers' counts into its report and warnings, or into an error.
  void report(const RunningJoin& state, Environment& environment, Counters& counters,
              std::vector<KeyDiagnosis>& diagnosis) const {
    const bool is_one_of_several = settings_->steps.size() > 1;
    const auto take = [&](const std::string& name) {
      const auto count = static_cast<std::uint64_t>(counters[name]);
      counters.values.erase(name);
      return count;
    };
    const auto warn = [&](const std::string& text) {
      environment.warn(is_one_of_several ? message("step ", number_ + 1, ": ", text) : text);
    };
    UpstreamJoin& join = counters.upstream[number_];
    for (const JoinSide side : both_sides) {
      const std::uint64_t nulls = take(null_counter(side));
      if (step_->comparison.nulls_equal) {
        (side == JoinSide::left ? join.left : join.right).null_keys = nulls;
      }
    }
    std::vector<ValueKind> seen;
    for (std::uint8_t kind = 0; ValueKind{kind} != ValueKind::unknown; ++kind) {
      if (take(message(kind_counter(number_), kind)) > 0) seen.push_back(ValueKind{kind});
    }
    require_one_kind(seen);

    for (const std::string& text :
         NearMisses(state, key_form_, step_->unicode).warnings(join, number_ == 0)) {
      warn(text);
    }
    for (KeyDiagnosis& gain : diagnoser_ ? diagnoser_->gains() : std::vector<KeyDiagnosis>()) {
      if (gain.options == Option::numeric.flag && gain.left_rows + gain.right_rows > 0 &&
          !diagnoser_->no_number().empty()) {
        warn(message(Option::numeric, " would fail on the key ", in_quotes(diagnoser_->no_number()),
                     ", which is not a number; with ", Option::bad_rows,
                     " skip, it leaves such rows out"));
      }
      gain.step = is_one_of_several ? number_ + 1 : 0;
      diagnosis.push_back(std::move(gain));
    }
  }

 private:
  std::string null_counter(JoinSide side) const {
    return message(name_of(side), "_", number_, "_null_keys");
  }

  // Throws if the mappers have seen different kinds of value. That can happen where the first rows
  // of neither side had a value, so that each mapper has gone by the first one that it met.
  void require_one_kind(const std::vector<ValueKind>& seen) const {
    const bool only_zones_differ =
        seen.size() == 2 && is_point_in_time(seen[0]) && is_point_in_time(seen[1]);
    if (seen.size() < 2 || (only_zones_differ && step_->comparison.assume_utc)) return;
    throw InputError(
        InputLocation{step_->right.path}.name(), 0,
        message(
            "the columns of its join have both ", plural_of(seen[0]), " and ", plural_of(seen[1]),
            only_zones_differ ? message("; if those with none are in UTC, use ", Option::assume_utc)
                              : message(" (see ", Option::time_format, ")")));
  }

  const TableSettings* settings_;
  const TableStep* step_;
  std::size_t number_;
  KeyForm key_form_;
  std::vector<ValueKind> kinds_;
  ValueKind ordered_kind_;
  std::shared_ptr<Diagnoser> diagnoser_;  // null unless a diagnosis is wanted
};

}  // namespace mrjoin::detail

// Writes the right table of a join as a lookup file, with the index that the join needs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/table/input/open_table.hpp"
#include "mrjoin/table/keys/key_kinds.hpp"
#include "mrjoin/table/stored/stored_table.hpp"
#include "mrjoin/table/table_step.hpp"

namespace mrjoin::detail {

class TableStore {
 public:
  static Counters run(TableSettings settings, std::string path, EngineRunner& runner) {
    check_keys(settings);
    if (settings.steps.size() > 1 || settings.steps[0].is_cross) {
      throw UsageError(message(Option::make_lookup, " stores one table, by its key"));
    }
    // A join with either of these reads all rows.
    settings.diagnose = settings.steps[0].comparison.nulls_equal = false;
    TableStore store(settings);
    LookupFileSettings file{std::move(path), {}, {}};
    Counters counters = store_lookup_file(
        [&](RecordForm form) { return store.plan(file, form, runner.storage()); }, file, runner);
    std::erase_if(counters.values, [](const auto& each) {
      return each.first.starts_with(TableStepPlan::kind_counter(0));
    });
    warn_of_reversed(counters, runner.environment());
    counters.warnings = runner.environment().warnings();
    return counters;
  }

 private:
  explicit TableStore(const TableSettings& settings)
      : settings_(settings), step_(settings.steps[0]) {}

  PlanPtr plan(LookupFileSettings& file, RecordForm form, Storage& storage) {
    source_ = open_table(step_.right, ordered_columns(step_, JoinSide::right),
                         questions_for(settings_, 1), InputSide::any, settings_.formats, storage);
    if (!source_->is_delimited()) {
      throw UsageError(message(Option::make_lookup,
                               " stores only delimited text, and would lose the types of ",
                               printable(step_.right.path)));
    }
    const TableShape& shape = source_->shape;
    std::vector<ValueKind> kinds;
    kinds.reserve(shape.key.size());
    for (const std::size_t column : shape.key) kinds.push_back(add_part({column}, false));
    const bool is_ordered = !shape.ordered.empty();
    const ValueKind ordered_kind = is_ordered ? add_part(shape.ordered, true) : ValueKind::unknown;
    segments_.push_back({{{0, shape.columns->size()}}});
    side_.key = TableStepPlan(settings_, 0, std::move(kinds), ordered_kind)
                    .key(JoinSide::right, source_->nulls.doubts_null_word());
    side_.nulls = source_->nulls;
    side_.segments = &segments_;

    file.indexes = {!is_ordered,
                    is_ordered ? std::make_shared<TableKeyLayout>(step_, ordered_kind) : nullptr,
                    step_.ranges.has_value()};
    // Where no first value has shown the kind, the rows must be read again to check it.
    const bool is_usable = !is_ordered || ordered_kind != ValueKind::unknown;
    file.description = {.key_type = is_usable ? key_type_of(side_, step_.right) : "",
                        .value_type = "text",
                        .columns = shape.columns->names(),
                        .nulls = {side_.nulls.named().begin(), side_.nulls.named().end()},
                        .delimiter = source_->delimiter,
                        .has_header = source_->has_header};
    for (const KeyColumn& column : side_.key_columns) {
      const bool has_comma = column.notation.decimal_comma && column.kind == ValueKind::number;
      if (has_comma || !column.notation.time_format.empty()) {
        file.description.notated.push_back(column.position);
      }
    }
    return source_->plan(step_.right.path, side_, form);
  }

  ValueKind add_part(const std::vector<std::size_t>& columns, bool is_ordered) {
    const std::vector<std::size_t> numeric = numeric_columns(step_, source_->shape);
    const bool is_numeric = (step_.comparison.numeric && !is_ordered) ||
                            std::ranges::find_first_of(numeric, columns) != numeric.end();
    std::vector<KeySource> sources;
    sources.reserve(columns.size());
    for (const std::size_t column : columns) {
      sources.push_back({&step_.right, source_.get(), column, InputSide::any});
    }
    const KeyKindChooser chooser(step_, sources, is_ordered, is_numeric);
    for (const KeySource& source : sources) {
      side_.key_columns.emplace_back(chooser.column_for(source)).kind_counter =
          TableStepPlan::kind_counter(0);
    }
    return chooser.kind();
  }

  const TableSettings& settings_;
  const TableStep& step_;
  std::unique_ptr<TableSource> source_;
  std::vector<Segment> segments_;
  SideSettings side_;
};

}  // namespace mrjoin::detail

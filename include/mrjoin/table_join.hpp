// `TableJoin`, which joins files by their key columns. It includes <mrjoin/join.hpp>.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/join.hpp"
#include "mrjoin/platform/path.hpp"
#include "mrjoin/table/output/table_rows.hpp"
#include "mrjoin/table/table_settings.hpp"

namespace mrjoin {
namespace detail {

std::shared_ptr<TableOutput> table_output(const TextOutput& output);
std::shared_ptr<TableOutput> partitioned(std::shared_ptr<TableOutput> files,
                                         const std::vector<std::string>& columns);

template <class Format>
auto table_output(const FileOutput<Format>& output)
    -> decltype(output.format.for_tables(output.location)) {
  return output.format.for_tables(output.location);
}

template <class Format>
auto table_output(const PartitionedOutput<Format>& output)
    -> decltype(partitioned(table_output(files_of(output)), {})) {
  return partitioned(table_output(files_of(output)), columns_of(output));
}

MRJOIN_ON_DEMAND Counters store_table(const TableSettings& settings, const std::string& path,
                                      Runner& runner);
MRJOIN_ON_DEMAND TableFormat lookup_format();
JoinReport run_table_join(const TableSettings& settings, std::shared_ptr<TableOutput> output,
                          Runner& runner);
std::string explain_table_join(const TableSettings& settings, Runner& runner);

// A table join writes text, or a format that has columns of its own.
template <class Out>
concept OutputForTables = requires(const Out& output) { table_output(output); };

}  // namespace detail

// Joins tables by their key columns, with no mapper to write.
//
// The output has all left columns, and then the right ones that are not keys. A row with no left
// side takes its key from the right. Values are never reformatted, and are quoted only if they must
// be. It has a header unless no input has one.
class TableJoin {
 public:
  TableJoin(Table left, Table right) : settings_{std::move(left)} {
    add_step(settings_.first.key, std::move(right));
  }

  // Joins the result so far with one more table, in the same run. `left_key` names columns of that
  // result, and by default those of `right.key`. The new join starts with the kind, the comparison
  // and the guards of the one before.
  TableJoin& then(Table right, std::vector<std::string> left_key = {}) {
    if (left_key.empty()) left_key = right.key;
    add_step(std::move(left_key), std::move(right));
    const detail::TableStep& before = *(&step() - 1);
    return kind(before.join.kind)
        .compare(before.comparison)
        .unicode(before.unicode)
        .validate(before.join.cardinality)
        .max_rows(before.join.max_rows);
  }

  // The following settings apply to the last join so far.

  // Default: inner.
  TableJoin& kind(JoinKind kind) { return set(step().join.kind, kind); }

  TableJoin& compare(KeyComparison comparison) { return set(step().comparison, comparison); }

  // Keys compare in normal form C, and `ignore_case` folds all scripts. One that is not UTF-8 makes
  // a bad row.
  TableJoin& unicode(UnicodeKeys rules) { return set(step().unicode, rules); }

  // Compares only these key columns as `KeyComparison::numeric` does. They go by their left names.
  TableJoin& numeric_on(std::vector<std::string> columns) {
    return set(step().numeric_columns, std::move(columns));
  }

  // With one of these three, the tables need no key.
  TableJoin& as_of(TableAsOf columns) { return set(step().as_of, {std::move(columns)}); }
  TableJoin& between(const TableBetween& range) {
    return set(step().ranges, {{{{range.point}, {range.low, range.high}}, range.half_open}});
  }
  TableJoin& overlap(const TableOverlap& ranges) {
    return set(step().ranges,
               {{{{ranges.from, ranges.to}, {ranges.low, ranges.high}}, ranges.half_open}});
  }

  // Pairs every left row with every right one. The tables must have no key.
  TableJoin& cross() { return set(step().is_cross, true); }

  // These three work as those of `Join` do.
  TableJoin& keep(KeepMatch which) { return set(step().keep, {which}); }
  TableJoin& validate(Cardinality cardinality) { return set(step().join.cardinality, cardinality); }
  TableJoin& max_rows(std::uint64_t rows) { return set(step().join.max_rows, rows); }

  // Puts this text before the names of all right columns.
  TableJoin& prefix(std::string text) { return set(step().prefix, std::move(text)); }

  // A column that both sides have appears once: the left value, or the right one where that is
  // null.
  TableJoin& coalesce(bool wanted = true) { return set(step().coalesce, wanted); }

  // Adds a column that says both, left_only or right_only.
  TableJoin& indicator(std::string name) { return set(step().indicator, std::move(name)); }

  // Also writes that side's unmatched rows to the output, with all of its own columns. After
  // `then`, the left side is the result so far.
  template <detail::OutputForTables Out>
  TableJoin& unmatched_to(JoinSide side, Out output) {
    step().join.sets_unmatched_aside[side] = true;
    step().unmatched[side] = [output = std::move(output)] { return detail::table_output(output); };
    return *this;
  }

  // The following settings apply to the whole run.

  // Default: `AutoJoin`.
  template <std::derived_from<JoinStrategy> Strategy>
  TableJoin& strategy(Strategy strategy) {
    settings_.strategy = detail::shared_as<const JoinStrategy, Strategy>(std::move(strategy));
    return *this;
  }

  // `select` writes only these columns, and `drop` all but these, by their names in the output.
  TableJoin& select(std::vector<std::string> columns) {
    return set(settings_.output.select, std::move(columns));
  }
  TableJoin& drop(std::vector<std::string> columns) {
    return set(settings_.output.drop, std::move(columns));
  }

  // Sets the text that is added to a right column's name until that is unique. Default: "_right".
  TableJoin& suffix(std::string text) { return set(settings_.output.suffix, std::move(text)); }

  // Sets the text that is written for the columns of a side that is missing.
  TableJoin& fill(std::string text) { return set(settings_.output.fill, std::move(text)); }

  TableJoin& order(RowOrder order) { return set(settings_.order, order); }

  // Fills `JoinReport::diagnosis`. It stores both sides and compares their keys, so it is slower.
  TableJoin& diagnose(bool wanted = true) { return set(settings_.diagnose, wanted); }

  // Also writes the report to that path, as JSON and with the care that `Output::file` takes.
  TableJoin& report_file(Path path) { return set(settings_.report_file, std::move(path)); }

  // Lets inputs be in that format, which is recognised by their content. Such an input is otherwise
  // an error.
  TableJoin& also_read(TableFormat format) {
    if (format != nullptr) settings_.formats.push_back(format);
    return *this;
  }

  template <detail::OutputForTables Out>
  JoinReport run(const Out& output, Options options = {}) const {
    return run(output, *detail::local_runner(std::move(options)));
  }

  template <detail::OutputForTables Out>
  JoinReport run(const Out& output, Runner& runner) const {
    return detail::run_table_join(settings_, detail::table_output(output), runner);
  }

  // Joins nothing, but writes the right table as a lookup file with the index that this join needs.
  // The left table is not opened.
  template <detail::OnDemand...>
  Counters make_lookup(const Path& path, Options options = {}) const {
    options.durable = true;
    return detail::store_table(settings_, path, *detail::local_runner(std::move(options)));
  }

  // Returns the fields of each row that `run` would write, the header first if there is one.

  std::vector<std::vector<std::string>> collect(Options options = {}) const {
    std::vector<std::vector<std::string>> all;
    const auto keep = [&](const std::vector<std::string>& row) { all.push_back(row); };
    run(detail::as_csv(detail::callback_target<detail::FieldsDecoder>(keep)), std::move(options));
    return all;
  }

  // Returns the same rows as they come, for a `for` loop. The range has a copy of this join, and a
  // `report()`.

  detail::RowStream<detail::FieldsDecoder, JoinReport> rows(Options options = {}) const {
    return {std::move(options), [join = *this](const detail::Target& target, Runner& runner) {
              return join.run(detail::as_csv(target), runner);
            }};
  }

  // Describes each step, its reason, and what the headers say. It reads only the top of each input.

  std::string explain(Options options = {}) const {
    return explain(*detail::local_runner(std::move(options)));
  }

  std::string explain(Runner& runner) const {
    return detail::explain_table_join(settings_, runner);
  }

 private:
  void add_step(std::vector<std::string> left_key, Table right) {
    settings_.steps.push_back({std::move(left_key), std::move(right)});
  }

  detail::TableStep& step() { return settings_.steps.back(); }

  template <class T>
  TableJoin& set(T& setting, T value) {
    setting = std::move(value);
    return *this;
  }

  detail::TableSettings settings_;
};

// For `TableJoin::also_read`: the files that `TableJoin::make_lookup` writes.
template <detail::OnDemand...>
TableFormat lookup_tables() {
  return detail::lookup_format();
}

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/table_join-inl.hpp"
#endif

#include "mrjoin/platform/restore_macros.hpp"

// Which columns a table join writes, and how each side carries its share of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/error.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/join/kind.hpp"

namespace mrjoin::detail {

struct TableShape {
  Columns columns{};
  std::vector<std::size_t> key{};  // positions
};

struct OutputChoices {
  std::vector<std::string> select{};
  std::string suffix = "_right";
  std::string indicator{};
};

// A mapper writes its columns as output text already. What neighbours in the output is one segment,
// so the usual row is two slices, which are copied and never looked into.
class OutputPlan {
 public:
  struct ColumnRun {
    std::size_t first;
    std::size_t count;
  };
  using Segment = std::vector<ColumnRun>;

  // Some neighbouring fields of the output.
  struct Step {
    std::optional<JoinSide> side;  // none for the indicator
    std::size_t segment = 0;
    std::size_t width = 0;
    // The right segment that has this key column for a row with no left side.
    std::optional<std::size_t> stand_in{};
  };

  OutputPlan(const Sides<TableShape>& tables, JoinKind kind, const OutputChoices& choices) {
    if (choices.suffix.empty()) throw UsageError("--suffix cannot be empty");
    std::vector<Column> columns = all_columns(tables, kind, choices);
    if (!choices.select.empty()) columns = selected(columns, choices.select);
    const std::vector<std::size_t>& left_key = tables.left.key;
    for (Column& column : columns) {
      header_.push_back(std::move(column.name));
      const auto in_key = std::find(left_key.begin(), left_key.end(), column.position);
      if (!column.side) {
        steps_.push_back({.side = std::nullopt});
      } else if (column.side == JoinSide::left && in_key != left_key.end() &&
                 gives_alone(kind, JoinSide::right, false)) {
        const std::size_t partner =
            tables.right.key[static_cast<std::size_t>(in_key - left_key.begin())];
        steps_.push_back({JoinSide::left, new_segment(JoinSide::left, column.position), 1,
                          new_segment(JoinSide::right, partner)});
      } else {
        add(*column.side, column.position);
      }
    }
  }

  const std::vector<std::string>& header() const { return header_; }
  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<Segment>& segments(JoinSide side) const { return segments_[side]; }

 private:
  struct Column {
    std::string name;
    std::optional<JoinSide> side;
    std::size_t position = 0;
  };

  static std::vector<Column> all_columns(const Sides<TableShape>& tables, JoinKind kind,
                                         const OutputChoices& choices) {
    const std::vector<std::string>& left = tables.left.columns.names();
    const std::vector<std::string>& right = tables.right.columns.names();
    const std::set<std::size_t> right_key(tables.right.key.begin(), tables.right.key.end());
    std::vector<Column> columns;
    columns.reserve(left.size() + right.size() + 1);
    std::set<std::string> used(left.begin(), left.end());
    for (std::size_t i = 0; i < left.size(); ++i) columns.push_back({left[i], JoinSide::left, i});
    for (std::size_t i = 0; i < right.size() && gives_pairs(kind); ++i) {
      if (right_key.contains(i)) continue;
      std::string name = right[i];
      // Spreadsheets save unused columns without a name, and they stay so.
      while (!name.empty() && !used.insert(name).second) name += choices.suffix;
      columns.push_back({std::move(name), JoinSide::right, i});
    }
    if (choices.indicator.empty()) return columns;
    if (used.contains(choices.indicator)) {
      throw Error(
          message("--indicator: there is a column ", in_quotes(choices.indicator), " already"));
    }
    columns.push_back({choices.indicator, std::nullopt});
    return columns;
  }

  // The indicator comes last, unless it is given a place.
  static std::vector<Column> selected(const std::vector<Column>& columns,
                                      const std::vector<std::string>& wanted) {
    std::vector<std::string> all_names;
    all_names.reserve(columns.size());
    for (const Column& column : columns) all_names.push_back(column.name);
    const Columns names(std::move(all_names));
    std::vector<Column> chosen;
    for (const std::string& name : wanted) {
      const std::optional<std::size_t> found = names.find(name);
      if (!found) throw Error("--select: " + names.why_not(name));
      chosen.push_back(columns[*found]);
    }
    const auto is_indicator = [](const Column& column) { return !column.side; };
    if (is_indicator(columns.back()) && std::none_of(chosen.begin(), chosen.end(), is_indicator)) {
      chosen.push_back(columns.back());
    }
    return chosen;
  }

  std::size_t new_segment(JoinSide side, std::size_t position) {
    segments_[side].push_back({{position, 1}});
    return segments_[side].size() - 1;
  }

  void add(JoinSide side, std::size_t position) {
    if (steps_.empty() || steps_.back().side != side || steps_.back().stand_in) {
      steps_.push_back({side, new_segment(side, position), 1});
      return;
    }
    ++steps_.back().width;
    Segment& segment = segments_[side][steps_.back().segment];
    if (segment.back().first + segment.back().count == position) {
      ++segment.back().count;
    } else {
      segment.push_back({position, 1});
    }
  }

  std::vector<std::string> header_;
  std::vector<Step> steps_;
  Sides<std::vector<Segment>> segments_;
};

}  // namespace mrjoin::detail

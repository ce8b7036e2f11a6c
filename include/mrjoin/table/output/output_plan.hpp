// How each table of a join carries its part of the output, and of the keys of later joins.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/table/keys/key_column.hpp"
#include "mrjoin/table/output/result_columns.hpp"

namespace mrjoin::detail {

struct ColumnRange {
  std::size_t first;
  std::size_t count;
};

// A part of the value that a table's mapper writes for a row.
struct Segment {
  enum Form : std::uint8_t {
    text,          // delimited, as an output has it
    cells,         // for an output with types
    unlent_cells,  // cells, without those that the table's `reference` stands for
    reference,     // where the output finds the row's lent columns
    text_cells,    // text, for an output of cells, whatever type the columns have
    key,           // one column, cleaned for a later join
    presence,      // one column: empty if it is null
  };

  std::vector<ColumnRange> ranges;
  Form form = text;
  std::string delimiter = ",";                    // in the form `text`
  std::shared_ptr<const KeyColumn> key_column{};  // set only in the form `key`
};

// A segment that an output field, or a later join's key, may come from.
struct Choice {
  static constexpr std::size_t none = SIZE_MAX;

  std::size_t table;
  std::size_t segment = none;   // none for an indicator
  std::size_t presence = none;  // the segment that says whether it is null, if that matters
  bool replaces_null = false;   // as in `TableColumn`
};

// A column's first choice, followed by its fallbacks.
using Choices = std::vector<Choice>;

// Where the fields of one output come from.
struct OutputColumns {
  // Some neighbouring fields. A step with fallbacks is a single field.
  struct Step {
    Choices choices;
    std::size_t width = 1;
  };

  std::vector<Step> steps{};
  std::vector<std::string> header{};
  std::size_t tables = 0;    // how many tables its rows have values of
  bool has_row_ids = false;  // those values start with row ids
};

// Maps the outputs' columns to segments. A mapper already writes its columns as output text, and
// columns that are neighbours in an output form one segment. So the usual row is a slice of each
// table, which is copied and never parsed.
class OutputPlan {
 public:
  // The plan for one table.
  struct TablePlan {
    std::vector<Segment> segments{};

    bool is_semi_joined = false;
  };

  std::vector<TablePlan>& tables() { return tables_; }
  const std::vector<TablePlan>& tables() const { return tables_; }

  // Adds the segments that a later join takes a key column from, and returns them. `read_as` has an
  // entry for the column and for each of its fallbacks.
  Choices carry_key(const ResultColumn& column, std::vector<KeyColumn> read_as) {
    MRJOIN_ASSERT(read_as.size() == 1 + column.fallbacks.size());
    Choices choices = choices_of(column, Segment::key);
    for (std::size_t i = 0; i < choices.size(); ++i) {
      tables_[choices[i].table].segments[choices[i].segment].key_column =
          std::make_shared<const KeyColumn>(std::move(read_as[i]));
    }
    add_presence(column, choices);
    return choices;
  }

  // Adds the segments of an output of the first `tables` tables. The run's own output should come
  // last, since a table's last segment is the quickest to find.
  OutputColumns write(ResultColumns result, std::size_t tables) {
    OutputColumns output{.tables = tables};
    std::vector<Step>& steps = output.steps;
    for (const ResultColumn& column : result.columns()) {
      if (column.is_indicator()) {
        steps.push_back({{{column.table}}});
      } else if (!steps.empty() && continues(steps.back(), column)) {
        extend(steps.back(), column.position);
      } else {
        Choices choices = choices_of(column, Segment::text);
        add_presence(column, choices);
        steps.push_back({std::move(choices)});
      }
    }
    output.header = result.take_names();
    return output;
  }

  // Calls `change` with each segment that holds fields of the output.
  template <class Change>
  void for_each_segment(const OutputColumns& output, Change change) {
    for (const Step& step : output.steps) {
      for (const Choice& choice : step.choices) {
        if (choice.segment != Choice::none) change(tables_[choice.table].segments[choice.segment]);
      }
    }
  }

 private:
  using Step = OutputColumns::Step;

  Choices choices_of(const ResultColumn& column, Segment::Form form) {
    Choices choices;
    for (std::size_t i = 0; i <= column.fallbacks.size(); ++i) {
      const TableColumn& each = i == 0 ? column : column.fallbacks[i - 1];
      std::vector<Segment>& segments = tables_[each.table].segments;
      choices.push_back({each.table, segments.size(), Choice::none, each.replaces_null});
      segments.push_back({{{each.position, 1}}, form});
    }
    return choices;
  }

  void add_presence(const ResultColumn& column, Choices& choices) {
    const auto replaces_null = [](const Choice& each) { return each.replaces_null; };
    if (std::none_of(choices.begin(), choices.end(), replaces_null)) return;
    const Choices presence = choices_of(column, Segment::presence);
    for (std::size_t i = 0; i < choices.size(); ++i) choices[i].presence = presence[i].segment;
  }

  static bool continues(const Step& step, const ResultColumn& column) {
    if (!column.fallbacks.empty()) return false;
    const Choices& last = step.choices;
    return last.size() == 1 && last[0].table == column.table && last[0].segment != Choice::none;
  }

  void extend(Step& step, std::size_t position) {
    const Choice& choice = step.choices[0];
    ++step.width;
    std::vector<ColumnRange>& ranges = tables_[choice.table].segments[choice.segment].ranges;
    if (ranges.back().first + ranges.back().count == position) {
      ++ranges.back().count;
    } else {
      ranges.push_back({position, 1});
    }
  }

  std::vector<TablePlan> tables_;
};

}  // namespace mrjoin::detail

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
    output,      // as the output has it: delimited text, or cells
    text_cells,  // text, for an output of cells, whatever type the columns have
    key,         // one column, cleaned for a later join
    presence,    // one column: empty if it is null
  };

  std::vector<ColumnRange> ranges;
  Form form = output;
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

// Maps the output's columns to segments. A mapper already writes its columns as output text, and
// columns that are neighbours in the output form one segment. So the usual row is a slice of each
// table, which is copied and never parsed.
class OutputPlan {
 public:
  // Some neighbouring fields of the output. A step with fallbacks is a single field.
  struct Step {
    Choices choices;
    std::size_t width = 1;
  };

  // The plan for one table.
  struct TablePlan {
    std::vector<Segment> segments{};

    bool is_semi_joined = false;
  };

  std::vector<TablePlan>& tables() { return tables_; }
  const std::vector<TablePlan>& tables() const { return tables_; }
  const std::vector<Step>& steps() const { return steps_; }
  // The header can be taken only once, since a copy may be large.
  std::vector<std::string> take_header() { return std::move(header_); }

  // Adds the segments that a later join takes a key column from, and returns them. `read_as` has an
  // entry for the column and for each of its fallbacks.
  Choices carry_key(const ResultColumn& column, std::vector<KeyColumn> read_as) {
    MRJOIN_ASSERT(steps_.empty() && read_as.size() == 1 + column.fallbacks.size());
    Choices choices = choices_of(column, Segment::key);
    for (std::size_t i = 0; i < choices.size(); ++i) {
      tables_[choices[i].table].segments[choices[i].segment].key_column =
          std::make_shared<const KeyColumn>(std::move(read_as[i]));
    }
    add_presence(column, choices);
    return choices;
  }

  // Adds the output's segments and steps. Call it once, after all calls of `carry_key`.
  void write(ResultColumns& result) {
    MRJOIN_ASSERT(steps_.empty());
    for (const ResultColumn& column : result.columns()) {
      if (column.is_indicator()) {
        steps_.push_back({{{column.table}}});
      } else if (continues_last_step(column)) {
        extend_last_step(column.position);
      } else {
        add_step(column);
      }
    }
    header_ = result.take_names();
  }

 private:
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

  void add_step(const ResultColumn& column) {
    Choices choices = choices_of(column, Segment::output);
    add_presence(column, choices);
    steps_.push_back({std::move(choices)});
  }

  bool continues_last_step(const ResultColumn& column) const {
    if (steps_.empty() || !column.fallbacks.empty()) return false;
    const Choices& last = steps_.back().choices;
    return last.size() == 1 && last[0].table == column.table && last[0].segment != Choice::none;
  }

  void extend_last_step(std::size_t position) {
    const Choice& choice = steps_.back().choices[0];
    ++steps_.back().width;
    std::vector<ColumnRange>& ranges = tables_[choice.table].segments[choice.segment].ranges;
    if (ranges.back().first + ranges.back().count == position) {
      ++ranges.back().count;
    } else {
      ranges.push_back({position, 1});
    }
  }

  std::vector<TablePlan> tables_;
  std::vector<std::string> header_;
  std::vector<Step> steps_;
};

}  // namespace mrjoin::detail

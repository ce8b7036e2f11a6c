// The columns that a table join has so far, and where each takes its values from.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/join/kind.hpp"
#include "mrjoin/table/output/unique_names.hpp"
#include "mrjoin/table/table_settings.hpp"

namespace mrjoin::detail {

struct TableShape {
  std::shared_ptr<const Columns> columns{};
  std::vector<std::size_t> key{};      // positions
  std::vector<std::string> types{};    // as Arrow's format strings; none if all columns are text
  std::vector<std::size_t> ordered{};  // the columns of an as-of or a range join
};

struct TableColumn {
  static constexpr std::uint32_t indicator = UINT32_MAX;  // of the join with that table

  std::uint32_t table;
  std::uint32_t position;
  // Of a fallback. Otherwise it is a right key, which stands in if a row has no left side.
  bool replaces_null = false;
};

struct ResultColumn : TableColumn {
  bool is_indicator() const { return position == indicator; }

  std::vector<TableColumn> fallbacks{};  // in the order of their joins
};

class ResultColumns {
 public:
  // Its header may not grow past `longest_header` bytes by its suffixes.
  ResultColumns(const Columns& first, const OutputChoices& choices, std::size_t longest_header)
      : choices_(choices), longest_header_(longest_header), names_(first.names()) {
    if (choices.suffix.empty()) throw UsageError(message(Option::suffix, " cannot be empty"));
    columns_.reserve(first.size());
    for (std::uint32_t i = 0; i < first.size(); ++i) columns_.push_back({{0, i}});
  }

  const std::vector<ResultColumn>& columns() const { return columns_; }
  const std::vector<std::string>& names() const { return names_; }
  std::vector<std::string> take_names() { return std::move(names_); }

  void join(const TableStep& step, const std::vector<std::size_t>& left_key,
            const TableShape& right) {
    ++table_;
    const std::size_t left_columns = columns_.size();
    std::vector<bool> left_out(right.columns->size(), !gives_pairs(step.join.kind));
    for (std::size_t i = 0; i < left_key.size(); ++i) {
      left_out[right.key[i]] = true;
      std::vector<TableColumn>& fallbacks = columns_[left_key[i]].fallbacks;
      // A left column may be compared with several right ones, of which the first stands in.
      if (gives_alone(step.join.kind, JoinSide::right, false) &&
          (fallbacks.empty() || fallbacks.back().table != table_)) {
        fallbacks.push_back({table_, static_cast<std::uint32_t>(right.key[i])});
      }
    }
    const Columns shared(step.coalesce ? names_ : std::vector<std::string>());
    columns_.reserve(left_columns + left_out.size() + 1);
    names_.reserve(columns_.capacity());
    std::vector<std::string> brought(left_out.size());
    for (std::size_t i = 0; i < left_out.size(); ++i) {
      const std::string& own = right.columns->names()[i];
      if (!left_out[i] && !own.empty()) brought[i] = step.prefix + own;
    }
    const Columns rivals(step.coalesce ? brought : std::vector<std::string>());
    for (std::uint32_t i = 0; i < left_out.size(); ++i) {
      if (left_out[i]) continue;
      // Of `y` and `Y`, only one is the left side's `y`. A key is no column that both sides have.
      if (!brought[i].empty() && shared.mentions(brought[i])) {
        const std::size_t same = find(shared, brought[i], Option::coalesce);
        if (find(rivals, names_[same], Option::coalesce) == i &&
            std::find(left_key.begin(), left_key.end(), same) == left_key.end()) {
          data_column(shared, brought[i], Option::coalesce).fallbacks.push_back({table_, i, true});
          continue;
        }
      }
      columns_.push_back({{table_, i}});
      names_.push_back(std::move(brought[i]));
    }
    make_unique_from(left_columns, names_, choices_.suffix, longest_header_);
    if (!step.indicator.empty()) add_indicator(step.indicator);
  }

  // After the last join. Indicators come last, unless they are given a place.
  void choose() {
    if (choices_.select.empty() && choices_.drop.empty()) return;
    const Columns all(std::exchange(names_, {}));
    const std::vector<ResultColumn> before = std::exchange(columns_, {});
    std::vector<std::size_t> order;
    std::vector<bool> is_placed(all.size());
    for (const std::string& name : choices_.select) {
      is_placed[order.emplace_back(find(all, name, Option::select))] = true;
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!is_placed[i] && (choices_.select.empty() || before[i].is_indicator())) {
        order.push_back(i);
      }
    }
    std::vector<bool> is_dropped(all.size());
    for (const std::string& name : choices_.drop) {
      // A column with no name, such as an index, is known by its position.
      std::size_t position = 0;
      const bool is_position =
          !all.mentions(name) && parse_exactly(name, position) && position - 1 < all.size();
      is_dropped[is_position ? position - 1 : find(all, name, Option::drop)] = true;
    }
    for (const std::size_t i : order) {
      if (is_dropped[i]) continue;
      columns_.push_back(before[i]);
      names_.push_back(all.names()[i]);
    }
    if (columns_.empty()) throw UsageError(message(Option::drop, " leaves no column"));
  }

 private:
  static std::size_t find(const Columns& all, const std::string& name, const OptionName& option) {
    if (const std::optional<std::size_t> found = all.find(name)) return *found;
    throw Error(message(option, ": ", all.why_not(name)));
  }

  ResultColumn& data_column(const Columns& all, const std::string& name, const OptionName& option) {
    ResultColumn& column = columns_[find(all, name, option)];
    if (!column.is_indicator()) return column;
    throw Error(message(option, ": ", in_quotes(name), " is also the name of an indicator"));
  }

  void add_indicator(const std::string& name) {
    if (std::find(names_.begin(), names_.end(), name) != names_.end()) {
      throw Error(message(Option::indicator, ": there is a column ", in_quotes(name), " already"));
    }
    columns_.push_back({{table_, TableColumn::indicator}});
    names_.push_back(name);
  }

  const OutputChoices& choices_;
  std::size_t longest_header_;
  std::uint32_t table_ = 0;  // the last that has been joined
  std::vector<std::string> names_;
  std::vector<ResultColumn> columns_;
};

}  // namespace mrjoin::detail

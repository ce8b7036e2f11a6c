// The columns that a table join has so far, and where each takes its values from.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/join/kind.hpp"
#include "mrjoin/table/table_settings.hpp"

namespace mrjoin::detail {

// The columns of a table, and those of them that a join compares.
struct TableShape {
  bool is_hidden(std::size_t column) const { return column + hidden >= columns->size(); }

  std::shared_ptr<const Columns> columns{};
  std::vector<std::size_t> key{};      // the positions of the key columns
  std::vector<std::string> types{};    // as Arrow's format strings; none if all columns are text
  std::vector<std::size_t> ordered{};  // the columns of an as-of or a range join
  // For each type, how its format has stored the column, or empty if the parts differ in that.
  std::vector<std::string> origins{};
  // So many of the last columns are members of others. An output has them only if they are
  // selected.
  std::size_t hidden = 0;
};

// A column of one table, or the indicator of a join.
struct TableColumn {
  // As a position, this means the indicator of the join with that table.
  static constexpr std::uint32_t indicator = UINT32_MAX;

  std::uint32_t table;
  std::uint32_t position;
  // True for a fallback that replaces a null, as in coalescing. Any other fallback is a right key,
  // which stands in if a row has no left side.
  bool replaces_null = false;
};

struct ResultColumn : TableColumn {
  bool is_indicator() const { return position == indicator; }

  std::vector<TableColumn> fallbacks{};  // in the order of their joins
  bool is_hidden = false;
};

// Adds `suffix` to each name from `first` on, until no name before it is the same. Spreadsheets
// save unused columns without a name, and they stay so.
//
// A name is a stem and some number of suffixes, and can only clash with those of the same stem. So
// each of those groups is looked at alone, in time that is no more than its names are long.
inline void make_unique_from(std::size_t first, std::vector<std::string>& names,
                             std::string_view suffix, std::size_t most_bytes) {
  struct Name {
    std::uint32_t index;
    std::uint32_t stem_size;
  };
  std::vector<Name> by_stem;
  by_stem.reserve(names.size());
  std::size_t bytes = 0;
  for (std::uint32_t index = 0; index < names.size(); ++index) {
    std::string_view stem = names[index];
    bytes += stem.size() + 1;
    if (stem.empty()) continue;
    while (stem.ends_with(suffix)) stem.remove_suffix(suffix.size());
    by_stem.push_back({index, static_cast<std::uint32_t>(stem.size())});
  }
  const auto stem = [&](Name name) {
    return std::string_view(names[name.index]).substr(0, name.stem_size);
  };
  std::sort(by_stem.begin(), by_stem.end(), [&](Name a, Name b) {
    return std::tuple(stem(a), a.index) < std::tuple(stem(b), b.index);
  });
  std::vector<bool> taken;  // indexed by the number of suffixes
  for (std::size_t i = 0; i < by_stem.size(); ++i) {
    const Name name = by_stem[i];
    if (i == 0 || stem(name) != stem(by_stem[i - 1])) taken.clear();
    std::string& text = names[name.index];
    std::size_t suffixes = (text.size() - name.stem_size) / suffix.size();
    for (; name.index >= first && suffixes < taken.size() && taken[suffixes]; ++suffixes) {
      text += suffix;
      bytes += suffix.size();
      if (bytes <= most_bytes) continue;
      throw Error(message("so many columns are named ", in_quotes(stem(name)),
                          " that their suffixes make the header longer than ",
                          readable_size(most_bytes),
                          ", the limit for a row; rename them, or use a shorter ", Option::suffix));
    }
    taken.resize(std::max(taken.size(), suffixes + 1));
    taken[suffixes] = true;
  }
}

class ResultColumns {
 public:
  // It starts with all columns of the table number `table`. Suffixes may not make the header longer
  // than `longest_header` bytes.
  ResultColumns(const TableShape& first, std::uint32_t table, const OutputChoices& choices,
                std::size_t longest_header)
      : choices_(choices),
        longest_header_(longest_header),
        table_(table),
        names_(first.columns->names()) {
    if (choices.suffix.empty()) throw UsageError(message(Option::suffix, " cannot be empty"));
    columns_.reserve(names_.size());
    for (std::uint32_t i = 0; i < names_.size(); ++i) add_column(first, i);
  }

  const std::vector<ResultColumn>& columns() const { return columns_; }
  const std::vector<std::string>& names() const { return names_; }
  std::vector<std::string> take_names() { return std::move(names_); }

  // Adds the columns that one more table brings.
  void join(const TableStep& step, const std::vector<std::size_t>& left_key,
            const TableShape& right) {
    ++table_;
    const std::size_t left_columns = columns_.size();
    std::vector<bool> left_out(right.columns->size(), !gives_pairs(step.join.kind));
    for (std::size_t i = 0; i < left_key.size(); ++i) {
      // A hidden key cannot stand for the right one.
      if (!columns_[left_key[i]].is_hidden) left_out[right.key[i]] = true;
      std::vector<TableColumn>& fallbacks = columns_[left_key[i]].fallbacks;
      // A left column may be compared with several right ones, of which the first stands in.
      if (gives_alone(step.join.kind, JoinSide::right, false) &&
          (fallbacks.empty() || fallbacks.back().table != table_)) {
        fallbacks.push_back({table_, static_cast<std::uint32_t>(right.key[i])});
      }
    }
    const Columns left_names(step.coalesce ? names_ : std::vector<std::string>());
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
      if (!brought[i].empty() && left_names.mentions(brought[i])) {
        const std::size_t same = find(left_names, brought[i], Option::coalesce);
        if (find(rivals, names_[same], Option::coalesce) == i &&
            columns_[same].is_hidden == right.is_hidden(i) &&
            std::find(left_key.begin(), left_key.end(), same) == left_key.end()) {
          data_column(left_names, brought[i], Option::coalesce)
              .fallbacks.push_back({table_, i, true});
          continue;
        }
      }
      add_column(right, i);
      names_.push_back(std::move(brought[i]));
    }
    make_unique_from(left_columns, names_, choices_.suffix, longest_header_);
    if (!step.indicator.empty()) add_indicator(step.indicator);
  }

  // Applies `select` and `drop`, after the last join. Indicators come last unless selected.
  void choose() {
    if (choices_.select.empty()) drop_hidden();
    if (choices_.select.empty() && choices_.drop.empty()) return;
    const Columns all(std::exchange(names_, {}));
    const std::vector<ResultColumn> before = std::exchange(columns_, {});
    std::vector<std::size_t> order;
    std::vector<bool> is_selected(all.size());
    for (const std::string& name : choices_.select) {
      is_selected[order.emplace_back(find(all, name, Option::select))] = true;
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!is_selected[i] && (choices_.select.empty() || before[i].is_indicator())) {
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

  void drop_hidden() {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].is_hidden) continue;
      std::swap(columns_[kept], columns_[i]);
      std::swap(names_[kept++], names_[i]);
    }
    columns_.resize(kept);
    names_.resize(kept);
  }

  // Removes the columns at these positions, and returns them in that order.
  ResultColumns take(const std::vector<std::size_t>& positions) {
    ResultColumns taken({std::make_shared<const Columns>()}, table_, choices_, longest_header_);
    for (const std::size_t i : positions) {
      taken.columns_.push_back(columns_[i]);
      taken.names_.push_back(names_[i]);
    }
    for (std::size_t i = columns_.size(); i-- > 0;) {
      if (std::find(positions.begin(), positions.end(), i) == positions.end()) continue;
      columns_.erase(columns_.begin() + static_cast<std::ptrdiff_t>(i));
      names_.erase(names_.begin() + static_cast<std::ptrdiff_t>(i));
    }
    return taken;
  }

 private:
  void add_column(const TableShape& shape, std::uint32_t position) {
    columns_.push_back({{table_, position}, {}, shape.is_hidden(position)});
  }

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
  std::uint32_t table_;  // the number of the last table that has been joined
  std::vector<std::string> names_;
  std::vector<ResultColumn> columns_;
};

}  // namespace mrjoin::detail

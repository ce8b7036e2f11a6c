// A plain join of two tables with the columns a, v and b, for `TableJoin` to agree with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mrjoin/table_join.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/files.hpp"

namespace test {

// Which fields are quoted, besides those that must be. A join keeps the quotes of an empty one.
enum class Quoted : std::uint8_t { none, filled, all };

inline std::string csv_line(const Strings& fields, Quoted which = Quoted::none) {
  std::string line;
  for (const std::string& field : fields) {
    const bool quoted = which == Quoted::all || (which == Quoted::filled && !field.empty()) ||
                        field.find_first_of(",\"\r\n") != std::string::npos;
    if (quoted) line += '"';
    for (const char byte : field) {
      if (byte == '"') line += byte;
      line += byte;
    }
    line += quoted ? "\"," : ",";
  }
  line.back() = '\n';
  return line;
}

// Its null text is NA, and its indicator is called "from". Keys are padded only in front.
struct TableModel {
  using Rows = std::vector<Strings>;
  // A column's text, or under `numeric` its value. Nothing if it is null.
  using KeyColumn = std::optional<std::pair<double, std::string>>;
  using Key = std::vector<KeyColumn>;  // empty if it can match nothing

  static constexpr std::size_t absent = SIZE_MAX;

  struct OutputRow {
    std::size_t left;  // a position in the input, or `absent`
    std::size_t right;
    std::string line;
  };

  Rows left{};
  Rows right{};
  mrjoin::JoinKind kind{};
  mrjoin::KeyComparison comparison{};
  mrjoin::RowOrder order{};
  bool composite{};  // the key is a and b, not just a

  const Rows& rows(mrjoin::JoinSide side) const {
    return side == mrjoin::JoinSide::left ? left : right;
  }

  std::size_t null_keys(mrjoin::JoinSide side) const {
    std::size_t count = 0;
    for (const Strings& row : rows(side)) {
      if (is_null(row[0]) || (composite && is_null(row[2]))) ++count;
    }
    return count;
  }

  bool repeats_a_key(mrjoin::JoinSide side) const {
    const Index index = index_of(rows(side), comparison);
    return std::any_of(index.begin(), index.end(),
                       [](const auto& entry) { return entry.second.size() > 1; });
  }

  // Whether each row of the side has a partner, if keys are compared in that way.
  std::vector<bool> matched(mrjoin::JoinSide side, mrjoin::KeyComparison way) const {
    const Index others = index_of(side == mrjoin::JoinSide::left ? right : left, way);
    std::vector<bool> found;
    for (const Strings& row : rows(side)) found.push_back(others.contains(key_of(row, way)));
    return found;
  }

  std::string header() const {
    return !gives_pairs() ? "a,v,b,from\n"
           : composite    ? "a,v,b,v_right,from\n"
                          : "a,v,b,v_right,b_right,from\n";
  }

  // In the order of `RowOrder::left`, unless it is that of the keys.
  std::vector<OutputRow> output() const {
    using mrjoin::JoinKind;
    std::vector<OutputRow> result;
    Index partners = index_of(right, comparison);
    for (std::size_t row = 0; row < left.size(); ++row) {
      const std::vector<std::size_t>& found = partners[key_of(left[row], comparison)];
      if (found.empty()) {
        if (kind == JoinKind::left || kind == JoinKind::full || kind == JoinKind::left_anti) {
          result.push_back(joined(row, absent, "left_only"));
        }
      } else if (kind == JoinKind::left_semi) {
        result.push_back(joined(row, absent, "both"));
      } else if (gives_pairs()) {
        for (const std::size_t partner : found) result.push_back(joined(row, partner, "both"));
      }
    }
    if (kind == JoinKind::right || kind == JoinKind::full) {
      const std::vector<bool> found = matched(mrjoin::JoinSide::right, comparison);
      for (std::size_t row = 0; row < right.size(); ++row) {
        if (!found[row]) result.push_back(joined(absent, row, "right_only"));
      }
    }
    return order == mrjoin::RowOrder::key ? sorted_by_key(result) : result;
  }

 private:
  using Index = std::map<Key, std::vector<std::size_t>>;

  static bool is_null(const std::string& text) { return text.empty() || text == "NA"; }

  bool gives_pairs() const {
    return kind != mrjoin::JoinKind::left_semi && kind != mrjoin::JoinKind::left_anti;
  }

  Key key_of(const Strings& row, mrjoin::KeyComparison way) const {
    Key key;
    for (std::string text : composite ? Strings{row[0], row[2]} : Strings{row[0]}) {
      if (is_null(text)) {
        if (!way.nulls_equal) return {};
        key.emplace_back();
      } else if (way.numeric) {
        char* end = nullptr;
        key.emplace_back(std::in_place, std::strtod(text.c_str(), &end), "");
        if (*end != '\0') return {};
      } else {
        if (way.trim) text.erase(0, text.find_first_not_of(' '));
        if (way.ignore_case) std::replace(text.begin(), text.end(), 'A', 'a');
        key.emplace_back(std::in_place, 0, text);
      }
    }
    return key;
  }

  Index index_of(const Rows& side, mrjoin::KeyComparison way) const {
    Index index;
    for (std::size_t row = 0; row < side.size(); ++row) {
      index[key_of(side[row], way)].push_back(row);
    }
    index.erase(Key());
    return index;
  }

  OutputRow joined(std::size_t left_row, std::size_t right_row, const char* indicator) const {
    Strings fields = left_row != absent
                         ? left[left_row]
                         : Strings{right[right_row][0], "", composite ? right[right_row][2] : ""};
    for (std::size_t column = 1; gives_pairs() && column < (composite ? 2 : 3); ++column) {
      fields.push_back(right_row != absent ? right[right_row][column] : "");
    }
    fields.emplace_back(indicator);
    return {left_row, right_row, csv_line(fields)};
  }

  std::vector<OutputRow> sorted_by_key(const std::vector<OutputRow>& unsorted) const {
    std::multimap<Key, OutputRow> by_key;  // which is stable
    for (const OutputRow& row : unsorted) {
      by_key.emplace(key_of(row.left != absent ? left[row.left] : right[row.right], comparison),
                     row);
    }
    std::vector<OutputRow> result;
    result.reserve(by_key.size());
    for (const auto& entry : by_key) result.push_back(entry.second);
    return result;
  }
};

}  // namespace test

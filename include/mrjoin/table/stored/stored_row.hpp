#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/io/input/nulls.hpp"
#include "mrjoin/io/input/row_accessors.hpp"
#include "mrjoin/io/scanner/dialect.hpp"
#include "mrjoin/io/text/quoting.hpp"

namespace mrjoin::detail {

// A row of a stored table, which is a line of CSV with no needless quotes. It has only the
// accessors that a `TableMapper` uses. Its views are valid until the next `load`.
class StoredRow : public bases::RowAccessors<StoredRow> {
 public:
  // The arguments must outlive this object.
  StoredRow(const std::vector<std::string>& names, const NullTexts& nulls)
      : names_(names), nulls_(nulls) {}

  void load(std::string_view line) {
    line_ = line;
    scratch_.clear();
    starts_.assign(1, 0);
    bool is_in_quotes = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
      is_in_quotes ^= line[at] == '"';
      if (line[at] == ',' && !is_in_quotes) starts_.push_back(at + 1);
    }
    starts_.resize(names_.size() + 1, line.size() + 1);
  }

  const std::vector<std::string>& names() const { return names_; }

  std::string_view text(std::size_t first, std::size_t count, std::string_view delimiter) const {
    if (delimiter == ",") return slice(first, count);
    ByteBuffer& text = scratch_.emplace_back();
    for (std::size_t column = first; column < first + count; ++column) {
      if (column > first) text.append(delimiter);
      slice(column, 1) == R"("")" ? text.append(R"("")")
                                  : append_field(text, text_of(column), delimiter);
    }
    return text.view();
  }

 private:
  friend RowAccessors;

  static std::size_t find(std::size_t column) { return column; }

  std::string_view slice(std::size_t first, std::size_t count) const {
    return line_.substr(starts_[first], starts_[first + count] - starts_[first] - 1);
  }

  std::string_view text_of(std::size_t column) const {
    const std::string_view field = slice(column, 1);
    if (!field.starts_with('"')) return field;
    ByteBuffer& text = scratch_.emplace_back();
    unescape(inside_quotes(field), Dialect{","}, text);
    return text.view();
  }

  bool holds_null(std::size_t column) const {
    return slice(column, 1).empty() || nulls_.holds(text_of(column));
  }

  const std::vector<std::string>& names_;
  const NullTexts& nulls_;
  std::string_view line_;
  std::vector<std::size_t> starts_;  // of each field, and of one after the last
  mutable std::deque<ByteBuffer> scratch_;
};

}  // namespace mrjoin::detail

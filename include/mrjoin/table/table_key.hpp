// From the key columns of a row to the bytes that are compared.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/codec.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/table/decimal.hpp"

namespace mrjoin {

// How a `TableJoin` compares keys. By default as bytes. The output keeps them as they were.
struct KeyComparison {
  bool trim{};         // without spaces, tabs and U+00A0 at their ends
  bool ignore_case{};  // of ASCII letters
  bool numeric{};      // by exact value: 007, 7.0 and 0.7e1 are equal. Any other text is a bad row
  bool nulls_equal{};  // a null column matches a null column
};

namespace detail {

// A key of one column is that column's text. One of several has each in the ordered encoding, so
// that they cannot run together, and sort column by column. A null column is an empty one.
class TableKey {
 public:
  TableKey(std::size_t columns, KeyComparison comparison)
      : columns_(columns), comparison_(comparison) {}
  // A copy shares no buffers.
  TableKey(const TableKey& other) : TableKey(other.columns_, other.comparison_) {}
  TableKey& operator=(const TableKey&) = delete;
  ~TableKey() = default;

  void clear() {
    bytes_.clear();
    has_null_ = false;
  }

  // Returns false if the column should be a number and is none.
  bool add(std::string_view text, const std::vector<std::string>& nulls = {}) {
    const auto is_null = [&] { return std::find(nulls.begin(), nulls.end(), text) != nulls.end(); };
    if (comparison_.trim && !is_null()) text = trim(text);
    if (is_null()) text = {};
    has_null_ |= text.empty();
    if (comparison_.numeric && !text.empty()) {
      if (!Decimal::is_canonical_integer(text)) {
        if (!number_.parse(trim(text))) return false;
        cleaned_.clear();
        number_.append_canonical(cleaned_);
        text = cleaned_.view();
      }
    } else if (comparison_.ignore_case) {
      cleaned_.clear();
      cleaned_.set_end(std::transform(text.begin(), text.end(), cleaned_.room(text.size()), lower));
      text = cleaned_.view();
    }
    columns_ == 1 ? bytes_.append(text) : Encoder(bytes_, Encoding::key)(text);
    return true;
  }

  std::string_view bytes() const { return bytes_.view(); }
  bool has_null() const { return has_null_; }

 private:
  std::size_t columns_;
  KeyComparison comparison_;
  ByteBuffer bytes_;
  ByteBuffer cleaned_;
  Decimal number_;
  bool has_null_ = false;
};

// Calls `visit` with each column of a key.
template <class Visit>
void for_each_key_column(std::string_view key, std::size_t columns, Visit visit) {
  if (columns == 1) return visit(key);
  Unescaped unescaped;
  Decoder in(key, Encoding::key, unescaped);
  for (std::string_view column; columns > 0; --columns) {
    in(column);
    visit(column);
  }
}

inline std::string table_key_text(std::string_view key, std::size_t columns) {
  std::string text;
  for_each_key_column(key, columns, [&](std::string_view column) { (text += column) += ','; });
  text.pop_back();
  return text;
}

}  // namespace detail
}  // namespace mrjoin

// What the rows of an ordered table join are sorted by.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string_view>

#include "mrjoin/table/mappers/table_values.hpp"

namespace mrjoin::detail {

// The join's key, if the order is by that, and then the row's id in each of its tables.
class SortKey {
 public:
  // The key is a side's of the last join, and outlives it.
  SortKey(RowOrder order, const KeySettings& key)
      : order_(order),
        key_(key),
        key_form_(key.form()),
        has_values_(std::any_of(key.kinds.begin(), key.kinds.end(), sorts_by_value)) {}

  // The values are the row's, with their row ids. The result is valid until the next call.
  std::string_view of(const Match& row, const TableValues& values) {
    bytes_.clear();
    if (order_ == RowOrder::key) {
      bytes_.append_raw(!row.null);
      if (!row.null) append_key(row.key);
    }
    for (std::size_t table = 0; table < values.size(); ++table) {
      if (values.has(table)) {
        bytes_.append(row_id_of(values[table].data()));
      } else {
        bytes_.append_raw('\xff');  // an absent table sorts last
      }
    }
    return bytes_.view();
  }

 private:
  static bool sorts_by_value(ValueKind kind) { return kind == ValueKind::number || is_time(kind); }

  void append_key(std::string_view key) {
    if (!has_values_) {
      key_form_.is_bare() ? Encoder(bytes_, Encoding::key)(key) : bytes_.append(key);
      return;
    }
    const ValueKind* kind = key_.kinds.data();
    const std::string_view positions =
        for_each_key_column(key, key_form_, [&](std::string_view column) {
          const ValueKind own = *kind++;
          if (sorts_by_value(own) && value_.read_canonical(column, own)) {
            return value_.append_ordered(bytes_);
          }
          // Nulls come before all values, and text that is no value after them.
          if (sorts_by_value(own)) bytes_.append_raw(column.empty() ? '\0' : '\xff');
          Encoder(bytes_, Encoding::key)(column);
        });
    bytes_.append(positions);
  }

  RowOrder order_;
  const KeySettings& key_;
  KeyForm key_form_;
  bool has_values_;
  ByteBuffer bytes_;
  ValueReader value_;
};

}  // namespace mrjoin::detail

// Rules out row groups whose statistics show that they have none of a hash table's keys.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/column_decoders.hpp"
#include "mrjoin/table/order/key_order.hpp"

namespace mrjoin::detail::parquet {

// The key of a table join, where that is one column as it stands.
struct KeyAsColumn {
  std::size_t column;
  KeySettings key;
};

class GroupFilter {
 public:
  // Beyond this, sorting the keys would cost more than it is likely to save.
  static constexpr std::size_t most_keys = 20'000;

  GroupFilter(KeyAsColumn key, ProbedTable& table) : key_(std::move(key)), table_(table) {
    OrderedKey order(key_.key);
    ByteBuffer bytes;
    is_useful_ = table.for_each_key(most_keys, [&](std::string_view own) {
      bytes.clear();
      order.append(own, bytes);
      // A longer key is known by its front, so that the copies stay small.
      keys_.emplace_back(bytes.view().substr(0, longest));
    });
    std::sort(keys_.begin(), keys_.end());
  }

  std::size_t column() const { return key_.column; }

  // Returns true if no row of the group has a partner, and then counts them as unmatched if asked.
  bool rules_out(const OpenGroup& group, const FileSchema& schema, const FileColumn& column,
                 bool counts) const {
    if (!is_useful_ || !schema.has_usual_order[column.first_leaf] || !is_comparable(column)) {
      return false;
    }
    const Statistics& statistics = group.chunks[column.first_leaf].statistics;
    const std::optional<std::string> min = ordered(*column.node, statistics.min);
    const std::optional<std::string> max = ordered(*column.node, statistics.max);
    const auto nulls = static_cast<std::uint64_t>(statistics.nulls);
    if (!min || !max || *min > *max || nulls > group.rows) return false;
    const auto next = std::lower_bound(keys_.begin(), keys_.end(), *min);
    if (next != keys_.end() && *next <= *max) return false;
    if (counts) table_.count_unmatched(group.rows, nulls);
    return true;
  }

 private:
  static constexpr std::size_t longest = 64;

  // Floats may hide NaN from their bounds, and the order of an unknown type is unknown too.
  bool is_comparable(const FileColumn& column) const {
    const Node& leaf = *column.node;
    if (!leaf.is_leaf() || kind_of_format(column.format) != key_.key.kinds[0]) return false;
    const bool is_known = logical_type_of(leaf.element).kind == LogicalType::none ||
                          !annotated_format(leaf.element).empty();
    return is_known && leaf.element.type != Physical::int96 &&
           (leaf.type.kind == ColumnType::bytes_pointer || is_time(key_.key.kinds[0]) ||
            (key_.key.kinds[0] == ValueKind::number && leaf.type.kind != ColumnType::floating));
  }

  std::optional<std::string> ordered(const Node& leaf,
                                     const std::optional<std::string>& bound) const {
    if (!bound || (!leaf.has_bytes() && bound->size() != leaf.width)) return std::nullopt;
    const SingleValue value(leaf, *bound);
    ValueText scratch;  // NOLINT(*-member-init): only what is written is read
    std::string key(value.data().text(0, scratch));
    if (key_.key.kinds[0] != ValueKind::text && !ValueReader().read(key, key_.key.kinds[0])) {
      return std::nullopt;
    }
    if (key.empty() || key[0] == '\0') key.insert(0, 1, '\0');  // as key_bytes.hpp describes
    ByteBuffer bytes;
    OrderedKey(key_.key).append(key, bytes);
    return std::string(bytes.view().substr(0, longest));
  }

  KeyAsColumn key_;
  ProbedTable& table_;
  bool is_useful_;
  std::vector<std::string> keys_;
};

}  // namespace mrjoin::detail::parquet

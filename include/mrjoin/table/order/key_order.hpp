// The order of a table join's keys: column by column, by value where they compare as numbers or
// times, and otherwise by their bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/join/join_settings.hpp"
#include "mrjoin/table/keys/row_key.hpp"
#include "mrjoin/table/keys/value_reader.hpp"

namespace mrjoin::detail {

// Turns keys into bytes that are in that order.
class OrderedKey {
 public:
  explicit OrderedKey(const KeySettings& key)
      : kinds_(key.kinds),
        form_(key.form()),
        has_values_(std::any_of(kinds_.begin(), kinds_.end(), sorts_by_value)) {}

  bool has_values() const { return has_values_; }

  void append(std::string_view key, ByteBuffer& to) {
    if (!has_values_) return form_.is_bare() ? Encoder(to, Encoding::key)(key) : to.append(key);
    const ValueKind* kind = kinds_.data();
    to.append(for_each_key_column(key, form_, [&](std::string_view column) {
      const ValueKind own = *kind++;
      if (sorts_by_value(own) && value_.read_canonical(column, own)) {
        return value_.append_ordered(to);
      }
      // Nulls come before all values, and text that does not parse comes after them.
      if (sorts_by_value(own)) to.append_raw(column.empty() ? '\0' : '\xff');
      Encoder(to, Encoding::key)(column);
    }));
  }

 private:
  static bool sorts_by_value(ValueKind kind) { return kind == ValueKind::number || is_time(kind); }

  std::vector<ValueKind> kinds_;
  KeyForm form_;
  bool has_values_;
  ValueReader value_;
};

class KeysByValue {
 public:
  explicit KeysByValue(const KeySettings& key)
      : key_(key), is_number_(key.form().is_bare() && key.kinds[0] == ValueKind::number) {}
  KeysByValue(const KeysByValue& other) : key_(other.key_), is_number_(other.is_number_) {}

  [[gnu::always_inline]] int operator()(std::string_view a, std::string_view b) {
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    if (is_number_ && parse_digits(a, first) && parse_digits(b, second)) {
      return first < second ? -1 : first > second ? 1 : 0;
    }
    return compare_encoded(a, b);
  }

 private:
  [[gnu::noinline]] int compare_encoded(std::string_view a, std::string_view b) {
    bytes_.clear();
    key_.append(a, bytes_);
    const std::size_t size = bytes_.size();
    key_.append(b, bytes_);
    return bytes_.view().substr(0, size).compare(bytes_.view().substr(size));
  }

  OrderedKey key_;
  bool is_number_;
  ByteBuffer bytes_;
};

inline KeyOrder table_key_order(const KeySettings& key) {
  KeyOrder order;
  if (OrderedKey(key).has_values()) order.compare = KeysByValue(key);
  if (key.ordered > 0) return order;
  KeySettings as_numbers = key;
  std::replace(as_numbers.kinds.begin(), as_numbers.kinds.end(), ValueKind::text,
               ValueKind::number);
  order.advice = [as_numbers](std::string_view earlier, std::string_view later) {
    if (KeysByValue(as_numbers)(earlier, later) > 0) return std::string();
    return message("; they ascend as numbers, which ",
                   as_numbers.kinds.size() == 1 ? Option::numeric : Option::numeric_on,
                   " compares");
  };
  return order;
}

}  // namespace mrjoin::detail

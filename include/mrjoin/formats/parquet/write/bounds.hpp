// Finds the least and the greatest value of a chunk, by which readers skip it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/formats/parquet/spec/conversions.hpp"
#include "mrjoin/join/inexact/right_rows.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail::parquet {

class Bounds {
 public:
  // The leaf must outlive this object.
  explicit Bounds(const Node& leaf) : leaf_(&leaf), order_(order_of(leaf)) {}

  // Takes decoded values.
  void add(const char* values, std::size_t count) {
    if (count == 0 || order_ == Order::none) return;
    const bool is_wide = leaf_->width == 8;
    if (order_ == Order::signed_integer) {
      is_wide ? add_numbers<std::int64_t>(values, count) : add_numbers<std::int32_t>(values, count);
    } else if (order_ == Order::unsigned_integer) {
      is_wide ? add_numbers<std::uint64_t>(values, count)
              : add_numbers<std::uint32_t>(values, count);
    } else if (order_ == Order::floating && leaf_->width > 2) {
      is_wide ? add_numbers<double>(values, count) : add_numbers<float>(values, count);
    } else if (order_ == Order::bytes) {
      add_strings(values, count);
    } else {
      for (std::size_t i = 0; i < count; ++i) add(leaf_->value_at(values, i));
    }
  }

  void add(std::string_view value) {
    if (order_ == Order::none) return;
    if (order_ == Order::floating && is_nan(number_of(value))) {
      return void(has_nan_ = true);
    }
    if (order_ == Order::bytes) value = value.substr(0, longest + 1);
    if (is_empty_ || is_less(value, min_)) min_ = value;
    if (is_empty_ || is_less(max_, value)) max_ = value;
    is_empty_ = false;
  }

  // Readers differ on where NaN sorts, so a chunk that has one gets no bounds.
  Statistics statistics(std::uint64_t nulls) const {
    Statistics result{.nulls = static_cast<std::int64_t>(nulls)};
    if (has_nan_) return result;
    if (order_ == Order::floating) result.nans = 0;
    if (is_empty_) return result;
    std::string& min = result.min.emplace(min_);
    std::string& max = result.max.emplace(max_);
    if (order_ == Order::floating) {
      // The bounds must hold both zeros.
      if (number_of(min) == 0) min.back() = '\x80';
      if (number_of(max) == 0) max.back() = '\0';
    } else if (order_ == Order::bytes) {
      if (min.size() > longest) min.resize(front_size(min));
      if (max.size() > longest && !round_up(max)) result.max.reset();
    }
    result.is_min_exact = min == min_;
    result.is_max_exact = result.max == max_;
    return result;
  }

 private:
  enum class Order : std::uint8_t {
    none,
    signed_integer,
    unsigned_integer,
    floating,
    bytes,
    big_endian
  };

  static constexpr std::size_t longest = 64;

  static Order order_of(const Node& leaf) {
    const SchemaElement& element = leaf.element;
    const ColumnType::Kind kind = leaf.type.kind;
    const bool is_unknown =
        logical_type_of(element).kind != LogicalType::none && annotated_format(element).empty();
    if (is_unknown || kind == ColumnType::null || kind == ColumnType::interval ||
        element.type == Physical::int96) {
      return Order::none;
    }
    if (kind == ColumnType::floating) return Order::floating;
    if (element.type == Physical::int32 || element.type == Physical::int64) {
      return kind == ColumnType::unsigned_integer ? Order::unsigned_integer : Order::signed_integer;
    }
    if (kind == ColumnType::decimal) return leaf.has_bytes() ? Order::none : Order::big_endian;
    // A value of a fixed width cannot be shortened.
    return leaf.has_bytes() || leaf.width <= longest ? Order::bytes : Order::none;
  }

  double number_of(std::string_view value) const {
    return ColumnData(leaf_->type, value.data(), 0).floating(0);
  }

  bool is_less(std::string_view a, std::string_view b) const {
    switch (order_) {
      case Order::signed_integer:
        return load_signed(a.data(), a.size()) < load_signed(b.data(), b.size());
      case Order::unsigned_integer:
        return load_short(a) < load_short(b);
      case Order::floating:
        return number_of(a) < number_of(b);
      case Order::big_endian:
        return a[0] != b[0] ? static_cast<signed char>(a[0]) < static_cast<signed char>(b[0])
                            : a < b;
      default:
        return a < b;
    }
  }

  template <class Number>
  void add_numbers(const char* values, std::size_t count) {
    auto min = load<Number>(values);
    Number max = min;
    bool has_nan = false;
    for (std::size_t i = 0; i < count; ++i) {
      const auto number = load<Number>(values + i * sizeof(Number));
      min = std::min(min, number);
      max = std::max(max, number);
      if constexpr (std::floating_point<Number>) has_nan |= is_nan(number);
    }
    has_nan_ |= has_nan;
    for (const Number& each : {min, max}) add({reinterpret_cast<const char*>(&each), sizeof each});
  }

  // Most strings are seen to be no bound by their first eight bytes.
  void add_strings(const char* values, std::size_t count) {
    std::uint64_t low = UINT64_MAX;
    std::uint64_t high = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view value = leaf_->value_at(values, i);
      const std::uint64_t prefix = position_prefix(value);
      if (prefix > low && prefix < high) continue;
      add(value);
      low = position_prefix(min_);
      high = position_prefix(max_);
    }
  }

  // Returns where to cut a long text, so that no character of UTF-8 is split.
  static std::size_t front_size(std::string_view text) {
    std::size_t size = longest;
    while (size > 0 && (static_cast<std::uint8_t>(text[size]) & 0xc0U) == 0x80) --size;
    return size;
  }

  // Shortens a text, and raises its last byte of ASCII. Returns false if it has none.
  static bool round_up(std::string& text) {
    text.resize(longest);
    while (!text.empty() && static_cast<std::uint8_t>(text.back()) >= 0x7f) text.pop_back();
    if (text.empty()) return false;
    ++text.back();
    return true;
  }

  const Node* leaf_;
  Order order_;
  bool is_empty_ = true;
  bool has_nan_ = false;
  std::string min_;
  std::string max_;
};

}  // namespace mrjoin::detail::parquet

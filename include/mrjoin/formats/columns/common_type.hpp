// The type that holds the values of two others exactly, and the conversion to it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/column_data.hpp"
#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/table/keys/decimal.hpp"
#include "mrjoin/table/keys/value_kind.hpp"

namespace mrjoin::detail {

inline ValueKind kind_of_format(std::string_view format) {
  const ColumnType type = column_type(format);
  switch (type.kind) {
    case ColumnType::boolean:
      return ValueKind::boolean;
    case ColumnType::signed_integer:
    case ColumnType::unsigned_integer:
    case ColumnType::floating:
    case ColumnType::decimal:
      return ValueKind::number;
    case ColumnType::timestamp:
      return type.is_utc ? ValueKind::instant : ValueKind::local_time;
    case ColumnType::time_of_day:
    case ColumnType::duration:
      return ValueKind::duration;
    case ColumnType::uuid:
      return ValueKind::uuid;
    default:
      return ValueKind::text;
  }
}

// Returns a name for messages, such as "int32".
inline std::string name_of_format(std::string_view format) {
  const ColumnType type = column_type(format);
  if (type.kind == ColumnType::signed_integer) return message("int", 8 * type.width);
  if (type.kind == ColumnType::unsigned_integer) return message("uint", 8 * type.width);
  if (type.kind == ColumnType::floating) return message("float", 8 * type.width);
  if (type.kind == ColumnType::decimal) return message("decimal(", format.substr(2), ")");
  if (format.starts_with(nested_format)) return "nested values";
  if (type.kind == ColumnType::interval) return "intervals";
  if (type.kind >= ColumnType::fixed_bytes && written_format(format) != "u") return "binary";
  return std::string(plural_of(kind_of_format(format)));
}

// Returns how many digits an integer or a decimal may have before its point.
inline std::int64_t whole_digits(std::string_view format) {
  const ColumnType type = column_type(format);
  if (type.kind != ColumnType::decimal) {
    return std::array{3, 5, 10, format == "L" ? 20 : 19}.at(
        static_cast<std::size_t>(std::countr_zero(type.width)));
  }
  std::int64_t precision = 0;
  parse_exactly(format.substr(2, format.find(',') - 2), precision);
  return precision - type.unit;
}

inline std::string common_number_format(std::string_view a, std::string_view b) {
  const ColumnType x = column_type(a);
  const ColumnType y = column_type(b);
  const auto either_is = [&](ColumnType::Kind kind) { return x.kind == kind || y.kind == kind; };
  if (x.kind == y.kind && x.kind != ColumnType::decimal) {
    return std::string(x.width > y.width ? a : b);
  }
  if (either_is(ColumnType::floating)) {
    const ColumnType& other = x.kind == ColumnType::floating ? y : x;
    return other.kind != ColumnType::decimal && other.width <= 4 ? "g" : "";
  }
  if (!either_is(ColumnType::decimal)) {
    const auto signed_width = [](const ColumnType& type) {
      return type.width * (type.kind == ColumnType::signed_integer ? 1 : 2);
    };
    const std::size_t width = std::max(signed_width(x), signed_width(y));
    if (width <= 8) return {"csil"[std::countr_zero(width)]};
  }
  constexpr std::int64_t most_digits = 38;
  const std::int64_t scale = std::max({x.unit, y.unit, std::int64_t{0}});
  const std::int64_t digits = std::max(whole_digits(a), whole_digits(b)) + scale;
  return digits <= most_digits ? "d:" + std::to_string(digits) + "," + std::to_string(scale) : "";
}

// Returns the written format of a type that holds the values of both, or an empty string if there
// is none. A float stands for the shortest decimal that reads back as it, as it does in a key.
inline std::string common_format(std::string_view a, std::string_view b) {
  if (b == "n" || are_written_alike(a, b)) return written_format(a);
  if (a == "n") return written_format(b);
  const ValueKind kind = kind_of_format(a);
  if (kind != kind_of_format(b)) return {};
  if (kind == ValueKind::number) return common_number_format(a, b);
  const ColumnType x = column_type(a);
  const ColumnType y = column_type(b);
  return is_time(kind) && x.kind == y.kind
             ? std::string(x.unit < y.unit || a == int96_format ? a : b)
             : "";
}

// Converts batches of a column to a type that `common_format` gave.
class ColumnWidener {
 public:
  explicit ColumnWidener(std::string_view format) : type_(column_type(format)) {}

  // The result is valid until the next call. Returns nothing if a time is too far from 1970 for the
  // finer unit.
  std::optional<ColumnData> convert(const ColumnData& from, std::size_t rows) {
    values_.clear();
    indices_.resize(rows);
    has_value_.resize(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::size_t at = from.locate(row);
      indices_[row] = static_cast<std::uint32_t>(values_.size() / type_.width);
      has_value_[row] = at != ColumnData::no_value ? 1 : 0;
      if (at != ColumnData::no_value && !append(from, at)) return std::nullopt;
    }
    validity_.clear();
    pack_bits(std::span<const std::uint8_t>(has_value_), validity_);
    return ColumnData(type_, values_.data(), 0, validity_.data(), indices_.data());
  }

 private:
  bool append(const ColumnData& from, std::size_t at) {
    ValueText scratch;  // NOLINT(*-member-init): only what is written is read
    Int128 count = 0;
    if (type_.kind == ColumnType::floating) {
      double number = 0;
      parse_exactly(from.text(at, scratch), number);
      type_.width == 8 ? values_.append_raw(number)
                       : values_.append_raw(static_cast<float>(number));
      return true;
    }
    if (type_.width == 12) {
      const DaysAndNanoseconds time = from.time(at);
      values_.append_raw(time.nanoseconds);
      values_.append_raw(static_cast<std::int32_t>(time.days + julian_day_of_1970));
      return from.infinity(at) == 0 && std::in_range<std::int32_t>(time.days + julian_day_of_1970);
    }
    if (type_.kind == ColumnType::decimal) {
      number_.parse(from.text(at, scratch));
      count = static_cast<Int128>(number_.scaled(type_.unit)) * (number_.is_negative() ? -1 : 1);
    } else if (from.type().kind == ColumnType::unsigned_integer) {
      count = from.unsigned_number(at);
    } else if (from.type().kind == ColumnType::signed_integer) {
      count = from.signed_number(at);
    } else {
      count = from.infinity(at) != 0
                  ? Int128{INT64_MAX} * from.infinity(at)
                  : Int128{from.signed_number(at)} * (from.type().unit / type_.unit);
      if (count < INT64_MIN || count > INT64_MAX) return false;
    }
    values_.append_long({reinterpret_cast<const char*>(&count), type_.width});
    return true;
  }

  ColumnType type_;
  ByteBuffer values_;
  ByteBuffer validity_;
  std::vector<std::uint8_t> has_value_;
  std::vector<std::uint32_t> indices_;  // the index of each row's value
  Decimal number_;
};

}  // namespace mrjoin::detail

// What a leaf's annotations mean, as Arrow's format strings, and how each format is stored.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/formats/columns/common_type.hpp"
#include "mrjoin/formats/parquet/spec/metadata.hpp"

namespace mrjoin::detail::parquet {

struct LogicalType {
  // These are the ids in the union. INTERVAL exists only as a converted type.
  enum Kind : std::uint8_t {
    none,
    string,
    map,
    list,
    enumeration,
    decimal,
    date,
    time,
    timestamp,
    interval,
    integer,
    null,
    json,
    bson,
    uuid,
    half,
    unknown,
  };

  bool operator==(const LogicalType&) const = default;

  Kind kind = none;
  std::int64_t size =
      0;              // an integer's bits, a decimal's precision, or a unit: 1 is ms and 3 is ns
  bool flag = false;  // an integer is signed, or a time is in UTC
  std::int64_t scale = 0;
};

// The meaning of each converted type, by its number.
inline constexpr std::array<LogicalType, 22> converted_types{{
    {LogicalType::string},
    {LogicalType::map},
    {LogicalType::map},
    {LogicalType::list},
    {LogicalType::enumeration},
    {LogicalType::decimal},
    {LogicalType::date},
    {LogicalType::time, 1, true},
    {LogicalType::time, 2, true},
    {LogicalType::timestamp, 1, true},
    {LogicalType::timestamp, 2, true},
    {LogicalType::integer, 8},
    {LogicalType::integer, 16},
    {LogicalType::integer, 32},
    {LogicalType::integer, 64},
    {LogicalType::integer, 8, true},
    {LogicalType::integer, 16, true},
    {LogicalType::integer, 32, true},
    {LogicalType::integer, 64, true},
    {LogicalType::json},
    {LogicalType::bson},
    {LogicalType::interval},
}};

inline LogicalType parse_logical_type(std::string_view bytes) {
  LogicalType type;
  const auto read_parameter = [&](const ThriftValue& field) {
    const bool is_first = field.id() == 1;
    if (!is_first && field.id() != 2) return;
    if (type.kind == LogicalType::decimal) {
      (is_first ? type.scale : type.size) = field.integer();
    } else if (type.kind == LogicalType::integer) {
      is_first ? void(type.size = field.integer()) : void(type.flag = field.flag());
    } else if (type.kind == LogicalType::time || type.kind == LogicalType::timestamp) {
      if (is_first) return void(type.flag = field.flag());
      field.for_each_field([&](const ThriftValue& unit) { type.size = unit.id(); });
    }
  };
  ThriftValue(bytes).for_each_field([&](const ThriftValue& field) {
    const bool is_known = field.id() > 0 && field.id() < LogicalType::unknown;
    type.kind = is_known ? static_cast<LogicalType::Kind>(field.id()) : LogicalType::unknown;
    if (is_known) field.for_each_field(read_parameter);
  });
  return type;
}

inline LogicalType logical_type_of(const SchemaElement& element) {
  const LogicalType own =
      element.logical.empty() ? LogicalType() : parse_logical_type(element.logical);
  const auto converted = static_cast<std::size_t>(element.converted);
  if (converted >= converted_types.size() ||
      (own.kind != LogicalType::none && own.kind != LogicalType::unknown)) {
    return own;
  }
  if (converted_types.at(converted).kind != LogicalType::decimal) {
    return converted_types.at(converted);
  }
  return {LogicalType::decimal, element.precision, false, element.scale};
}

// Returns the format that a leaf's annotation gives it, or an empty string if it has none that is
// known for its physical type.
inline std::string annotated_format(const SchemaElement& leaf) {
  using enum LogicalType::Kind;
  const auto [kind, size, flag, scale] = logical_type_of(leaf);
  const auto only_for = [&](Physical type, const std::string& format, std::int64_t length = 0) {
    return leaf.type == type && leaf.length == length ? format : std::string();
  };
  const auto number = static_cast<std::size_t>(size);
  const std::string unit = size >= 1 && size <= 3 ? std::string(1, "smun"[size]) : "";
  switch (kind) {
    case string:
    case enumeration:
    case json:
      return only_for(Physical::bytes, "u");
    case bson:
      return only_for(Physical::bytes, "z");
    case date:
      return only_for(Physical::int32, "tdD");
    case uuid:
      return only_for(Physical::fixed_bytes, std::string(uuid_format), 16);
    case half:
      return only_for(Physical::fixed_bytes, "e", 2);
    case interval:
      return only_for(Physical::fixed_bytes, std::string(interval_format), 12);
    case null:
      return "n";
    case time:
      return unit.empty() ? ""
                          : only_for(size == 1 ? Physical::int32 : Physical::int64, "tt" + unit);
    case timestamp:
      return unit.empty() ? ""
                          : only_for(Physical::int64, message("ts", unit, flag ? ":UTC" : ":"));
    case integer:
      if (!std::has_single_bit(number) || number < 8 || number > 64) return "";
      return only_for(number == 64 ? Physical::int64 : Physical::int32,
                      {(flag ? "csil" : "CSIL")[std::countr_zero(number / 8)]});
    case decimal:
      // Without its scale, a decimal would be misread.
      if (size < 1 || size > 76 || scale < 0 || scale > size ||
          (leaf.type != Physical::int32 && leaf.type != Physical::int64 &&
           leaf.type < Physical::bytes)) {
        return std::string(unreadable_format);
      }
      return message("d:", number, ",", static_cast<std::size_t>(scale), size > 38 ? ",256" : "");
    default:
      return "";
  }
}

inline std::string format_of_leaf(const SchemaElement& leaf) {
  if (std::string format = annotated_format(leaf); !format.empty()) return format;
  if (leaf.type == Physical::fixed_bytes) {
    return message("w:", static_cast<std::size_t>(leaf.length));
  }
  constexpr std::array<std::string_view, 7> formats{"b", "i", "l", int96_format, "f", "g", "z"};
  return std::string(formats.at(static_cast<std::size_t>(leaf.type)));
}

inline void annotate(SchemaElement& element, const LogicalType& type) {
  const bool is_decimal = type.kind == LogicalType::decimal;
  for (std::size_t number = converted_types.size(); number-- > 0;) {
    if (converted_types.at(number) == (is_decimal ? LogicalType{type.kind} : type)) {
      element.converted = static_cast<int>(number);
    }
  }
  if (is_decimal) element.scale = type.scale, element.precision = type.size;
  if (type.kind == LogicalType::interval) return;
  const auto write_parameters = [&](ThriftWriter& out) {
    if (is_decimal) {
      out.i32(1, type.scale);
      out.i32(2, type.size);
    } else if (type.kind == LogicalType::integer) {
      out.raw(1, Wire::i8) += static_cast<char>(type.size);
      out.flag(2, type.flag);
    } else if (type.kind == LogicalType::time || type.kind == LogicalType::timestamp) {
      out.flag(1, type.flag);
      out.structure(2,
                    [&](ThriftWriter& unit) { unit.empty_structure(static_cast<int>(type.size)); });
    }
  };
  ThriftWriter::write(element.logical,
                      [&](ThriftWriter& out) { out.structure(type.kind, write_parameters); });
}

// Returns the leaf that stores a format. Parquet has no seconds, so those become milliseconds.
inline SchemaElement leaf_for(std::string_view format) {
  const ColumnType type = column_type(format);
  SchemaElement leaf{.type = type.width == 8 ? Physical::int64 : Physical::int32,
                     .format = std::string(format)};
  const auto as = [&](Physical physical, LogicalType logical = {}, std::size_t length = 0) {
    leaf.type = physical;
    leaf.length = static_cast<std::int64_t>(length);
    if (logical.kind != LogicalType::none) annotate(leaf, logical);
    return leaf;
  };
  const std::int64_t unit = type.unit >= 1'000'000 ? 1 : type.unit == 1000 ? 2 : 3;
  switch (type.kind) {
    case ColumnType::null:
      return as(Physical::int32, {LogicalType::null});
    case ColumnType::boolean:
      return as(Physical::boolean);
    case ColumnType::signed_integer:
      if (type.width >= 4) return leaf;
      [[fallthrough]];
    case ColumnType::unsigned_integer:
      return as(leaf.type, {LogicalType::integer, static_cast<std::int64_t>(8 * type.width),
                            type.kind == ColumnType::signed_integer});
    case ColumnType::floating:
      if (type.width == 2) return as(Physical::fixed_bytes, {LogicalType::half}, 2);
      return as(type.width == 4 ? Physical::float32 : Physical::float64);
    case ColumnType::decimal: {
      const std::int64_t digits = whole_digits(format) + type.unit;
      const LogicalType logical{LogicalType::decimal, digits, false, type.unit};
      if (digits <= 18) return as(digits <= 9 ? Physical::int32 : Physical::int64, logical);
      // A digit takes 3.322 bits, and the sign one more.
      return as(Physical::fixed_bytes, logical,
                static_cast<std::size_t>(digits * 3322 + 8999) / 8000);
    }
    case ColumnType::timestamp:
      if (format == int96_format) return as(Physical::int96);
      if (type.width == 4) return as(Physical::int32, {LogicalType::date});
      if (format[2] == 's') leaf.format[2] = 'm';
      return as(Physical::int64, {LogicalType::timestamp, unit, type.is_utc});
    case ColumnType::time_of_day:
      return as(leaf.type, {LogicalType::time, unit});
    case ColumnType::duration:
      return leaf;
    case ColumnType::uuid:
      return as(Physical::fixed_bytes, {LogicalType::uuid}, 16);
    case ColumnType::interval:
      return as(Physical::fixed_bytes, {LogicalType::interval}, 12);
    case ColumnType::fixed_bytes:
      return as(Physical::fixed_bytes, {}, type.width);
    default:
      return as(Physical::bytes, {format == "u" ? LogicalType::string : LogicalType::none});
  }
}

}  // namespace mrjoin::detail::parquet

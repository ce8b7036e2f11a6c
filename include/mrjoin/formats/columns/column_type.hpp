// What Arrow's format strings mean.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/formats/columns/arrow_abi.hpp"
#include "mrjoin/io/values/parse.hpp"

namespace mrjoin::detail {

struct ByteRange {
  std::string_view view() const { return {data, size}; }

  std::uint32_t size;
  const char* data;
};

struct ColumnType {
  enum Kind : std::uint8_t {
    unreadable,
    null,
    boolean,
    signed_integer,
    unsigned_integer,
    floating,
    decimal,
    timestamp,  // a date too
    time_of_day,
    duration,
    uuid,
    interval,  // months, days and milliseconds
    fixed_bytes,
    // These four are text or binary.
    bytes,  // with offsets of `width`
    bytes_view,
    bytes_pointer,  // each is a `ByteRange`
    constant,       // the same in every row
  };

  bool has_fixed_width() const { return kind >= boolean && kind <= fixed_bytes; }

  Kind kind = unreadable;
  std::size_t width = 0;  // the bytes of a value
  std::int64_t unit = 0;  // a time's unit in nanoseconds, or a decimal's digits after the point
  bool is_utc = false;
};

// Appends a bit for each flag, the lowest first, as Arrow has booleans and validity.
template <class Flag>
void pack_bits(std::span<const Flag> flags, ByteBuffer& to) {
  for (std::size_t first = 0; first < flags.size(); first += 8) {
    unsigned byte = 0;
    for (std::size_t i = first; i < std::min(first + 8, flags.size()); ++i) {
      byte |= (flags[i] != 0 ? 1U : 0U) << i % 8;
    }
    to.append_raw(static_cast<std::uint8_t>(byte));
  }
}

// These formats are not Arrow's own.
inline constexpr std::string_view uuid_format = "uuid";  // "w:16", with the extension for UUIDs
inline constexpr std::string_view interval_format = "interval";
inline constexpr std::string_view int96_format = "ts96:UTC";  // nanoseconds, and then a Julian day
inline constexpr std::string_view nested_format = "+p";  // a Parquet column's schema follows it
inline constexpr std::string_view unreadable_format = "?";

inline constexpr std::int64_t julian_day_of_1970 = 2'440'588;

inline ColumnType time_type(std::string_view format) {
  using enum ColumnType::Kind;
  if (format == "tdD") return {timestamp, 4, nanoseconds_per_day};
  if (format == int96_format) return {timestamp, 12, 1, true};
  if (format == "tdm") return {timestamp, 8, 1'000'000};
  const std::size_t unit =
      format.size() < 3 ? format.npos : std::string_view("smun").find(format[2]);
  if (unit == format.npos) return {};
  const std::int64_t nanoseconds = std::array{1'000'000'000, 1'000'000, 1000, 1}.at(unit);
  if (format[1] == 't') return {time_of_day, unit < 2 ? 4U : 8U, nanoseconds};
  if (format[1] == 's') return {timestamp, 8, nanoseconds, format.size() > 4};
  return {format[1] == 'D' ? duration : unreadable, 8, nanoseconds};
}

inline ColumnType column_type(std::string_view format) {
  using enum ColumnType::Kind;
  if (format == uuid_format) return {uuid, 16};
  if (format == interval_format) return {interval, 12};
  if (format.starts_with(nested_format)) return {bytes, 4};
  if (format == "vu" || format == "vz") return {bytes_view, 16};
  if (format.starts_with('t')) return time_type(format);
  if (std::size_t width = 0; format.starts_with("w:") && parse_exactly(format.substr(2), width)) {
    return {fixed_bytes, width};
  }
  if (format.starts_with("d:")) {  // precision, scale, and perhaps bits
    const std::string_view rest = format.substr(format.find(',') + 1);
    const std::size_t comma = rest.find(',');
    std::int8_t scale = 0;
    std::size_t bits = 128;
    const bool is_valid = parse_exactly(rest.substr(0, comma), scale) &&
                          (comma == rest.npos || parse_exactly(rest.substr(comma + 1), bits));
    return {
        is_valid && std::has_single_bit(bits) && bits >= 32 && bits <= 256 ? decimal : unreadable,
        bits / 8, scale};
  }
  if (format.size() != 1) return {};
  const auto width_in = [&](std::string_view letters) {
    return std::size_t{1} << letters.find(format[0]);
  };
  const auto is_one_of = [&](std::string_view letters) {
    return letters.find(format[0]) != letters.npos;
  };
  if (is_one_of("csil")) return {signed_integer, width_in("csil")};
  if (is_one_of("CSIL")) return {unsigned_integer, width_in("CSIL")};
  if (is_one_of("efg")) return {floating, 2 * width_in("efg")};
  if (is_one_of("uzUZ")) return {bytes, is_one_of("uz") ? 4U : 8U};
  return {format == "b" ? boolean : format == "n" ? null : unreadable, format == "b" ? 1U : 0U};
}

// Returns a field's format, or that of its dictionary's values if it has a dictionary.
inline std::string_view format_of(const ArrowSchema& field) {
  const ArrowSchema& values = field.dictionary != nullptr ? *field.dictionary : field;
  if (values.format != std::string_view("w:16") || values.metadata == nullptr) return values.format;
  // Metadata is a count, and then each key and value with its size before it.
  const char* at = values.metadata + 4;
  for (auto texts = 2 * load<std::int32_t>(values.metadata); texts > 0; --texts) {
    const std::string_view text(at + 4, load<std::uint32_t>(at));
    if (text == "arrow.uuid") return uuid_format;
    at += 4 + text.size();
  }
  return values.format;
}

// Returns the format that is written: "u" for all layouts of text, and "z" for all of binary.
inline std::string written_format(std::string_view format) {
  return std::string(format == "U" || format == "vu"   ? "u"
                     : format == "Z" || format == "vz" ? "z"
                                                       : format);
}

// Returns true if both are written the same. Timestamps are stored in UTC, whatever their zone.
inline bool are_written_alike(std::string_view a, std::string_view b) {
  const bool have_zones = a.starts_with("ts") && a.size() > 4 && b.size() > 4;
  return have_zones ? a.substr(0, 4) == b.substr(0, 4) : written_format(a) == written_format(b);
}

}  // namespace mrjoin::detail

// One column of a batch in Arrow's layout, and its values as numbers or as text.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/formats/columns/column_type.hpp"
#include "mrjoin/io/text_output/text_writer.hpp"

namespace mrjoin::detail {

// Room to print any value that is not bytes already. A decimal may have 77 digits and 128 zeros.
using ValueText = std::array<char, 224>;

[[gnu::always_inline]] inline std::int64_t load_signed(const char* from, std::size_t width) {
  if (width >= 8) return load<std::int64_t>(from);
  return width == 4   ? load<std::int32_t>(from)
         : width == 2 ? load<std::int16_t>(from)
                      : load<std::int8_t>(from);
}

[[gnu::always_inline]] inline std::uint64_t load_unsigned(const char* from, std::size_t width) {
  return static_cast<std::uint64_t>(load_signed(from, width)) &
         (~std::uint64_t{0} >> (64 - 8 * width));
}

inline float half_to_float(std::uint16_t bits) {
  const unsigned exponent = bits >> 10U & 31U;
  const unsigned fraction = bits & 1023U;
  const float size =
      exponent == 0
          ? static_cast<float>(fraction) / (1U << 24U)
          : std::bit_cast<float>((exponent == 31 ? 255U : exponent + 112) << 23U | fraction << 13U);
  return bits >= 0x8000 ? -size : size;
}

// Returns the fewest digits that are nearer to this half-precision float than to either neighbour.
inline std::string_view half_text(std::uint16_t bits, ValueText& text) {
  const double exact = half_to_float(bits);
  const std::uint16_t size = bits & 0x7fffU;
  if (size == 0 || size >= 0x7bff) {
    return number_text(size == 0x7bff ? exact / 65504 * 65500 : exact, text);
  }
  const auto halfway_to = [&](int step) {
    return std::abs(exact + half_to_float(static_cast<std::uint16_t>(bits + step))) / 2;
  };
  double rounded = 0;
  for (int decimals = 0; std::abs(rounded) <= halfway_to(-1) || std::abs(rounded) >= halfway_to(1);
       ++decimals) {
    const char* const end =
        std::to_chars(text.data(), &text.back(), exact, std::chars_format::scientific, decimals)
            .ptr;
    parse_exactly(std::string_view(text.data(), end), rounded);
  }
  return number_text(rounded, text);
}

// Returns the text of a little-endian two's complement decimal, with all the digits of its scale.
inline std::string_view decimal_text(std::string_view number, std::int64_t scale, ValueText& text) {
  std::array<std::uint32_t, 8> limbs{};
  const bool is_negative = static_cast<signed char>(number.back()) < 0;
  std::size_t used = number.size() / 4;
  for (std::uint64_t i = 0, carry = is_negative ? 1 : 0; i < used; ++i, carry >>= 32U) {
    carry += load<std::uint32_t>(&number[4 * i]) ^ (is_negative ? UINT32_MAX : 0);
    limbs.at(i) = static_cast<std::uint32_t>(carry);
  }
  char* const end = text.data() + text.size();
  char* first = end;
  for (std::int64_t zeros = -scale; zeros > 0; --zeros) *--first = '0';
  for (std::int64_t digits = 0; used > 0 || digits <= scale; ++digits) {
    if (digits == scale && scale > 0) *--first = '.';
    std::uint64_t rest = 0;
    for (std::size_t i = used; i-- > 0; rest %= 10) {
      rest = rest << 32U | limbs.at(i);
      limbs.at(i) = static_cast<std::uint32_t>(rest / 10);
    }
    *--first = static_cast<char>('0' + rest);
    while (used > 0 && limbs.at(used - 1) == 0) --used;
  }
  if (is_negative) *--first = '-';
  return {first, end};
}

class ColumnData;

// Reads the values of a nested column, each of which is some bytes.
class NestedType : public Interface {
 public:
  virtual void append_json(std::string_view value, ByteBuffer& to) const = 0;
  // Calls `visit` with each element, as a column of one row. Returns false if `visit` does, or if
  // the value is no list of flat elements.
  virtual bool for_each_element(std::string_view value,
                                FunctionRef<bool(const ColumnData&)> visit) const = 0;
};

class ColumnData {
 public:
  static constexpr std::size_t no_value = SIZE_MAX;

  ColumnData() = default;  // all null

  // Every row has this text, which must outlive the column.
  explicit ColumnData(std::string_view constant)
      : type_{ColumnType::constant}, constant_(constant) {}

  // The array must outlive the column. `offset` is that of the array's parent.
  ColumnData(const ArrowSchema& field, const ArrowArray& array, std::int64_t offset)
      : type_(column_type(format_of(field))) {
    if (field.dictionary != nullptr && field.dictionary->dictionary != nullptr) type_ = {};
    if (type_.kind <= ColumnType::null) return;
    const bool has_dictionary = field.dictionary != nullptr;
    if (has_dictionary) {
      indices_ = layer_of(array, offset);
      index_width_ = column_type(field.format).width;
    }
    const ArrowArray& values = has_dictionary ? *array.dictionary : array;
    values_ = layer_of(values, has_dictionary ? 0 : offset);
    more_buffers_ = values.buffers + 2;
    is_date_ = format_of(field) == "tdm";
    find_array();
  }

  // The column starts at the row `first`. If `indices` has the index of each row's value, then
  // `validity` may say which rows have none.
  ColumnData(ColumnType type, const char* values, std::size_t first, const char* validity = nullptr,
             const std::uint32_t* indices = nullptr)
      : type_(type), values_{nullptr, values, indices == nullptr ? first : 0} {
    if (indices != nullptr) {
      indices_ = {validity, reinterpret_cast<const char*>(indices), first};
      index_width_ = sizeof *indices;
    }
    find_array();
  }

  // The values have the layout of `bytes_pointer`. The type must outlive the column.
  ColumnData(const NestedType& nested, const char* values, std::size_t first, const char* validity)
      : type_{ColumnType::bytes_pointer, sizeof(ByteRange)},
        values_{validity, values, first},
        nested_(&nested) {}

  static ColumnData unreadable() {
    ColumnData column;
    column.type_ = {};
    return column;
  }

  const ColumnType& type() const { return type_; }
  const NestedType* nested() const { return nested_; }

  // Most columns are a plain array, with no null and no dictionary, which is quickest to read.
  bool is_array_of(ColumnType::Kind kind, std::size_t width) const {
    return array_width_ == width && type_.kind == kind;
  }
  bool is_array_of_words() const { return array_width_ == 8; }
  const char* array() const { return array_; }
  template <class Value>
  [[gnu::always_inline]] Value element(std::size_t row) const {
    MRJOIN_ASSERT(sizeof(Value) == array_width_);
    return load<Value>(array_ + sizeof(Value) * row);
  }

  // Returns the index of the row's value, for the functions below, or `no_value` for a null.
  [[gnu::always_inline]] std::size_t locate(std::size_t row) const {
    if (index_width_ != 0) {
      row += indices_.offset;
      if (!indices_.has(row)) return no_value;
      row = load_unsigned(indices_.data + row * index_width_, index_width_);
    }
    row += values_.offset;
    return type_.kind > ColumnType::null && values_.has(row) ? row : no_value;
  }

  // Returns a value's bytes. The type must not be boolean.
  [[gnu::always_inline]] std::string_view bytes(std::size_t at) const {
    MRJOIN_ASSERT(type_.kind != ColumnType::boolean);
    const char* const value = values_.data + at * type_.width;
    if (type_.kind < ColumnType::bytes) return {value, type_.width};
    if (type_.kind == ColumnType::bytes_pointer) return load<ByteRange>(value).view();
    if (type_.kind == ColumnType::bytes) {
      const std::int64_t start = load_signed(value, type_.width);
      return {buffer(0) + start,
              static_cast<std::size_t>(load_signed(value + type_.width, type_.width) - start)};
    }
    if (type_.kind == ColumnType::constant) return constant_;
    const std::size_t size = load<std::uint32_t>(value);
    return {size <= 12 ? value + 4
                       : buffer(load<std::uint32_t>(value + 8)) + load<std::uint32_t>(value + 12),
            size};
  }

  bool boolean(std::size_t at) const { return bit(values_.data, at); }
  [[gnu::always_inline]] std::int64_t signed_number(std::size_t at) const {
    return load_signed(values_.data + at * type_.width, type_.width);
  }
  std::uint64_t unsigned_number(std::size_t at) const {
    return load_unsigned(values_.data + at * type_.width, type_.width);
  }

  double floating(std::size_t at) const {
    const char* const value = values_.data + at * type_.width;
    return type_.width == 8   ? load<double>(value)
           : type_.width == 4 ? load<float>(value)
                              : half_to_float(load<std::uint16_t>(value));
  }

  DaysAndNanoseconds time(std::size_t at) const {
    if (type_.width < 12) return split_days(signed_number(at), type_.unit);
    return days_and_nanoseconds(load<std::int32_t>(bytes(at).data() + 8) - julian_day_of_1970,
                                signed_number(at));
  }

  // Returns 1 or -1 for the values that DuckDB writes for infinite dates and timestamps, and
  // otherwise 0. In nanoseconds they are ordinary times, in 2262 and 1677.
  int infinity(std::size_t at) const {
    if (type_.kind != ColumnType::timestamp || type_.unit == 1) return 0;
    const std::int64_t most = type_.width == 4 ? INT32_MAX : INT64_MAX;
    return signed_number(at) == most ? 1 : signed_number(at) == -most ? -1 : 0;
  }

  [[gnu::always_inline]] std::string_view text(std::size_t at, ValueText& scratch) const {
    return type_.kind >= ColumnType::fixed_bytes ? bytes(at) : print(at, scratch);
  }

 private:
  struct Layer {
    bool has(std::size_t at) const { return validity == nullptr || bit(validity, at); }

    const char* validity = nullptr;
    const char* data = nullptr;
    std::size_t offset = 0;
  };

  static bool bit(const char* bits, std::size_t at) {
    return (load<std::uint8_t>(bits + at / 8) >> at % 8 & 1U) != 0;
  }

  static Layer layer_of(const ArrowArray& array, std::int64_t offset) {
    return {array.null_count == 0 ? nullptr : static_cast<const char*>(array.buffers[0]),
            static_cast<const char*>(array.buffers[1]),
            static_cast<std::size_t>(array.offset + offset)};
  }

  void find_array() {
    if (index_width_ != 0 || values_.validity != nullptr) return;
    if (!type_.has_fixed_width() && type_.kind != ColumnType::bytes_pointer) return;
    if (type_.kind == ColumnType::boolean) return;
    array_width_ = type_.width;
    array_ = values_.data + type_.width * values_.offset;
  }

  const char* buffer(std::size_t index) const {
    return static_cast<const char*>(more_buffers_[index]);
  }

  std::string_view print(std::size_t at, ValueText& text) const {
    switch (type_.kind) {
      case ColumnType::boolean:
        return boolean(at) ? "true" : "false";
      case ColumnType::signed_integer:
        return number_text(signed_number(at), text);
      case ColumnType::unsigned_integer:
        return number_text(unsigned_number(at), text);
      case ColumnType::floating:
        return type_.width == 8   ? number_text(floating(at), text)
               : type_.width == 4 ? number_text(static_cast<float>(floating(at)), text)
                                  : half_text(load<std::uint16_t>(bytes(at).data()), text);
      case ColumnType::decimal:
        return decimal_text(bytes(at), type_.unit, text);
      case ColumnType::uuid:
        return print_uuid(bytes(at), text);
      case ColumnType::interval:
        return print_interval(bytes(at), text);
      default:
        if (const int sign = infinity(at)) return sign < 0 ? "-infinity" : "infinity";
        return print_time(time(at), text);
    }
  }

  static std::string_view print_uuid(std::string_view uuid, ValueText& text) {
    char* end = text.data();
    for (std::size_t i = 0; i < uuid.size(); ++i) {
      if (i >= 4 && i <= 10 && i % 2 == 0) *end++ = '-';
      for (const unsigned shift : {4U, 0U}) {
        *end++ = "0123456789abcdef"[load<std::uint8_t>(&uuid[i]) >> shift & 15U];
      }
    }
    return {text.data(), end};
  }

  static std::string_view print_interval(std::string_view interval, ValueText& text) {
    const auto [months, days, milliseconds] = load<std::array<std::uint32_t, 3>>(interval.data());
    const std::string fraction = message(1000 + std::size_t{milliseconds % 1000}).substr(1);
    const std::string shown =
        message("P", std::size_t{months}, "M", std::size_t{days}, "DT",
                std::size_t{milliseconds / 1000}, fraction == "000" ? "" : "." + fraction, "S");
    return {text.data(), shown.copy(text.data(), text.size())};
  }

  // Prints 0, 3, 6 or 9 digits after the seconds, as few as the time needs.
  std::string_view print_time(DaysAndNanoseconds value, ValueText& text) const {
    const bool is_date = is_date_ || type_.unit == nanoseconds_per_day;
    const TimeKind kind = type_.kind == ColumnType::duration      ? TimeKind::duration
                          : type_.kind == ColumnType::time_of_day ? TimeKind::time_of_day
                          : type_.is_utc                          ? TimeKind::utc
                                                                  : TimeKind::local;
    TimeText whole;
    const std::string_view shown =
        format_time(value, kind, is_date ? nanoseconds_per_day : coarsest_unit(value), whole);
    return {text.data(), copy_bytes(text.data(), shown)};
  }

  std::size_t array_width_ = 0;  // 0 unless it is a plain array
  const char* array_ = nullptr;
  ColumnType type_{ColumnType::null};
  Layer values_;
  const NestedType* nested_ = nullptr;
  const void* const* more_buffers_ = nullptr;
  Layer indices_;
  std::size_t index_width_ = 0;  // 0 if it has no dictionary
  std::string_view constant_;
  bool is_date_ = false;  // true for a date that counts milliseconds
};

}  // namespace mrjoin::detail

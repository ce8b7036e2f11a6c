// Decodes one flat column of a row group, some rows at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/schema.h>
#include <parquet/types.h>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/formats/columns/column_data.hpp"

namespace mrjoin::detail {

// A decoder holds a window: the rows that it has decoded last. Their text stays in its page or
// dictionary, whereas the library's Arrow reader would copy it. So a window cannot reach past the
// end of a page, and those of two columns end at different rows.
class ColumnDecoder {
 public:
  // The memory that a row of the window takes, unless its value has a large fixed width.
  static constexpr std::size_t row_bytes = 24;
  static constexpr std::size_t most_rows = 2048;

  ColumnDecoder(std::shared_ptr<parquet::ColumnReader> reader, ColumnType type, std::size_t rows)
      : reader_(std::move(reader)),
        type_(type),
        levels_(std::clamp<std::size_t>(64 * kib / (type.width + 1), 1, rows)),
        decoded_(levels_.size() * sizeof(parquet::ByteArray)) {
    if (type_.kind >= ColumnType::bytes) type_ = {ColumnType::bytes_pointer, sizeof(ByteRange)};
  }

  // Skips rows, and returns how many it has skipped. Call it before any row is decoded.
  std::int64_t skip(std::size_t rows) {
    MRJOIN_ASSERT(rows_ == 0);
    return with_physical_type(
        [&](auto& reader) { return reader.Skip(static_cast<std::int64_t>(rows)); });
  }

  // Returns how many rows can be taken, which is 0 only at the column's end. Rows that were taken
  // before are valid until this is called.
  std::size_t available() {
    if (taken_ == rows_) decode();
    return rows_ - taken_;
  }

  ColumnData take(std::size_t rows) {
    MRJOIN_ASSERT(rows <= rows_ - taken_);
    const std::size_t first = std::exchange(taken_, taken_ + rows);
    const char* const values = converted_.empty() ? decoded_.data() : converted_.data();
    if (values_ == rows_) return {type_, values, first};
    return {type_, values, first, validity_.data(), indices_.data()};
  }

  // Returns true if it has dropped digits of a time.
  bool has_truncated_times() const { return has_truncated_times_; }

 private:
  // This has the layout that `ColumnType::bytes_pointer` describes.
  using ByteRange = parquet::ByteArray;
  static_assert(offsetof(ByteRange, len) == 0 && offsetof(ByteRange, ptr) == 8);

  template <class Visit>
  std::int64_t with_physical_type(Visit visit) {
    switch (reader_->type()) {
      case parquet::Type::BOOLEAN:
        return visit(static_cast<parquet::BoolReader&>(*reader_));
      case parquet::Type::INT32:
        return visit(static_cast<parquet::Int32Reader&>(*reader_));
      case parquet::Type::INT64:
        return visit(static_cast<parquet::Int64Reader&>(*reader_));
      case parquet::Type::INT96:
        return visit(static_cast<parquet::Int96Reader&>(*reader_));
      case parquet::Type::FLOAT:
        return visit(static_cast<parquet::FloatReader&>(*reader_));
      case parquet::Type::DOUBLE:
        return visit(static_cast<parquet::DoubleReader&>(*reader_));
      case parquet::Type::BYTE_ARRAY:
        return visit(static_cast<parquet::ByteArrayReader&>(*reader_));
      default:
        return visit(static_cast<parquet::FixedLenByteArrayReader&>(*reader_));
    }
  }

  void decode() {
    taken_ = 0;
    converted_.clear();
    rows_ = static_cast<std::size_t>(with_physical_type([&]<class Typed>(Typed& reader) {
      auto* const values = decoded_.as<typename Typed::T>();
      std::int64_t count = 0;  // the values that are not null
      const std::int64_t rows =
          reader.ReadBatch(std::ssize(levels_), levels_.data(), nullptr, values, &count);
      values_ = static_cast<std::size_t>(count);
      convert(std::span<const typename Typed::T>(values, values_));
      return rows;
    }));
    if (values_ < rows_) index_values();
  }

  // These put the values in Arrow's form, unless they have it already.

  void convert(std::span<const bool> values) { pack_bits(values, converted_); }

  template <std::floating_point Number>
  void convert(std::span<const Number> /*values*/) {}

  // Times become microseconds, since nanoseconds in 64 bits do not reach the common 9999-12-31.
  void convert(std::span<const parquet::Int96> times) {
    for (const parquet::Int96& time : times) {
      has_truncated_times_ |= parquet::DecodeInt96Timestamp(time).nanoseconds % 1000 != 0;
      converted_.append_raw(parquet::Int96GetMicroSeconds(time));
    }
  }

  // Small integers are stored wider than they are, and decimals narrower.
  template <std::signed_integral Integer>
  void convert(std::span<const Integer> values) {
    if (type_.width == sizeof(Integer)) return;
    for (const Integer& value : values) {
      char* const to = add_filled(value < 0);
      std::copy_n(reinterpret_cast<const char*>(&value), std::min(sizeof value, type_.width), to);
    }
  }

  void convert(std::span<const ByteRange> values) {
    if (type_.kind != ColumnType::decimal) return;
    for (const ByteRange& value : values) add_decimal(std::string_view(value));
  }

  void convert(std::span<const parquet::FLBA> values) {
    const auto size = static_cast<std::size_t>(reader_->descr()->type_length());
    for (const parquet::FLBA& value : values) {
      const std::string_view bytes(reinterpret_cast<const char*>(value.ptr), size);
      type_.kind == ColumnType::decimal ? add_decimal(bytes) : converted_.append(bytes);
    }
  }

  void add_decimal(std::string_view big_endian) {
    if (big_endian.empty() || big_endian.size() > type_.width) {
      throw parquet::ParquetException("a decimal has more bytes than its type, or none");
    }
    std::reverse_copy(big_endian.begin(), big_endian.end(),
                      add_filled(static_cast<signed char>(big_endian[0]) < 0));
  }

  // Appends a value of all zeros or all ones, and returns it for the caller to write its low bytes.
  char* add_filled(bool is_negative) {
    char* const value = converted_.room(type_.width);
    converted_.set_end(std::fill_n(value, type_.width, is_negative ? '\xff' : '\0'));
    return value;
  }

  // Fills the validity bits and each row's index into the values. A flat column's definition level
  // is 0 for a null, and else 1.
  void index_values() {
    const std::span<const std::int16_t> levels(levels_.data(), rows_);
    validity_.clear();
    pack_bits(levels, validity_);
    indices_.resize(rows_);
    std::size_t index = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
      indices_[row] = static_cast<std::uint16_t>(index);
      index += levels[row] != 0 ? 1U : 0U;
    }
    if (index != values_) throw parquet::ParquetException("a page lacks some of its values");
  }

  std::shared_ptr<parquet::ColumnReader> reader_;
  ColumnType type_;
  std::vector<std::int16_t> levels_;
  Buffer decoded_;
  ByteBuffer converted_;  // empty if the values are right as they were decoded
  ByteBuffer validity_;
  std::vector<std::uint16_t> indices_;  // the index of each row's value
  std::size_t rows_ = 0;
  std::size_t values_ = 0;
  std::size_t taken_ = 0;
  bool has_truncated_times_ = false;
};

}  // namespace mrjoin::detail

// Turns rows into pieces of output that hold columns, and those into Arrow's arrays.
//
//   piece    | rows | column | column | ...
//   column   | sizes of the three parts | rows that are null | values, or ends of texts | texts |
//
// Pieces are private to one run.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/formats/columns/column_type.hpp"

namespace mrjoin::detail {

struct ColumnSchema {
  std::vector<std::string> names;
  std::vector<std::string> formats;
  std::vector<std::string> origins{};  // as in `TableShape`; it may be empty
};

// The three parts of one column of a piece.
struct ColumnParts {
  static ColumnParts take(std::string_view& piece) {
    const auto take_front = [&](std::size_t size) {
      return std::exchange(piece, piece.substr(size)).substr(0, size);
    };
    using Sizes = std::array<std::size_t, 3>;
    const auto sizes = load<Sizes>(take_front(sizeof(Sizes)).data());
    return {take_front(sizes[0]), take_front(sizes[1]), take_front(sizes[2])};
  }

  [[gnu::always_inline]] std::string_view text(std::size_t row) const {
    const std::size_t begin = row == 0 ? 0 : load<std::uint32_t>(values.data() + 4 * row - 4);
    return {data.data() + begin, load<std::uint32_t>(values.data() + 4 * row) - begin};
  }

  std::string_view nulls;
  std::string_view values;
  std::string_view data;
};

// Other readers would refuse a string or a name that is not UTF-8.

inline void require_utf8(const ColumnSchema& schema, std::size_t column, const ColumnParts& parts) {
  if (schema.formats[column] != "u" || is_ascii(parts.data)) return;
  for (std::size_t row = 0; row < parts.values.size() / 4; ++row) {
    if (is_utf8(parts.text(row))) continue;
    throw Error(
        message("column ", in_quotes(schema.names[column]),
                " holds text that is not UTF-8, as strings in Parquet and Arrow must be (see ",
                Option::encoding, ")"));
  }
}

inline void require_utf8_names(const ColumnSchema& schema) {
  for (const std::string& name : schema.names) {
    if (is_utf8(name)) continue;
    throw Error(message("the column name ", in_quotes(name),
                        " is not UTF-8, as names in Parquet and Arrow must be (see ",
                        Option::encoding, ")"));
  }
}

// Collects the values of one column.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(std::string_view format) : type_(column_type(format)) { clear(); }

  const ColumnType& type() const { return type_; }

  // Adds a value, which must have the type's width if that is fixed. A boolean is a byte.
  [[gnu::always_inline]] void add(std::string_view value) {
    MRJOIN_ASSERT(is_text() || value.size() == type_.width);
    if (type_.kind != ColumnType::bytes) return values_.append(value);
    add_text(value);
  }

  [[gnu::always_inline]] void add_text(std::string_view text) {
    data_.append(text);
    values_.append_raw(static_cast<std::uint32_t>(data_.size()));
  }

  template <class T>
  [[gnu::always_inline]] void add_number(T value) {
    values_.append_raw(value);
  }

  void add_null(std::size_t row) {
    nulls_.append_raw(row);
    if (type_.kind == ColumnType::bytes) return add({});
    values_.set_end(std::fill_n(values_.room(type_.width), type_.width, 0));
  }

  ColumnParts parts() const {
    return {nulls_.view(), values_.view().substr(is_text() ? sizeof(std::uint32_t) : 0),
            data_.view()};
  }

  // Appends the column to a piece.
  void append_to(ByteBuffer& piece) const {
    const auto [nulls, values, data] = parts();
    piece.append_raw(std::array{nulls.size(), values.size(), data.size()});
    for (const std::string_view part : {nulls, values, data}) piece.append(part);
  }

  // Puts a column of a piece after the `rows` that it has.
  void add_parts(const ColumnParts& more, std::size_t rows) {
    if (data_.size() + more.data.size() > INT32_MAX) {
      throw Error("a value is larger than 2 GiB, which a column cannot hold");
    }
    append_shifted(nulls_, more.nulls, rows);
    is_text() ? append_shifted(values_, more.values, static_cast<std::uint32_t>(data_.size()))
              : values_.append(more.values);
    data_.append(more.data);
  }

  // Makes `array` point into this builder. It is valid until the builder changes.
  void lend(std::size_t rows, ArrowArray& array) {
    validity_.clear();
    validity_.set_end(std::fill_n(validity_.room(rows / 8 + 1), rows / 8 + 1, '\xff'));
    for (std::size_t at = 0; at < nulls_.size(); at += sizeof rows) {
      const auto row = load<std::size_t>(nulls_.data() + at);
      validity_.data()[row / 8] = static_cast<char>(validity_.data()[row / 8] ^ 1 << row % 8);
    }
    const bool is_boolean = type_.kind == ColumnType::boolean;
    if (is_boolean) pack_bits(std::span(values_.view()), data_);
    data_.room(1);  // so that it is not null
    buffers_ = {validity_.data(), (is_boolean ? data_ : values_).data(), data_.data()};
    array.length = static_cast<std::int64_t>(rows);
    array.null_count = static_cast<std::int64_t>(nulls_.size() / sizeof rows);
    array.n_buffers = type_.kind == ColumnType::null ? 0 : is_text() ? 3 : 2;
    array.buffers = buffers_.data();
  }

  void clear() {
    values_.clear();
    data_.clear();
    nulls_.clear();
    if (is_text()) values_.append_raw(std::uint32_t{0});
  }

 private:
  bool is_text() const { return type_.kind == ColumnType::bytes; }

  template <class Number>
  static void append_shifted(ByteBuffer& to, std::string_view numbers, Number shift) {
    char* const first = to.room(numbers.size());
    for (std::size_t at = 0; at < numbers.size(); at += sizeof shift) {
      store(first + at, load<Number>(numbers.data() + at) + shift);
    }
    to.set_end(first + numbers.size());
  }

  ColumnType type_;
  ByteBuffer values_;
  ByteBuffer data_;
  ByteBuffer nulls_;  // the numbers of the rows that are null
  ByteBuffer validity_;
  std::array<const void*, 3> buffers_{};
};

// The base of a worker's column writer. The subclass adds `append`, which gives each column a value
// and calls `end_row`.
class ColumnPieces {
 public:
  explicit ColumnPieces(const ColumnSchema& schema)
      : columns_(schema.formats.begin(), schema.formats.end()) {}

  std::size_t size() const { return size_; }
  std::size_t rows() const { return rows_; }
  std::span<ColumnBuilder> columns() { return columns_; }

  // Appends the rows to a piece, and starts again.
  void move_to(ByteBuffer& piece) {
    piece.append_raw(rows_);
    for (const ColumnBuilder& column : columns_) column.append_to(piece);
    clear();
  }

  ByteBuffer& seal() {
    if (rows_ > 0) move_to(piece_);
    return piece_;
  }

  void clear() {
    for (ColumnBuilder& column : columns_) column.clear();
    rows_ = size_ = 0;
  }

 protected:
  // `bytes` is roughly what the row has added.
  void end_row(std::size_t bytes) {
    ++rows_;
    size_ += bytes + 1;
  }

 private:
  std::vector<ColumnBuilder> columns_;
  std::size_t rows_ = 0;
  std::size_t size_ = 0;
  ByteBuffer piece_;
};

}  // namespace mrjoin::detail

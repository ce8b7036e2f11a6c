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
#include <memory>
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
};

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

  // Appends the column to a piece, and starts a new one.
  void move_to(ByteBuffer& piece) {
    const std::string_view values = values_.view().substr(is_text() ? sizeof(std::uint32_t) : 0);
    piece.append_raw(std::array{nulls_.size(), values.size(), data_.size()});
    for (const std::string_view part : {nulls_.view(), values, data_.view()}) piece.append(part);
    clear();
  }

  // Takes a column from the front of a piece, and puts it after the `rows` that it has.
  void add_from(std::string_view& piece, std::size_t rows) {
    const auto take = [&](std::size_t size) {
      return std::exchange(piece, piece.substr(size)).substr(0, size);
    };
    using Sizes = std::array<std::size_t, 3>;
    const auto [nulls, values, data] = load<Sizes>(take(sizeof(Sizes)).data());
    if (data_.size() + data > INT32_MAX) {
      throw Error("a value is larger than 2 GiB, which a column cannot hold");
    }
    append_shifted(nulls_, take(nulls), rows);
    is_text() ? append_shifted(values_, take(values), static_cast<std::uint32_t>(data_.size()))
              : values_.append(take(values));
    data_.append(take(data));
  }

  // Returns true if each of its strings is UTF-8 by itself.
  bool has_only_utf8() const {
    if (is_ascii(data_.view())) return true;
    for (std::size_t at = 4; at < values_.size(); at += 4) {
      const auto begin = load<std::uint32_t>(values_.data() + at - 4);
      if (!is_utf8(data_.view().substr(begin, load<std::uint32_t>(values_.data() + at) - begin))) {
        return false;
      }
    }
    return true;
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

  ByteBuffer& seal() {
    if (rows_ == 0) return piece_;
    piece_.append_raw(rows_);
    for (ColumnBuilder& column : columns_) column.move_to(piece_);
    rows_ = size_ = 0;
    return piece_;
  }

 protected:
  ColumnBuilder* columns() { return columns_.data(); }
  std::size_t row() const { return rows_; }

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

// The memory that an exported struct and its children point into. Each of them keeps it alive,
// since a consumer may move a child out and release the rest.
template <class Struct, class More>
struct Exported {
  static void hold(Struct& target, const std::shared_ptr<Exported>& all) {
    target.private_data = new std::shared_ptr(all);
    target.release = [](Struct* released) {
      for (Struct* child :
           std::span(released->children, static_cast<std::size_t>(released->n_children))) {
        if (child->release != nullptr) child->release(child);
      }
      released->release = nullptr;
      delete static_cast<std::shared_ptr<Exported>*>(released->private_data);
    };
  }

  static void hand_over(const std::shared_ptr<Exported>& all, Struct& parent) {
    all->pointers.reserve(all->children.size());
    for (Struct& child : all->children) {
      all->pointers.push_back(&child);
      hold(child, all);
    }
    parent.n_children = static_cast<std::int64_t>(all->children.size());
    parent.children = all->pointers.data();
    hold(parent, all);
  }

  More more;
  std::vector<Struct> children;
  std::vector<Struct*> pointers;
};

inline void export_schema(const ColumnSchema& schema, ArrowSchema& to) {
  static constexpr char uuid_metadata[] =  // NOLINT(*-c-arrays)
      "\1\0\0\0\x14\0\0\0"
      "ARROW:extension:name"
      "\x0a\0\0\0"
      "arrow.uuid";
  for (const std::string& name : schema.names) {
    if (is_utf8(name)) continue;
    throw Error(message("the column name ", in_quotes(name),
                        " is not UTF-8, as names in Parquet and Arrow must be (see ",
                        Option::encoding, ")"));
  }
  const auto all = std::make_shared<Exported<ArrowSchema, ColumnSchema>>();
  all->more = schema;
  all->children.resize(schema.names.size());
  for (std::size_t i = 0; ArrowSchema & field : all->children) {
    const bool is_uuid = schema.formats[i] == uuid_format;
    field.format = is_uuid ? "w:16" : all->more.formats[i].c_str();
    field.metadata = is_uuid ? uuid_metadata : nullptr;
    field.name = all->more.names[i++].c_str();
    field.flags = ARROW_FLAG_NULLABLE;
  }
  to = {};
  to.format = "+s";
  to.name = "";
  all->hand_over(all, to);
}

// Several pieces, laid end to end in each column.
class JoinedPieces {
 public:
  explicit JoinedPieces(const ColumnSchema& schema)
      : columns_(schema.formats.begin(), schema.formats.end()) {}

  std::size_t rows() const { return rows_; }

  // Takes one piece from the front of `pieces`.
  void add_from(std::string_view& pieces) {
    const auto rows = load<std::size_t>(pieces.data());
    pieces.remove_prefix(sizeof rows);
    for (ColumnBuilder& column : columns_) column.add_from(pieces, rows_);
    rows_ += rows;
  }

  // Other readers would refuse a string that is not UTF-8.
  void require_utf8(const ColumnSchema& schema) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (schema.formats[i] != "u" || columns_[i].has_only_utf8()) continue;
      throw Error(
          message("column ", in_quotes(schema.names[i]),
                  " holds text that is not UTF-8, as strings in Parquet and Arrow must be (see ",
                  Option::encoding, ")"));
    }
  }

  // Removes all rows, but keeps the memory. No exported array may still be in use.
  void clear() {
    for (ColumnBuilder& column : columns_) column.clear();
    rows_ = 0;
  }

  // Exports the pieces as an array, which keeps them alive and copies nothing.
  static void export_to(const std::shared_ptr<JoinedPieces>& pieces, ArrowArray& to) {
    const auto all = std::make_shared<Exported<ArrowArray, std::shared_ptr<JoinedPieces>>>();
    all->more = pieces;
    all->children.resize(pieces->columns_.size());
    for (std::size_t i = 0; i < all->children.size(); ++i) {
      pieces->columns_[i].lend(pieces->rows_, all->children[i]);
    }
    to = {};
    to.length = static_cast<std::int64_t>(pieces->rows_);
    to.n_buffers = 1;
    to.buffers = &pieces->no_validity_;
    all->hand_over(all, to);
  }

 private:
  std::vector<ColumnBuilder> columns_;
  std::size_t rows_ = 0;
  const void* no_validity_ = nullptr;
};

}  // namespace mrjoin::detail

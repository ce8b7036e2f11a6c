// Turns rows into pieces of output that hold columns, and those into Arrow's arrays.
//
//   piece    | size | rows | column | column | ...
//   column   | nulls | size of data | validity bits | values, or offsets | data |
//
// Numbers have 64 bits, and each part is padded to 16 bytes. Pieces are private to one run.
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

#include "mrjoin/core/buffer.hpp"
#include "mrjoin/core/error.hpp"
#include "mrjoin/formats/columns/column_type.hpp"

namespace mrjoin::detail {

struct ColumnSchema {
  std::vector<std::string> names;
  std::vector<std::string> formats;
};

inline std::size_t padded(std::size_t size) { return (size + 15) / 16 * 16; }

class ColumnBuilder {
 public:
  explicit ColumnBuilder(std::string_view format) : type_(column_type(format)) { start(); }

  const ColumnType& type() const { return type_; }

  // Of the type's width, if it has a fixed one. A boolean is a byte.
  [[gnu::always_inline]] void add(std::string_view value) {
    if (type_.kind != ColumnType::bytes) return values_.append(value);
    data_.append(value);
    values_.append_raw(static_cast<std::uint32_t>(data_.size()));
  }

  template <class T>
  [[gnu::always_inline]] void add_number(T value) {
    values_.append_raw(value);
  }

  void add_null(std::size_t row) {
    nulls_.push_back(row);
    if (type_.kind == ColumnType::bytes) return add({});
    values_.set_end(std::fill_n(values_.room(type_.width), type_.width, 0));
  }

  // Appends the column to a piece, and starts a new one.
  void move_to(ByteBuffer& piece, std::size_t rows) {
    if (data_.size() > INT32_MAX) {
      throw Error("a value is larger than 2 GiB, which a column cannot hold");
    }
    piece.append_raw(std::array{nulls_.size(), data_.size()});
    char* const validity = add_part(piece, {}, (rows + 7) / 8, '\xff');
    for (const std::size_t row : nulls_) flip(validity, row);
    if (type_.kind == ColumnType::boolean) {
      char* const bits = add_part(piece, {}, (rows + 7) / 8);
      for (std::size_t row = 0; row < rows; ++row) {
        if (values_.data()[row] != 0) flip(bits, row);
      }
    } else {
      add_part(piece, values_.view());
    }
    add_part(piece, data_.view());
    start();
  }

 private:
  static void flip(char* bits, std::size_t at) {
    bits[at / 8] = static_cast<char>(bits[at / 8] ^ 1 << at % 8);
  }

  // The bytes, and then `fill` up to `least` and on to the padding.
  static char* add_part(ByteBuffer& piece, std::string_view bytes, std::size_t least = 0,
                        char fill = 0) {
    const std::size_t size = padded(std::max(bytes.size(), least));
    char* const part = piece.room(size);
    std::fill(copy_bytes(part, bytes), part + size, fill);
    piece.set_end(part + size);
    return part;
  }

  void start() {
    values_.clear();
    data_.clear();
    nulls_.clear();
    if (type_.kind == ColumnType::bytes) values_.append_raw(std::uint32_t{0});
  }

  ColumnType type_;
  ByteBuffer values_;
  ByteBuffer data_;
  std::vector<std::size_t> nulls_;  // their rows
};

// All of a worker's writer but its `append`, which gives each column a value and calls `end_row`.
class ColumnPieces {
 public:
  explicit ColumnPieces(const ColumnSchema& schema)
      : columns_(schema.formats.begin(), schema.formats.end()) {}

  std::size_t size() const { return size_; }

  ByteBuffer& seal() {
    if (rows_ == 0) return piece_;
    piece_.append_raw(std::array{std::size_t{0}, rows_});
    for (ColumnBuilder& column : columns_) column.move_to(piece_, rows_);
    store(piece_.data(), piece_.size());
    rows_ = size_ = 0;
    return piece_;
  }

 protected:
  ColumnBuilder* columns() { return columns_.data(); }
  std::size_t row() const { return rows_; }

  // `bytes` is about what the row has added.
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

// What an exported struct and its children point into. Each holds it, since a consumer may move
// a child out and release the rest.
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

// Takes one piece from the front of `pieces`, and copies it into an array.
inline void export_piece(std::string_view& pieces, const ColumnSchema& schema, ArrowArray& to) {
  struct Memory {
    Buffer piece;
    std::vector<std::array<const void*, 3>> buffers;
  };
  const auto [size, rows] = load<std::array<std::size_t, 2>>(pieces.data());
  const auto all = std::make_shared<Exported<ArrowArray, Memory>>();
  all->more = {Buffer(size), std::vector<std::array<const void*, 3>>(schema.formats.size() + 1)};
  copy_bytes(all->more.piece.data(), pieces.substr(0, size));
  pieces.remove_prefix(size);
  const char* at = all->more.piece.data() + 16;
  const auto take = [&](std::size_t bytes) { return std::exchange(at, at + padded(bytes)); };
  all->children.resize(schema.formats.size());
  for (std::size_t i = 0; i < schema.formats.size(); ++i) {
    const ColumnType type = column_type(schema.formats[i]);
    const bool has_data = type.kind == ColumnType::bytes;
    const auto [nulls, data] = load<std::array<std::size_t, 2>>(take(16));
    const std::size_t bits = (rows + 7) / 8;
    all->more.buffers[i] = {
        take(bits),
        take(type.kind == ColumnType::boolean ? bits : (rows + (has_data ? 1 : 0)) * type.width),
        take(data)};
    ArrowArray& column = all->children[i];
    column.length = static_cast<std::int64_t>(rows);
    column.null_count = static_cast<std::int64_t>(nulls);
    column.n_buffers = type.kind == ColumnType::null ? 0 : has_data ? 3 : 2;
    column.buffers = all->more.buffers[i].data();
  }
  to = {};
  to.length = static_cast<std::int64_t>(rows);
  to.n_buffers = 1;
  to.buffers = all->more.buffers.back().data();
  all->hand_over(all, to);
}

}  // namespace mrjoin::detail

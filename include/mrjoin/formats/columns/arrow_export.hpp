// Gives pieces of columns to a consumer of Arrow's C interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/formats/columns/column_builder.hpp"

namespace mrjoin::detail {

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
  require_utf8_names(schema);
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

  // Takes one piece from the front of `pieces`.
  void add_from(std::string_view& pieces) {
    const auto rows = load<std::size_t>(pieces.data());
    pieces.remove_prefix(sizeof rows);
    for (ColumnBuilder& column : columns_) column.add_parts(ColumnParts::take(pieces), rows_);
    rows_ += rows;
  }

  void require_utf8(const ColumnSchema& schema) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      detail::require_utf8(schema, i, columns_[i].parts());
    }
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

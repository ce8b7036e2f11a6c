// Encodes columns in Arrow's layout as one row group after another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/formats/columns/column_builder.hpp"
#include "mrjoin/formats/parquet/spec/nested_cell.hpp"
#include "mrjoin/formats/parquet/write/chunk_encoder.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail::parquet {

inline constexpr std::size_t most_group_rows = 1'048'576;

// Returns the bytes at which a row group is full, for a writer that has `memory`. Its pages exist
// twice while they are moved into a piece. With many columns, smaller groups would be all metadata.
inline std::size_t group_limit(std::size_t memory, const ColumnSchema& schema) {
  return std::max(std::min(memory / 3, 128 * mib), 256 * kib + kib * schema.names.size());
}

class GroupEncoder {
 public:
  // The schema must outlive this object.
  GroupEncoder(const ColumnSchema& schema, PageCodec codec, std::size_t limit)
      : schema_(schema), store_{codec, 0} {
    for (std::size_t column = 0; column < schema.names.size(); ++column) {
      std::vector<SchemaElement> elements = elements_of(column);
      elements[0].name = schema.names[column];
      std::span<SchemaElement> rest(elements);
      first_leaves_.push_back(leaves_.size());
      for (const Node* const leaf : trees_.emplace_back(rest).leaves()) {
        leaves_.emplace_back(*leaf, store_);
      }
    }
    store_.page_bytes = std::clamp(limit / 16 / (leaves_.size() + 1), kib, 128 * kib);
  }

  const std::deque<ColumnTree>& trees() const { return trees_; }
  ChunkEncoder& first_leaf_of(std::size_t column) { return leaves_[first_leaves_[column]]; }
  CodecId codec() const { return store_.codec.id; }

  std::size_t memory() const {
    std::size_t bytes = store_.pages.size();
    for (const ChunkEncoder& leaf : leaves_) bytes += leaf.memory();
    return bytes;
  }

  void add(std::size_t column, const ColumnParts& parts, std::size_t rows) {
    require_utf8(schema_, column, parts);
    trees_[column].root().is_leaf() ? add_flat(column, parts, rows)
                                    : add_nested(column, parts, rows);
  }

  // Returns rows of a flat column in their physical type, which are valid until the next call. It
  // takes their nulls from the front of the parts.
  LeafValues window_of(std::size_t column, ColumnParts& parts, std::size_t first,
                       std::size_t count) {
    const Node& leaf = first_leaf_of(column).leaf();
    const bool has_seconds = schema_.formats[column].starts_with("tss");
    LeafValues some{.levels = count, .count = count};
    definitions_.assign(count, 1);
    for (; !parts.nulls.empty() && load<std::size_t>(parts.nulls.data()) < first + count;
         --some.count) {
      definitions_[load<std::size_t>(take(parts.nulls, sizeof first).data()) - first] = 0;
      some.definitions = definitions_.data();
    }
    const bool is_as_stored =
        !leaf.has_bytes() && !needs_conversion(leaf) && !has_seconds && some.count == count;
    some.values = is_as_stored ? parts.values.data() + first * leaf.width
                               : physical_values(leaf, parts, first, has_seconds);
    return some;
  }

  // Appends the row group to a piece. Before each column it calls `has_written(column)`, which may
  // add values to that column, or append its chunk and return true.
  void finish(std::uint64_t rows, ByteBuffer& piece, FunctionRef<bool(std::size_t)> has_written) {
    piece.append_raw(PiecePart::row_group);
    piece.append_raw(rows);
    const std::size_t stored = store_.pages.size();
    for (std::size_t column = 0; column < trees_.size(); ++column) {
      if (has_written(column)) continue;
      for (std::size_t leaf = 0; leaf < trees_[column].leaves().size(); ++leaf) {
        leaves_[first_leaves_[column] + leaf].finish(piece);
        store_.pages.truncate(stored);
      }
    }
    store_.pages.clear();
  }

 private:
  std::vector<SchemaElement> elements_of(std::size_t column) const {
    const std::string_view format = schema_.formats[column];
    if (format.starts_with(nested_format)) {
      return ColumnTree::load_elements(format.substr(nested_format.size()));
    }
    if (column < schema_.origins.size() && !schema_.origins[column].empty()) {
      return ColumnTree::load_elements(schema_.origins[column]);
    }
    return {leaf_for(format)};
  }

  void add_flat(std::size_t column, ColumnParts parts, std::size_t rows) {
    for (std::size_t first = 0; first < rows; first += LeafValues::most_levels) {
      first_leaf_of(column).add(
          window_of(column, parts, first, std::min(rows - first, LeafValues::most_levels)));
    }
  }

  // Returns the values of the rows from `first` on for which `definitions_` has a 1.
  const char* physical_values(const Node& leaf, const ColumnParts& parts, std::size_t first,
                              bool has_seconds) {
    values_.clear();
    char* to = values_.room(definitions_.size() * leaf.width);
    const bool converts = needs_conversion(leaf);
    const bool has_bytes = leaf.has_bytes();
    const std::size_t width = leaf.width;
    for (std::size_t row = first; const std::uint8_t is_defined : definitions_) {
      if (is_defined != 0) {
        const std::string_view value =
            has_bytes ? parts.text(row)
                      : std::string_view(&parts.values[row * leaf.type.width], leaf.type.width);
        if (has_bytes) {
          store(to, static_cast<std::uint32_t>(value.size()));
          store(to + offsetof(ByteRange, data), value.data());
        } else if (has_seconds) {
          store(to, milliseconds_of(load<std::int64_t>(value.data())));
        } else {
          converts ? to_physical(leaf, value, to) : void(copy_bytes(to, value));
        }
        to += width;
      }
      ++row;
    }
    return values_.data();
  }

  static std::int64_t milliseconds_of(std::int64_t seconds) {
    std::int64_t milliseconds = 0;
    if (multiply_overflows(seconds, 1000, milliseconds)) {
      throw Error("a time is too far from 1970 for a column");
    }
    return milliseconds;
  }

  void add_nested(std::size_t column, const ColumnParts& parts, std::size_t rows) {
    std::vector<std::string_view> cells(rows);
    for (std::size_t row = 0; row < rows; ++row) cells[row] = parts.text(row);
    for (const Node* const leaf : trees_[column].leaves()) {
      ChunkEncoder& encoder = leaves_[first_leaves_[column] + leaf->first_leaf];
      for (auto cell = cells.begin(); cell != cells.end();) {
        definitions_.clear();
        repetitions_.clear();
        values_.clear();
        while (cell != cells.end() && definitions_.size() < LeafValues::most_levels) {
          take_section(*cell++, *leaf);
        }
        encoder.add({definitions_.size(), definitions_.data(), repetitions_.data(),
                     values_.size() / leaf->width, values_.data()});
      }
    }
  }

  void take_section(std::string_view& cell, const Node& leaf) {
    constexpr std::string_view null_root("\0\0", 2);
    for (std::string_view section = cell.empty() ? null_root : take_sized(cell);
         !section.empty();) {
      const CellEntry entry(section, leaf);
      repetitions_.push_back(entry.repetition);
      definitions_.push_back(entry.definition);
      if (entry.definition < leaf.definition) continue;
      leaf.has_bytes() ? values_.append_raw(ByteRange{
                             static_cast<std::uint32_t>(entry.value.size()), entry.value.data()})
                       : values_.append(entry.value);
    }
  }

  const ColumnSchema& schema_;
  PageStore store_;
  std::deque<ColumnTree> trees_;
  std::deque<ChunkEncoder> leaves_;
  std::vector<std::size_t> first_leaves_;  // for each column
  std::vector<std::uint8_t> definitions_;
  std::vector<std::uint8_t> repetitions_;
  ByteBuffer values_;
};

}  // namespace mrjoin::detail::parquet

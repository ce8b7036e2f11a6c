// Turns the chunks of one column into `ColumnData`, some rows at a time.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/file_schema.hpp"
#include "mrjoin/formats/parquet/read/leaf_reader.hpp"
#include "mrjoin/formats/parquet/spec/nested_cell.hpp"

namespace mrjoin::detail::parquet {

// A row group whose chunks are known.
struct OpenGroup {
  OpenGroup(FileBytes own_file, const FileSchema& schema, const RowGroup& group)
      : file(own_file), rows(group.rows), chunks(group.chunks(file, schema.leaves)) {}

  FileBytes file;
  std::uint64_t rows;
  std::vector<Chunk> chunks;
};

// A decoder holds a window of rows. Those of two columns end at different rows.
class ColumnDecoder : public Interface {
 public:
  // Skips rows. Call it only while no row is available.
  virtual void skip(std::uint64_t rows) = 0;

  // Returns how many rows can be taken, which is 0 only at the column's end. Rows that were taken
  // before are valid until this is called.
  std::size_t available() {
    if (taken_ == rows_) {
      rows_ = decode();
      taken_ = 0;
    }
    return rows_ - taken_;
  }

  ColumnData take(std::size_t rows) {
    MRJOIN_ASSERT(rows <= rows_ - taken_);
    return window_from(std::exchange(taken_, taken_ + rows));
  }

 private:
  // Decodes the next window, and returns its rows.
  virtual std::size_t decode() = 0;
  virtual ColumnData window_from(std::size_t row) const = 0;

  std::size_t rows_ = 0;
  std::size_t taken_ = 0;
};

class FlatDecoder final : public ColumnDecoder {
 public:
  FlatDecoder(const OpenGroup& group, const FileColumn& column, PageMemory& memory,
              std::size_t window)
      : reader_(group.file, group.chunks[column.first_leaf], *column.tree, *column.node, memory,
                window),
        leaf_(*column.node) {
    require(group.chunks[column.first_leaf].levels == group.rows,
            "a column has other rows than its footer says");
  }

  void skip(std::uint64_t rows) override { reader_.skip(rows); }

 private:
  std::size_t decode() override {
    window_ = reader_.next();
    const bool is_coded = window_.indices != nullptr;
    const bool is_decimal128 = leaf_.type.kind == ColumnType::decimal && leaf_.type.width == 16;
    if (is_decimal128 && leaf_.element.type == Physical::int64) {
      gather<std::int64_t, Int128>();
    } else if (is_decimal128 && leaf_.element.type == Physical::int32) {
      gather<std::int32_t, Int128>();
    } else if (needs_conversion(leaf_) || leaf_.type.kind == ColumnType::boolean) {
      convert();
    } else if (is_coded && leaf_.has_bytes()) {
      gather<ByteRange>();
    } else if (is_coded && leaf_.width == 8) {
      gather<std::uint64_t>();
    } else if (is_coded && leaf_.width == 4) {
      gather<std::uint32_t>();
    }
    if (window_.definitions != nullptr) index_rows();
    return window_.levels;
  }

  ColumnData window_from(std::size_t row) const override {
    return {leaf_.type, window_.values, row,
            window_.definitions != nullptr ? validity_.data() : nullptr, window_.indices};
  }

  void use_converted() {
    window_.values = converted_.data();
    window_.indices = nullptr;
  }

  void convert() {
    converted_.clear();
    const std::size_t width = leaf_.type.width;
    char* const to = converted_.room(window_.count * width + 1);
    for (std::size_t i = 0; i < window_.count; ++i) {
      const std::string_view value = leaf_.value_at(window_.values, window_.index_of(i));
      if (leaf_.type.kind != ColumnType::boolean) {
        to_arrow(leaf_, value, to + i * width);
      } else {
        to[i / 8] = static_cast<char>((i % 8 == 0 ? 0 : to[i / 8]) | value[0] << i % 8);
      }
    }
    use_converted();
  }

  // Mappers are quickest on an array, and in this loop the cache misses overlap.
  template <class Stored, class Value = Stored>
  void gather() {
    char* const to = converted_.room(sizeof(Value) * window_.count);
    const LeafValues from = window_;
    for (std::size_t i = 0; i < from.count; ++i) {
      const auto value = load<Stored>(from.values + sizeof(Stored) * from.index_of(i));
      if constexpr (std::same_as<Value, ByteRange>) prefetch(value.data);
      store<Value>(to + sizeof(Value) * i, value);
    }
    use_converted();
  }

  // Gives each row a validity bit, and the index of its value.
  void index_rows() {
    const LeafValues from = window_;
    validity_.assign(from.levels / 8 + 1, '\0');
    row_indices_.resize(from.levels);
    for (std::size_t row = 0, value = 0; row < from.levels && value < from.count; ++row) {
      const unsigned has_value = from.definitions[row] == leaf_.definition ? 1 : 0;
      validity_[row / 8] =
          static_cast<char>(static_cast<std::uint8_t>(validity_[row / 8]) | has_value << row % 8);
      row_indices_[row] = static_cast<std::uint32_t>(from.index_of(value));
      value += has_value;
    }
    window_.indices = row_indices_.data();
  }

  LeafReader reader_;
  const Node& leaf_;
  LeafValues window_;
  ByteBuffer converted_;
  std::vector<char> validity_;
  std::vector<std::uint32_t> row_indices_;
};

// Its values are the cells that nested_cell.hpp draws.
class NestedDecoder final : public ColumnDecoder {
 public:
  NestedDecoder(const OpenGroup& group, const FileColumn& column, PageMemory& memory,
                std::size_t window)
      : type_(*column.tree), memory_(memory), window_(window) {
    for (const Node* const leaf : column.tree->leaves()) {
      leaves_.emplace_back(group.file, group.chunks[column.first_leaf + leaf->first_leaf],
                           *column.tree, *leaf, memory, window);
    }
  }

  void skip(std::uint64_t rows) override {
    for (; rows > 0; --rows) {
      cells_.clear();
      require(has_row(), "a column has other rows than its footer says");
      append_cell();
    }
  }

 private:
  // The next entry of one leaf.
  struct LeafCursor : LeafReader {
    using LeafReader::LeafReader;

    bool has_entry() {
      if (level < window.levels) return true;
      window = next();
      level = value = 0;
      return window.levels > 0;
    }
    std::uint8_t repetition() const {
      return window.repetitions != nullptr ? window.repetitions[level] : 0;
    }
    std::uint8_t definition() const {
      return window.definitions != nullptr ? window.definitions[level] : leaf().definition;
    }

    void move_entry(ByteBuffer& to) {
      to.append_raw(std::array{repetition(), definition()});
      if (definition() == leaf().definition) {
        const std::string_view bytes = leaf().value_at(window.values, window.index_of(value++));
        if (leaf().has_bytes()) to.append_raw(static_cast<std::uint32_t>(bytes.size()));
        to.append(bytes);
      }
      ++level;
    }

    LeafValues window;
    std::size_t level = 0;
    std::size_t value = 0;
  };

  bool has_row() {
    const bool has_one = leaves_[0].has_entry();
    for (LeafCursor& cursor : leaves_) {
      require(cursor.has_entry() == has_one && (!has_one || cursor.repetition() == 0),
              "the levels of a nested column disagree");
    }
    return has_one;
  }

  void append_cell() {
    const std::size_t cell = cells_.size();
    for (LeafCursor& cursor : leaves_) {
      cells_.append_raw(std::uint32_t{0});
      const std::size_t start = cells_.size();
      do {
        cursor.move_entry(cells_);
        memory_.check_value(cells_.size() - cell);
      } while (cursor.has_entry() && cursor.repetition() > 0);
      store(cells_.data() + start - 4, static_cast<std::uint32_t>(cells_.size() - start));
    }
  }

  std::size_t decode() override {
    cells_.clear();
    ranges_.clear();
    validity_.assign(window_ / 8 + 1, '\0');
    while (ranges_.size() < window_ && cells_.size() < 32 * window_ && has_row()) {
      const std::size_t row = ranges_.size();
      if (leaves_[0].definition() > 0) {
        validity_[row / 8] = static_cast<char>(validity_[row / 8] | 1 << row % 8);
      }
      const std::size_t start = cells_.size();
      append_cell();
      ranges_.push_back({static_cast<std::uint32_t>(cells_.size() - start), nullptr});
    }
    const char* cell = cells_.data();
    for (ByteRange& range : ranges_) range.data = std::exchange(cell, cell + range.size);
    return ranges_.size();
  }

  ColumnData window_from(std::size_t row) const override {
    return {type_, reinterpret_cast<const char*>(ranges_.data()), row, validity_.data()};
  }

  NestedCells type_;
  PageMemory& memory_;
  std::size_t window_;
  std::deque<LeafCursor> leaves_;
  ByteBuffer cells_;
  std::vector<ByteRange> ranges_;
  std::vector<char> validity_;
};

// Calls `visit(data, rows)` for each batch of the rows from `begin` to `end`, while it returns
// true.
inline void decode_rows(const OpenGroup& group, std::span<const FileColumn* const> columns,
                        std::uint64_t begin, std::uint64_t end, PageMemory& memory,
                        FunctionRef<bool(std::span<const ColumnData>, std::size_t)> visit) {
  std::size_t leaves = 1;
  for (const FileColumn* const column : columns) {
    leaves += column->node->end_leaf - column->node->first_leaf;
  }
  // All windows together stay in the cache.
  const std::size_t window = std::clamp<std::size_t>(10'000 / leaves, 16, LeafValues::most_levels);
  std::vector<std::unique_ptr<ColumnDecoder>> decoders;
  for (const FileColumn* const column : columns) {
    decoders.push_back(column->is_nested()
                           ? unique_as<ColumnDecoder, NestedDecoder>(group, *column, memory, window)
                           : unique_as<ColumnDecoder, FlatDecoder>(group, *column, memory, window));
    decoders.back()->skip(begin);
  }
  std::vector<ColumnData> data(columns.size());
  for (std::uint64_t at = begin; at < end || at == group.rows;) {
    std::size_t rows = std::min<std::size_t>(end - at, window);
    for (const auto& decoder : decoders) {
      const std::size_t available = decoder->available();
      require((available == 0) == (at == group.rows),
              "a column has other rows than its footer says");
      rows = std::min(rows, available);
    }
    for (std::size_t i = 0; rows > 0 && i < data.size(); ++i) data[i] = decoders[i]->take(rows);
    if (rows == 0 || !visit(data, rows)) return;
    at += rows;
  }
}

}  // namespace mrjoin::detail::parquet

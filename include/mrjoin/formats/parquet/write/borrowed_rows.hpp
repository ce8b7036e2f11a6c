// The rows of a `LentGroup` that a row group of the output has.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/leaf_reader.hpp"
#include "mrjoin/formats/parquet/read/lent_group.hpp"
#include "mrjoin/formats/parquet/write/chunk_copy.hpp"
#include "mrjoin/formats/parquet/write/group_encoder.hpp"
#include "mrjoin/formats/parquet/write/row_picker.hpp"

namespace mrjoin::detail::parquet {

class BorrowedRows {
 public:
  BorrowedRows() = default;
  // `columns` has an entry for each of the output's, which is null unless that one is lent.
  BorrowedRows(const LentGroup& lender, std::vector<const FileColumn*> columns,
               Environment& environment)
      : lender_(lender.shared_from_this()),
        columns_(std::move(columns)),
        environment_(&environment),
        row_bytes_(lender.bytes / lender.group.rows + 5) {
    rows_.reserve(lender.group.rows);
  }

  const LentGroup* lender() const { return lender_.get(); }
  bool has(std::size_t column) const { return lender_ && columns_[column] != nullptr; }

  // Returns true if the rows should rather be decoded than make a row group of their own.
  bool are_few() const { return !lender_ || (rows_.size() < 4096 && !is_whole()); }

  bool can_add(std::uint32_t row) const { return rows_.empty() || rows_.back() <= row; }

  // Returns about how many bytes the row will take.
  [[gnu::always_inline]] std::size_t add(std::uint32_t row) {
    const bool repeats = !rows_.empty() && rows_.back() == row;
    rows_.push_back(row);
    return row_bytes_ + (repeats ? bytes_of_repeat(row) : 0);
  }

  void clear() {
    rows_.clear();
    has_repeats_ = false;
  }

  // Adds a column's rows to its encoder. If they are its whole chunk, it may instead append that to
  // the piece, and then returns true.
  bool write(std::size_t column, GroupEncoder& encoder, ByteBuffer& piece) const {
    const FileColumn& own = *columns_[column];
    const Chunk& chunk = group().chunks[own.first_leaf];
    return reading([&](PageMemory& memory) {
      LeafReader reader = reader_of(own, memory);
      if (is_whole() && chunk.codec == encoder.codec() && own.tree->added_definition() == 0) {
        // The bounds of floats may leave out a NaN, which some readers would then never find.
        const Statistics& all = chunk.statistics;
        const bool has_bounds = lender_->schema->has_usual_order[own.first_leaf] &&
                                (own.node->type.kind != ColumnType::floating || all.nans == 0);
        if (copy_chunk(group().file, chunk, has_bounds ? all : Statistics{all.nulls, all.nans},
                       piece)) {
          return true;
        }
      }
      pick_rows(reader, chunk, encoder.first_leaf_of(column));
      return false;
    });
  }

  // Decodes the rows into the builders of their columns. Returns false, and stops, if they would
  // take more than `most` bytes.
  bool decode_into(std::span<ColumnBuilder> builders, std::size_t most) const {
    std::size_t bytes = 0;
    for (std::size_t column = 0; column < builders.size() && bytes <= most; ++column) {
      if (has(column) && !rows_.empty()) {
        decode_column(*columns_[column], builders[column], bytes, most);
      }
    }

    return bytes <= most;
  }

 private:
  const OpenGroup& group() const { return lender_->group; }
  bool is_whole() const { return !has_repeats_ && rows_.size() == group().rows; }

  template <class Read>
  bool reading(Read read) const {
    const std::string name = group().file.name();
    PageMemory memory(name, 2 * lender_->allowance + environment_->resources().read_memory,
                      MemoryReservation(environment_->budget()),
                      environment_->resources().record_limit);
    return naming_file(name, [&] { return read(memory); });
  }

  LeafReader reader_of(const FileColumn& column, PageMemory& memory) const {
    const Chunk& chunk = group().chunks[column.first_leaf];
    require(chunk.levels == group().rows, "a column has other rows than its footer says");
    return {group().file, chunk, *column.tree, *column.node, memory, LeafValues::most_levels};
  }

  void pick_rows(LeafReader& from, const Chunk& chunk, ChunkEncoder& to) const {
    std::optional<RowPicker> picker;
    std::span<const std::uint32_t> rows = rows_;
    for (std::uint32_t next = 0; !rows.empty();) {
      const std::uint32_t first = rows[0];
      from.skip(first - next);
      const LeafValues window = from.next();
      require(window.levels > 0, "a column has other rows than its footer says");
      next = first + static_cast<std::uint32_t>(window.levels);
      if (!picker) picker.emplace(to, keeps_dictionary(from, chunk));
      const std::span own(rows.begin(), std::lower_bound(rows.begin(), rows.end(), next));
      picker->pick(window, from.dictionary_size(), own, first);
      rows = rows.subspan(own.size());
    }
  }

  // Some writers begin each chunk with a dictionary, even if no value repeats. That is dropped,
  // unless its values are long enough for a few repeats to matter.
  bool keeps_dictionary(const LeafReader& reader, const Chunk& chunk) const {
    if (has_repeats_ || reader.dictionary_size() < 4096) return true;
    std::size_t coded = 0;
    for (ChunkPages pages(group().file, chunk);
         const std::optional<PageHeader> header = pages.next();) {
      if (!header->has_data()) continue;
      if (!header->is_coded()) break;
      coded += header->levels;
      if (9 * coded > 10 * reader.dictionary_size()) return true;
    }
    for (std::size_t i = 0; i < reader.dictionary_size(); ++i) {
      if (reader.leaf().value_at(reader.dictionary(), i).size() > 256) return true;
    }
    return false;
  }

  void decode_column(const FileColumn& column, ColumnBuilder& to, std::size_t& bytes,
                     std::size_t most) const {
    std::size_t next = 0;
    std::uint64_t first = rows_.front();
    const auto add_rows = [&](std::span<const ColumnData> data, std::size_t count) {
      for (; next < rows_.size() && rows_[next] < first + count && bytes <= most; ++next) {
        const std::size_t at = data[0].locate(rows_[next] - first);
        if (at == ColumnData::no_value) {
          to.add_null(next);
        } else if (to.type().kind == ColumnType::boolean) {
          to.add_number(data[0].boolean(at));
        } else {
          to.add(data[0].bytes(at));
          bytes += data[0].bytes(at).size();
        }
      }
      first += count;
      return bytes <= most;
    };
    const FileColumn* const only = &column;
    reading([&](PageMemory& memory) {
      decode_rows(group(), {&only, 1}, first, std::uint64_t{rows_.back()} + 1, memory, add_rows);
      return true;
    });
  }

  // A row that repeats may be far larger than the average, so its own size counts.
  [[gnu::noinline]] std::size_t bytes_of_repeat(std::uint32_t row) {
    has_repeats_ = true;
    if (plain_bytes_.empty()) measure_rows();
    return plain_bytes_[row];
  }

  void measure_rows() {
    plain_bytes_.resize(group().rows);
    for (const FileColumn* const column : columns_) {
      if (column == nullptr || !column->node->has_bytes()) continue;
      reading([&](PageMemory& memory) {
        LeafReader reader = reader_of(*column, memory);
        std::size_t row = 0;
        for (LeafValues some; (some = reader.next()).levels > 0; row += some.levels) {
          for (std::size_t level = 0, value = 0; some.indices == nullptr && level < some.levels;
               ++level) {
            if (some.definitions != nullptr && some.definitions[level] == 0) continue;
            plain_bytes_[row + level] += column->node->value_at(some.values, value++).size();
          }
        }
        return true;
      });
    }
  }

  std::shared_ptr<const LentGroup> lender_;
  std::vector<const FileColumn*> columns_;
  Environment* environment_ = nullptr;
  std::size_t row_bytes_ = 0;
  std::vector<std::uint32_t> rows_;

  bool has_repeats_ = false;
  std::vector<std::size_t> plain_bytes_;  // of each row's strings that are in no dictionary
};

}  // namespace mrjoin::detail::parquet

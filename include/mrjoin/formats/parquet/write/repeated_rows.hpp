// The columns that come from a join's hash table. The rows of a small one recur in the output, so
// each is taken apart only once, and an output row is just its number.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/table_columns.hpp"
#include "mrjoin/formats/parquet/write/group_encoder.hpp"
#include "mrjoin/formats/parquet/write/row_picker.hpp"

namespace mrjoin::detail::parquet {

// It is only for flat columns, for a hash table that pins its values, and for rows whose streamed
// side has no cells.
class RepeatedRows {
 public:
  // `distinct` must leave out the streamed side's columns. `streamed` is any value of that side.
  RepeatedRows(CellWriter distinct, bool is_left, std::string_view streamed, std::size_t most_bytes)
      : distinct_(std::move(distinct)),
        is_left_(is_left),
        streamed_(streamed),
        most_bytes_(most_bytes) {}

  // Returns true once the rows have proved too many for this to pay.
  bool is_full() const { return is_full_; }

  [[gnu::always_inline]] void add(const TableRow& row) {
    const MaybeText& value = is_left_ ? row.left : row.right;
    Partner& next = waiting_[waiting_count_++];
    next.data = value ? value->data() : nullptr;
    next.size = value ? value->size() : 0;
    if (waiting_count_ == waiting_.size()) number_waiting();
  }

  // Each row group's work grows with the distinct rows, so they are kept only after a large one.
  void clear() {
    if (distinct_.rows() > picks_.size()) {
      distinct_.clear();
      addresses_.clear();
    }
    picks_.clear();
    waiting_count_ = 0;
  }

  void write(std::size_t column, const ColumnSchema& schema, GroupEncoder& encoder) {
    number_waiting();
    ColumnParts parts = distinct_.columns()[column].parts();
    require_utf8(schema, column, parts);
    LeafValues window = encoder.window_of(column, parts, 0, distinct_.rows());
    std::vector<std::uint32_t> each(window.count + 1);
    std::iota(each.begin(), each.end(), 0);
    window.indices = each.data();
    RowPicker(encoder.first_leaf_of(column), true).pick(window, window.count, picks_, 0);
  }

  // Returns false, and stops, if the rows would take more than `most` bytes.
  bool decode_into(std::size_t column, ColumnBuilder& to, std::size_t most) {
    number_waiting();
    const ColumnParts parts = distinct_.columns()[column].parts();
    std::vector<bool> is_null(distinct_.rows());
    for (std::size_t at = 0; at < parts.nulls.size(); at += sizeof at) {
      is_null[load<std::size_t>(&parts.nulls[at])] = true;
    }
    const ColumnType type = to.type();
    for (std::size_t row = 0, bytes = 0; const std::uint32_t pick : picks_) {
      const std::string_view value = type.kind == ColumnType::bytes
                                         ? parts.text(pick)
                                         : parts.values.substr(pick * type.width, type.width);
      bytes += value.size();
      if (bytes > most) return false;
      is_null[pick] ? to.add_null(row) : to.add(value);
      ++row;
    }
    return true;
  }

 private:
  struct Partner {
    const char* data;  // null for a row that has none
    std::size_t size;
  };

  // A tight loop lets the cache misses of many rows overlap.
  [[gnu::noinline]] void number_waiting() {
    for (const Partner& partner : std::span(waiting_).first(std::exchange(waiting_count_, 0))) {
      picks_.push_back(
          addresses_.index_of({reinterpret_cast<const char*>(&partner.data), sizeof(void*)}));
      if (picks_.back() < distinct_.rows()) continue;
      const MaybeText value =
          partner.data != nullptr ? MaybeText({partner.data, partner.size}) : std::nullopt;
      is_left_ ? distinct_.add(value, streamed_) : distinct_.add(streamed_, value);
    }
    is_full_ = distinct_.rows() > 65'536 || distinct_.size() + addresses_.memory() > most_bytes_;
  }

  CellWriter distinct_;
  bool is_left_;  // the hash table is the left side
  std::string streamed_;
  std::size_t most_bytes_;
  bool is_full_ = false;
  std::array<Partner, 64> waiting_{};
  std::size_t waiting_count_ = 0;
  Dictionary addresses_{false};
  std::vector<std::uint32_t> picks_;
};

}  // namespace mrjoin::detail::parquet

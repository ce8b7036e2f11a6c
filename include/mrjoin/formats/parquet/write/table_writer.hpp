// One worker's writer of a table join's rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/table_columns.hpp"
#include "mrjoin/formats/parquet/write/borrowed_rows.hpp"
#include "mrjoin/formats/parquet/write/piece_writer.hpp"
#include "mrjoin/formats/parquet/write/repeated_rows.hpp"

namespace mrjoin::detail::parquet {

// One of the two tables of a join, whose rows may refer to a `LentGroup`.
struct Lender {
  bool is_left;
  // Each pair is the position of a column in the output, and then in this table.
  std::vector<std::pair<std::size_t, std::size_t>> columns{};
  bool has_no_others = true;  // it fills no other column of the output
};

// It outlives its writers.
struct OutputTable {
  std::string compression;
  std::shared_ptr<const ColumnSchema> schema{};
  const OutputPlan* plan = nullptr;
  const OutputColumns* columns = nullptr;
  std::vector<Lender> lenders{};
};

class TableWriter final : public PieceWriter<CellWriter> {
 public:
  TableWriter(const OutputTable& table, const OutputContext& context)
      : PieceWriter(table.schema, table.compression, context, *table.plan, *table.columns),
        table_(table),
        environment_(*state_of(context).environment),
        may_repeat_(std::none_of(
            table.schema->formats.begin(), table.schema->formats.end(),
            [](const std::string& format) { return format.starts_with(nested_format); })) {}

  [[gnu::always_inline]] void append(const TableRow& row) {
    RowReference reference{};
    const Lender* from = nullptr;
    for (const Lender& lender : table_.lenders) {
      const MaybeText& value = lender.is_left ? row.left : row.right;
      if (value && reference.load_from_end(*value)) from = &lender;
    }
    if (reference.lender != borrowed_.lender() || !borrowed_.can_add(reference.row) ||
        (repeated_ && repeated_->is_full())) [[unlikely]] {
      change_lender(static_cast<const LentGroup*>(reference.lender), from, row);
    }
    if (repeated_) {
      repeated_->add(row);
      rows_.add_empty_row();
    } else {
      rows_.add(row.left, row.right);
    }
    end_row(from != nullptr ? borrowed_.add(reference.row) + repeated_bytes_ : 0);
  }

 private:
  [[gnu::noinline]] void change_lender(const LentGroup* group, const Lender* lender,
                                       const TableRow& row) {
    may_repeat_ &= !repeated_ || !repeated_->is_full();
    start_group(group != nullptr ? group->allowance : 0);
    borrowed_ = group != nullptr ? borrow(*group, *lender) : BorrowedRows();
    const auto is_borrowed = [&](std::size_t column) { return borrowed_.has(column); };
    rows_.leave_out(is_borrowed);
    if (!may_repeat_ || group == nullptr || !group->has_all || !group->are_partners_pinned ||
        !lender->has_no_others) {
      repeated_.reset();
      repeated_bytes_ = 0;
    } else if (!repeated_) {
      CellWriter distinct(*table_.schema, *table_.plan, *table_.columns);
      distinct.leave_out(is_borrowed);
      repeated_.emplace(std::move(distinct), !lender->is_left,
                        *(lender->is_left ? row.left : row.right), limit());
      repeated_bytes_ = 4 + 2 * (table_.schema->names.size() - lender->columns.size());
    }
  }

  BorrowedRows borrow(const LentGroup& group, const Lender& lender) const {
    std::vector<const FileColumn*> lent(table_.schema->names.size());
    for (const auto& [column, own] : lender.columns) lent[column] = group.columns[own];
    return {group, std::move(lent), environment_};
  }

  bool is_deferred(std::size_t column) const override { return repeated_ || borrowed_.has(column); }

  bool add_deferred_to_rows(std::size_t most_bytes) override {
    const std::span<ColumnBuilder> builders = rows_.columns();
    bool fits = borrowed_.are_few() && borrowed_.decode_into(builders, most_bytes);
    for (std::size_t column = 0; fits && repeated_ && column < builders.size(); ++column) {
      fits = borrowed_.has(column) ||
             repeated_->decode_into(column, builders[column], most_bytes / builders.size());
    }
    return fits;
  }

  bool write_deferred(std::size_t column, GroupEncoder& encoder, ByteBuffer& piece) override {
    if (borrowed_.has(column)) return borrowed_.write(column, encoder, piece);
    repeated_->write(column, *table_.schema, encoder);
    return false;
  }

  void clear_deferred() override {
    borrowed_.clear();
    if (repeated_) repeated_->clear();
  }

  const OutputTable& table_;
  Environment& environment_;
  BorrowedRows borrowed_;
  bool may_repeat_;
  std::optional<RepeatedRows> repeated_;
  std::size_t repeated_bytes_ = 0;  // for each row
};

}  // namespace mrjoin::detail::parquet

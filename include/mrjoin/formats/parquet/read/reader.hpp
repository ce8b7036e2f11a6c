// Divides the row groups of an input among workers, and decodes what the run needs of each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/group_filter.hpp"
#include "mrjoin/formats/parquet/read/lent_group.hpp"
#include "mrjoin/io/files/storage.hpp"

namespace mrjoin::detail::parquet {

class GroupReader final : public formats::Reader {
 public:
  GroupReader(formats::InputContext& context, Parts parts, BadRows bad_rows)
      : context_(storage_of(context)),
        parts_(std::move(parts)),
        bad_rows_(bad_rows),
        uses_(parts_.size()) {
    std::uint64_t rows = 0;
    properties_.size = 0;
    for (const Parts::Group& group : parts_.groups()) {
      rows += group.rows;
      properties_.size = add_sizes(properties_.size, group.plain_size);
    }
    divide_groups(rows);
  }

  const Parts& parts() const { return parts_; }
  // These may be changed until the first read.
  std::vector<ColumnUse>& uses() { return uses_; }
  void skip_groups_by(KeyAsColumn key) { key_ = std::move(key); }

  const std::vector<std::string>* column_names() const override {
    return parts_.names().size() > 0 ? &parts_.names().names() : nullptr;
  }

  std::size_t splits() const override { return parts_.groups().size() * pieces_; }

  Place place_of(std::size_t split) const override {
    const Parts::Group& group = parts_.groups()[split / pieces_];
    return {parts_.files()->name(group.file), group.offset, group.plain_size / pieces_};
  }

  void read(formats::ReadTask& task) override {
    std::optional<PartColumns> part;
    for (;;) {
      task.end_split();
      // Splits get their memory in their order. A later one may wait for an earlier one's output.
      std::unique_lock turn(turn_);
      const std::optional<std::size_t> split = task.next_split(splits());
      if (!split) return;
      const Parts::Group& group = parts_.groups()[*split / pieces_];
      if (!part || part->file() != group.file) part.emplace(parts_, uses_, group);
      naming_file(part->name(), [&] { read_piece(group, *split % pieces_, *part, turn, task); });
      task.advance(group.plain_size / pieces_);
    }
  }

  // Gives the texts of a column's first values to `add`, for as long as that returns true. It looks
  // only at the start of each row group.
  void peek(std::size_t column, FunctionRef<bool(std::string_view)> add) const {
    constexpr std::uint64_t most_rows = 1000;
    bool wants_more = true;
    const auto add_all = [&](std::span<const ColumnData> data, std::size_t rows) {
      ValueText scratch;
      for (std::size_t row = 0; wants_more && row < rows; ++row) {
        const std::size_t at = data[0].locate(row);
        if (at != ColumnData::no_value) wants_more = add(data[0].text(at, scratch));
      }
      return wants_more;
    };
    for (auto group = parts_.groups().begin(); wants_more && group != parts_.groups().end();
         ++group) {
      const FileColumn* const own = parts_.find(*group->schema, column);
      for (const auto& [name, value] :
           own != nullptr ? FolderColumns() : parts_.files()->folder_columns(group->file)) {
        if (loosely_equal(name, parts_.name_of(column))) wants_more = add(value);
      }
      if (own == nullptr || own->node->type.kind <= ColumnType::null) continue;
      const FileBytes file = parts_.file_of(*group);
      PageMemory memory(file.name(), resources().budget / 4, context_.reservation(),
                        resources().record_limit);
      naming_file(file.name(), [&] {
        decode_rows({file, *group->schema, *group}, {&own, 1}, 0, std::min(group->rows, most_rows),
                    memory, add_all);
      });
    }
  }

 private:
  const Resources& resources() const { return storage_of(context_).environment().resources(); }

  void expect_probing(ProbedTable& table) override {
    probed_ = &table;
    if (key_ && parts_.groups().size() > 1) filter_.emplace(*key_, table);
  }

  // Each piece of a row group reads its dictionaries again, and no chunk of it can be copied. So
  // groups are divided only if there are too few for the workers.
  void divide_groups(std::uint64_t rows) {
    constexpr std::size_t fewest_rows = 50'000;
    const std::size_t groups = parts_.groups().size();
    storage_of(context_).environment().budget().expect(properties_.size);
    const std::size_t workers = resources().workers;
    if (groups == 0 || groups >= 2 * workers || groups % workers == 0) return;
    pieces_ = std::clamp<std::size_t>(rows / groups / fewest_rows, 1, workers);
  }

  void read_piece(const Parts::Group& place, std::size_t piece, PartColumns& part,
                  std::unique_lock<std::mutex>& turn, formats::ReadTask& task) {
    const OpenGroup group(parts_.file_of(place), *place.schema, place);
    const FileColumn* const key = filter_ ? part.own(filter_->column()) : nullptr;
    if (key != nullptr && filter_->rules_out(group, *place.schema, *key, piece == 0)) return;
    const std::shared_ptr<const LentGroup> lent =
        probed_ != nullptr
            ? LentGroup::of(group, parts_, place, part, uses_, *probed_, context_.reservation())
            : nullptr;
    std::vector<std::size_t> positions;
    std::vector<const FileColumn*> columns;
    for (std::size_t column = 0; column < parts_.size(); ++column) {
      if (part.own(column) == nullptr ||
          (lent && lent->is_lent[column] && !uses_[column].is_decoded)) {
        continue;
      }
      positions.push_back(column);
      columns.push_back(part.own(column));
    }
    const PagePool::Grant grant(pool_, memory_for(group, columns, task.memory()), task_of(task));
    turn.unlock();

    PageMemory memory(part.name(), grant.bytes(), context_.reservation(), resources().record_limit);
    std::uint64_t row = group.rows * piece / pieces_;
    task.begin_file(part.name(), bad_rows_, &parts_.names().names());
    task.set_line(place.rows_before + row + 1);
    decode_rows(
        group, columns, row, group.rows * (piece + 1) / pieces_, memory,
        [&](std::span<const ColumnData> decoded, std::size_t rows) {
          task.emit(ColumnBatch{parts_.names(), part.batch_of(positions, decoded, rows), 0, rows,
                                &parts_.hidden(), lent.get(), std::exchange(row, row + rows)});
          return true;
        });
  }

  // Returns what the pages of these columns take at once. It reads their headers only if a bound
  // from the footer is more than is `free`.
  static std::size_t memory_for(const OpenGroup& group, std::span<const FileColumn* const> columns,
                                std::size_t free) {
    constexpr std::size_t windows = 256 * kib;
    std::vector<const Chunk*> chunks;
    std::uint64_t bound = windows;
    for (const FileColumn* const column : columns) {
      for (std::size_t leaf = 0; leaf < column->node->end_leaf - column->node->first_leaf; ++leaf) {
        chunks.push_back(&group.chunks[column->first_leaf + leaf]);
        // A dictionary of short strings takes up to four more times its size, once it is decoded.
        bound += 7 * std::min<std::uint64_t>(chunks.back()->plain_size, free) + kib;
      }
    }
    if (bound <= free) return bound;
    std::size_t own = windows + kib * chunks.size();
    std::size_t scratch = 0;
    for (const Chunk* const chunk : chunks) ChunkPages(group.file, *chunk).measure(own, scratch);
    return own + scratch;
  }

  formats::InputContext context_;
  Parts parts_;
  BadRows bad_rows_;
  std::vector<ColumnUse> uses_;
  std::size_t pieces_ = 1;  // the splits in each row group
  std::optional<KeyAsColumn> key_;
  const ProbedTable* probed_ = nullptr;
  std::optional<GroupFilter> filter_;
  std::mutex turn_;
  PagePool pool_;
};

}  // namespace mrjoin::detail::parquet

// The mapper of each table of a join.
//
// A value is the row's id, if the output is to be ordered, and then its segments.
// Each but the last has its size before it. A segment is text as the output has it, or for an
// output with types a cell for each column:
//
//   null                  | 0 |
//   of a fixed width      | 1 | value |
//   text or other bytes   | size + 1 | bytes |   or   | 255 | size (32) | bytes |
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/io/delimited/row.hpp"
#include "mrjoin/mapreduce/mapper.hpp"
#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/table/keys/row_key.hpp"
#include "mrjoin/table/output/output_plan.hpp"

namespace mrjoin::detail {

struct SideSettings {
  KeySettings key{};
  NullTexts nulls{};
  std::vector<KeyColumn> key_columns{};  // those that must be equal, and then the ordered ones
  const std::vector<Segment>* segments = nullptr;  // owned by the output plan
  bool with_row_id = false;
};

inline constexpr std::uint8_t long_cell = 255;

[[gnu::always_inline]] inline void append_cell(ByteBuffer& to, std::string_view bytes) {
  char* end = to.room(5 + bytes.size());
  if (bytes.size() + 1 < long_cell) [[likely]] {
    *end++ = static_cast<char>(bytes.size() + 1);
  } else {
    *end++ = static_cast<char>(long_cell);
    store(std::exchange(end, end + 4), static_cast<std::uint32_t>(bytes.size()));
  }
  to.set_end(copy_bytes(end, bytes));
}

// Returns the text of a cell, which is empty for a null, and moves `cell` past it.
[[gnu::always_inline]] inline std::string_view take_text_cell(const char*& cell) {
  std::size_t size = load<std::uint8_t>(cell++);
  if (size == 0) return {};
  size = size < long_cell ? size - 1 : load<std::uint32_t>(std::exchange(cell, cell + 4));
  return {std::exchange(cell, cell + size), size};
}

// Writes a record for each row of a table. A typed `Row` must have `append_typed_cells`.
template <AnyRow Row>
class TableMapper {
 public:
  using Context = TableContext;

  // The settings must outlive the run.
  explicit TableMapper(const SideSettings& settings) : settings_(settings), key_(settings.key) {
    const std::vector<Segment>& segments = *settings.segments;
    for (const KeyColumn& column : settings.key_columns) key_readers_.emplace_back(column);
    for (const Segment& segment : segments) {
      if (segment.form == Segment::key) carried_readers_.emplace_back(*segment.key_column);
    }
    carried_.resize(carried_readers_.size());
    if (settings.key_columns.size() == 1) {
      const KeyColumn& key = settings.key_columns[0];
      key_column_ = key.position;
      has_plain_key_ = key.is_plain();
      needs_integer_ =
          !has_plain_key_ && key.kind == ValueKind::number && key.role != KeyColumn::ordered;
    }
    const auto is_lendable = [](const Segment& each) { return each.form == Segment::unlent_cells; };
    if (has_plain_key_ && !segments.empty() &&
        std::all_of(segments.begin(), segments.end() - 1, is_lendable)) {
      lendable_ = segments.size() - 1;
    }
    notable_ = settings.nulls.filter();
    notable_.add_all_that_start_with('\0');
    notable_.add(settings.key.doubtful_word);

    if (segments.empty() || segments.back().form != Segment::text ||
        segments.back().delimiter.size() != 1) {
      return;
    }
    separator_ = segments.back().delimiter[0];
    const std::vector<ColumnRange>& ranges = segments.back().ranges;
    for (const Segment& segment : std::span(segments).first(segments.size() - 1)) {
      const bool is_key = segment.form == Segment::key && segment.key_column->is_plain();
      const bool is_slice = segment.form == Segment::text && segment.ranges.size() == 1 &&
                            segment.delimiter == segments.back().delimiter;
      if (!is_key && !is_slice) return;
      if (is_key) carried_columns_.push_back(segment.ranges[0].first);
      leading_.push_back(is_key ? ColumnRange{0, 0} : segment.ranges[0]);
    }
    has_prefix_ = settings.with_row_id || !leading_.empty();
    if (ranges.size() == 1 || ranges.size() == 2) before_ = ranges[0];
    if (ranges.size() == 2) after_ = ranges[1];
    is_quick_ = before_.count > 0 && (has_plain_key_ || needs_integer_);
  }

  TableMapper(const TableMapper& other) : TableMapper(other.settings_) {}

  [[gnu::always_inline]] void map(const Row& row, Context& context) {
    if constexpr (requires { lends_all(row); }) {
      if (lendable_ > 0 && lends_all(row)) return map_lent(row, context);
    }
    if (!is_quick_) return map_other_value(row, context);
    const std::string_view key = row[key_column_];
    if (notable_.may_hold(key) || (needs_integer_ && !Decimal::is_canonical_integer(key)))
        [[unlikely]] {
      map_any(row, context);
    } else if (has_prefix_) {
      for (std::size_t i = 0; i < carried_columns_.size(); ++i) {
        carried_[i] = row[carried_columns_[i]];
        if (notable_.may_hold(carried_[i])) [[unlikely]] {
          return map_any(row, context);
        }
      }
      write_table_record(context, key, [&](ByteBuffer& value) MRJOIN_INLINED {
        append_row_id(context, value);
        const std::string_view* carried = carried_.data();
        for (const ColumnRange range : leading_) {
          const std::string_view segment = range.count == 0 ? *carried++ : text(row, range);
          if (segment.size() > UINT32_MAX) reject_as_too_long(context);
          char* const size = value.room(4 + segment.size());
          store(size, static_cast<std::uint32_t>(segment.size()));
          value.set_end(copy_bytes(size + 4, segment));
        }
        value.append(text(row, before_));
        if (after_.count == 0) return;
        value.append_raw(separator_);
        value.append(text(row, after_));
      });
    } else if (after_.count == 0) {
      write_table_record(context, key, text(row, before_));
    } else {
      write_table_record(context, key, [&](ByteBuffer& value) MRJOIN_INLINED {
        const std::string_view before = text(row, before_);
        const std::string_view after = text(row, after_);
        char* const between = copy_bytes(value.room(before.size() + 1 + after.size()), before);
        *between = separator_;
        value.set_end(copy_bytes(between + 1, after));
      });
    }
  }

  // Appends the value after its row id. Returns false if a segment is too long for its size.
  bool append_segments(const Row& row, ByteBuffer& value) const {
    const std::vector<Segment>& segments = *settings_.segments;
    const std::string_view* carried = carried_.data();
    for (const Segment& segment : segments) {
      if (&segment == &segments.back()) return append_segment(row, segment, carried, value), true;
      value.append_raw(std::uint32_t{0});
      const std::size_t start = value.size();
      append_segment(row, segment, carried, value);
      if (value.size() - start > UINT32_MAX) return false;
      store(value.data() + start - 4, static_cast<std::uint32_t>(value.size() - start));
    }
    return true;
  }

 private:
  [[gnu::always_inline]] std::string_view text(const Row& row, ColumnRange range) const {
    return row.text(range.first, range.count, {&separator_, 1});
  }

  // The value is just some empty segments and the reference.
  [[gnu::always_inline]] void map_lent(const Row& row, Context& context) {
    const std::string_view key = row[key_column_];
    if (notable_.may_hold(key)) [[unlikely]] {
      return map_any(row, context);
    }
    write_table_record(context, key, [&](ByteBuffer& value) MRJOIN_INLINED {
      for (std::size_t i = 0; i < lendable_; ++i) value.append_raw(std::uint32_t{0});
      append_reference(row, value);
    });
  }

  // The key may still be of the usual sort.
  [[gnu::noinline]] void map_other_value(const Row& row, Context& context) {
    if (!has_plain_key_ || !carried_.empty()) return map_any(row, context);
    const std::string_view key = row[key_column_];
    if (notable_.may_hold(key)) return map_any(row, context);
    write_table_record(
        context, key, [&](ByteBuffer& value) MRJOIN_INLINED { append_value(row, context, value); });
  }

  [[gnu::noinline]] void map_any(const Row& row, Context& context) {
    // Columns for later joins are cleaned here, where a bad row's file and line are known.
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      const MaybeText cleaned = carried_readers_[i].read(row, context);
      if (!cleaned) return;
      carried_[i] = *cleaned;
    }
    const auto column = [&](std::size_t i)
                            MRJOIN_INLINED { return key_readers_[i].read(row, context); };
    if (!key_.build(column, context)) return;
    if (before_.count > 0 && after_.count == 0 && !has_prefix_) {
      return key_.write(text(row, before_), context);
    }
    key_.write([&](ByteBuffer& value) { append_value(row, context, value); }, context);
  }

  [[gnu::always_inline]] void append_row_id(const Context& context, ByteBuffer& value) {
    if (!settings_.with_row_id) return;
    value.set_end(row_ids_.write(value.room(longest_row_id), context.split()));
  }

  void append_value(const Row& row, const Context& context, ByteBuffer& value) {
    append_row_id(context, value);
    if (!append_segments(row, value)) reject_as_too_long(context);
  }

  [[gnu::cold]] static void reject_as_too_long(const Context& context) {
    context.reject("its output would be over 4 GiB long");
  }

  [[gnu::always_inline]] void append_segment(const Row& row, const Segment& segment,
                                             const std::string_view*& carried,
                                             ByteBuffer& value) const {
    if (segment.form == Segment::key) return value.append(*carried++);
    if (segment.form == Segment::presence) {
      return value.append(is_null(row, segment.ranges[0].first) ? "" : "1");
    }
    if constexpr (requires { append_reference(row, value); }) {
      if (segment.form == Segment::reference) return append_reference(row, value);
      if (segment.form == Segment::unlent_cells) {
        for (const ColumnRange& range : segment.ranges) {
          append_unlent_cells(row, range.first, range.count, value);
        }
        return;
      }
    }
    if (segment.form != Segment::text) return append_cells(row, segment, value);
    const std::string_view delimiter = segment.delimiter;
    for (const ColumnRange& range : segment.ranges) {
      if (&range != segment.ranges.data()) {
        delimiter.size() == 1 ? value.append_raw(delimiter[0]) : value.append_long(delimiter);
      }
      value.append(row.text(range.first, range.count, delimiter));
    }
  }

  // In a typed table, the texts that the user has named are null besides its own nulls.
  bool is_null(const Row& row, std::size_t column) const {
    return row.is_null(column) ||
           (!std::same_as<Row, mrjoin::Row> && settings_.nulls.holds(row[column]));
  }

  void append_cells(const Row& row, const Segment& segment, ByteBuffer& value) const {
    for (const ColumnRange& range : segment.ranges) {
      if constexpr (requires { append_typed_cells(row, range.first, range.count, value); }) {
        if (segment.form == Segment::cells && settings_.nulls.named().empty()) {
          append_typed_cells(row, range.first, range.count, value);
          continue;
        }
      }
      for (std::size_t column = range.first; column < range.first + range.count; ++column) {
        append_one_cell(row, column, segment.form, value);
      }
    }
  }

  void append_one_cell(const Row& row, std::size_t column, Segment::Form form,
                       ByteBuffer& value) const {
    if (is_null(row, column)) return value.append_raw('\0');
    if constexpr (requires { append_typed_cells(row, column, 1, value); }) {
      if (form == Segment::cells) return append_typed_cells(row, column, 1, value);
    }
    append_cell(value, row[column]);
  }

  const SideSettings& settings_;
  char separator_ = ',';  // of the last segment
  // Most values are one column range, or the two on either side of the key. For any other value,
  // both of these are empty.
  ColumnRange before_{0, 0};
  ColumnRange after_{0, 0};
  // The segments before that one. An empty range stands for the next of `carried_columns_`.
  std::vector<ColumnRange> leading_;
  std::vector<std::size_t> carried_columns_;  // the keys of later joins
  bool has_prefix_ = false;                   // the value starts with such segments or a row id

  // Most keys are one column, which is clean as it stands unless `notable_` may hold it. A number
  // must also be a plain integer.
  std::size_t key_column_ = 0;
  bool has_plain_key_ = false;
  bool needs_integer_ = false;
  TextFilter notable_;
  bool is_quick_ = false;  // both the key and the value are of the usual sort

  std::size_t lendable_ =
      0;  // the segments before a reference, if the key is plain and all can be lent

  RowKey key_;
  std::vector<KeyColumnReader> key_readers_;
  std::vector<KeyColumnReader> carried_readers_;
  std::vector<std::string_view> carried_;  // the current row's cleaned columns for later joins
  RowIdWriter row_ids_;
};

}  // namespace mrjoin::detail

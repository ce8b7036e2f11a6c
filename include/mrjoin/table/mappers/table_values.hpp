// The values that a joined row has of each of its tables.
//
// The right value of any join is one table's, and so is the left value of the first. That of a
// later join stands for a row of the join before, in one of two forms:
//
//   where it only streams past a table   | 1 | address of the Match |
//   where it may be stored               | 0 | size (64), all ones if absent | value | size | ...
//
// So a star of lookups copies no text from one join to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/join/match_writer.hpp"
#include "mrjoin/table/keys/row_key.hpp"
#include "mrjoin/table/output/output_plan.hpp"

namespace mrjoin::detail {

class TableValues {
 public:
  // This is for rows of the plan's first `tables` tables. The plan must outlive it.
  TableValues(const OutputPlan& plan, std::size_t tables)
      : tables_(plan.tables().data()), values_(tables) {}

  [[gnu::always_inline]] void load(const MaybeText& left, const MaybeText& right) {
    load(left ? value_of(*left, true) : Value{}, right ? value_of(*right, true) : Value{});
  }
  [[gnu::always_inline]] void load(const Match& match) {
    load(value_of(match.left, match.has_left), value_of(match.right, match.has_right));
  }

  std::size_t size() const { return values_.size(); }
  bool has(std::size_t table) const { return values_[table].size != absent; }
  std::string_view operator[](std::size_t table) const {
    return {values_[table].data, values_[table].size};
  }

  // Makes the values start after their row ids.
  void drop_row_ids() {
    for (Value& value : values_) {
      if (value.size != absent) value = value_of(without_row_id({value.data, value.size}), true);
    }
  }

  // Appends the values of the first `tables` tables, in the form that may be stored.
  void append(std::size_t tables, ByteBuffer& to) const {
    to.append_raw(stored);
    for (std::size_t table = 0; table < tables; ++table) {
      to.append_raw(values_[table].size);
      if (has(table)) to.append((*this)[table]);
    }
  }

  [[gnu::always_inline]] static void append_address(const Match& match, ByteBuffer& to) {
    char* const at = to.room(1 + sizeof(void*));
    *at = by_address;
    store(at + 1, static_cast<const void*>(&match));
    to.set_end(at + 1 + sizeof(void*));
  }

  // Takes the first segment from `rest`, the end of a value that has `segments` segments left.
  [[gnu::always_inline]] static std::string_view take_segment(std::string_view& rest,
                                                              std::size_t segments) {
    if (segments == 1) return rest;
    const std::string_view first(rest.data() + 4, detail::load<std::uint32_t>(rest.data()));
    rest.remove_prefix(4 + first.size());
    return first;
  }

  // `from_segment` returns a value from that segment on, and `segment` just that segment. Both walk
  // over all earlier segments, so they are meant for the first few.

  [[gnu::always_inline]] std::string_view from_segment(std::size_t table,
                                                       std::size_t number) const {
    std::string_view rest = (*this)[table];
    for (std::size_t i = 0; i < number; ++i) take_segment(rest, 2);
    return rest;
  }

  [[gnu::always_inline]] std::string_view segment(std::size_t table, std::size_t number) const {
    std::string_view rest = from_segment(table, number);
    return take_segment(rest, tables_[table].segments.size() - number);
  }

  // Returns the value of the first table, or null if it is absent or cannot be reached without
  // loading the others.
  [[gnu::always_inline]] static const std::string_view* first_of(const Match* match,
                                                                 std::size_t tables) {
    for (; tables > 2; --tables) {
      if (!match->has_left || match->left[0] != by_address) return nullptr;
      match = detail::load<const Match*>(match->left.data() + 1);
    }
    return match->has_left ? &match->left : nullptr;
  }

  // Returns the choice that applies to this row, or null if the row lacks its table.
  // `presence(choice)` must return that choice's presence segment.
  template <class Presence>
  [[gnu::always_inline]] const Choice* choose(const Choices& choices, Presence presence) const {
    const Choice* chosen = choices.data();
    for (const Choice* next = chosen + 1; next != choices.data() + choices.size(); ++next) {
      const auto is_wanted = [&] {
        return next->replaces_null ? !has(chosen->table) || presence(*chosen).empty()
                                   : !has_any_before(next->table);
      };
      if (has(next->table) && is_wanted()) chosen = next;
    }
    return has(chosen->table) ? chosen : nullptr;
  }

  // Returns the indicator of the join with that table, or an empty string if the row has started
  // with a later table.
  std::string_view indicator(std::size_t table) const {
    if (!has_any_before(table)) return has(table) ? "right_only" : "";
    return has(table) || tables_[table].is_semi_joined ? "both" : "left_only";
  }

 private:
  static constexpr std::size_t absent = SIZE_MAX;
  static constexpr char stored = 0;
  static constexpr char by_address = 1;

  struct Value {
    const char* data = nullptr;
    std::size_t size = absent;
  };

  [[gnu::always_inline]] static Value value_of(std::string_view text, bool is_present) {
    return {text.data(), is_present ? text.size() : absent};
  }

  [[gnu::always_inline]] void load(Value left, Value right) {
    Value* const first = values_.data();
    Value* last = &values_.back();
    *last = right;
    while (--last != first && left.size != absent && *left.data == by_address) {
      const Match& match = *detail::load<const Match*>(left.data + 1);
      *last = value_of(match.right, match.has_right);
      left = value_of(match.left, match.has_left);
    }
    if (last == first) [[likely]] {
      *first = left;
    } else {
      load_stored(left, last);
    }
  }

  [[gnu::noinline]] void load_stored(Value left, const Value* last) {
    std::size_t at = 1;
    for (Value* value = values_.data(); value <= last; ++value) {
      *value = {};
      if (left.size == absent) continue;
      *value = {left.data + at + sizeof at, detail::load<std::size_t>(left.data + at)};
      at += sizeof at + (value->size == absent ? 0 : value->size);
    }
  }

  bool has_any_before(std::size_t table) const {
    return std::any_of(values_.data(), values_.data() + table,
                       [](const Value& value) { return value.size != absent; });
  }

  const OutputPlan::TablePlan* tables_;
  std::vector<Value> values_;
};

// Splits a joined row's values into their segments, for an output.
class RowSegments {
 public:
  RowSegments(const OutputPlan& plan, const OutputColumns& output)
      : values_(plan, output.tables), has_row_ids_(output.has_row_ids) {
    for (const OutputPlan::TablePlan& table : plan.tables()) {
      starts_.push_back(starts_.back() + table.segments.size());
    }
    segments_.resize(starts_.back());
  }

  [[gnu::always_inline]] void load(const MaybeText& left, const MaybeText& right) {
    values_.load(left, right);
    if (has_row_ids_) values_.drop_row_ids();
    for (std::size_t table = 0; table < values_.size(); ++table) {
      if (!values_.has(table)) continue;
      std::string_view rest = values_[table];
      for (std::size_t at = starts_[table], end = starts_[table + 1]; at < end; ++at) {
        segments_[at] = TableValues::take_segment(rest, end - at);
      }
    }
  }

  // Loads the values without splitting them, so `find` cannot be used. They keep any row ids.
  [[gnu::always_inline]] const TableValues& load_values(const MaybeText& left,
                                                        const MaybeText& right) {
    values_.load(left, right);
    return values_;
  }

  const TableValues& values() const { return values_; }

  // Returns the step's segment, or null if the row lacks it. The step must not be an indicator.
  [[gnu::always_inline]] const std::string_view* find(const OutputColumns::Step& step) const {
    MRJOIN_ASSERT(step.choices[0].segment != Choice::none);
    const Choice* const choice = values_.choose(step.choices, [&](const Choice& each) {
      return segments_[starts_[each.table] + each.presence];
    });
    return choice == nullptr ? nullptr : &segments_[starts_[choice->table] + choice->segment];
  }

 private:
  TableValues values_;
  bool has_row_ids_;
  std::vector<std::size_t> starts_{0};  // the index of each table's first segment
  std::vector<std::string_view> segments_;
};

}  // namespace mrjoin::detail

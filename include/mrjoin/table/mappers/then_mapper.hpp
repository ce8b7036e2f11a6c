// Gives a row of one join its key in the next.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "mrjoin/mapreduce/loops.hpp"
#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/table/mappers/table_values.hpp"

namespace mrjoin::detail {

struct ThenSettings {
  std::size_t tables = 0;  // the number of tables joined so far
  bool with_row_ids = false;
  std::vector<Choices> columns{};  // those that must be equal, and then the ordered ones
  KeySettings key{};
};

class ThenMapper {
 public:
  // The plan and the settings must outlive the run.
  static MapLoopMaker loop_maker(const OutputPlan& plan, const ThenSettings& settings) {
    return [&](TaskState& state) {
      using Loop = TypedMapLoop<DecodeLoop<SameMatch>, ThenMapper, TableContext>;
      return std::make_unique<Loop>(DecodeLoop<SameMatch>(), ThenMapper(plan, settings, state),
                                    state);
    };
  }

  ThenMapper(const ThenMapper& other) : ThenMapper(other.plan_, other.settings_, other.state_) {}

  [[gnu::always_inline]] void map(const Match& match, TableContext& context) {
    const std::string_view key = is_star_ ? first_tables_key(match) : "";
    if (key.empty() || equal_bytes(key, doubtful_word_)) [[unlikely]] {
      return map_any(match, context);
    }
    state_.writer.borrow_from(key);  // it lasts as long as the match does
    write_table_record(context, key, [&](ByteBuffer& value) MRJOIN_INLINED {
      TableValues::append_address(match, value);
    });
  }

 private:
  struct SameMatch {
    using From = Match;
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it lies in its batch
    const Match& operator()(RecordDecoder& /*decoder*/, const Match& match) const { return match; }
  };

  // Returns the key from the first table's value. It is empty if null or not at hand.
  [[gnu::always_inline]] std::string_view first_tables_key(const Match& match) const {
    const std::string_view* const value = TableValues::first_of(&match, settings_.tables);
    if (value == nullptr) return {};
    std::string_view rest = settings_.with_row_ids ? without_row_id(*value) : *value;
    for (std::size_t i = 0; i < key_segment_; ++i) TableValues::take_segment(rest, 2);
    return TableValues::take_segment(rest, segments_from_key_);
  }

  [[gnu::always_inline]] MaybeText cleaned_column(std::size_t column) const {
    const Choice* const choice = values_.choose(settings_.columns[column], [&](const Choice& each) {
      return values_.segment(each.table, each.presence);
    });
    return choice == nullptr ? null_view : values_.segment(choice->table, choice->segment);
  }

  ThenMapper(const OutputPlan& plan, const ThenSettings& settings, TaskState& state)
      : plan_(plan),
        settings_(settings),
        state_(state),
        values_(plan, settings.tables),
        key_(settings.key),
        doubtful_word_(settings.key.doubtful_word) {
    is_star_ = !state.records_may_be_stored && settings.key.form().is_bare() &&
               settings.columns[0].size() == 1 && settings.columns[0][0].table == 0;
    if (!is_star_) return;
    key_segment_ = settings.columns[0][0].segment;
    segments_from_key_ = plan.tables()[0].segments.size() - key_segment_;
  }

  [[gnu::noinline]] void map_any(const Match& match, TableContext& context) {
    values_.load(match);
    if (settings_.with_row_ids) values_.drop_row_ids();
    if (!key_.build([&](std::size_t column) { return cleaned_column(column); }, context)) return;
    const auto append_value = [&](ByteBuffer& value) {
      if (!state_.records_may_be_stored) return TableValues::append_address(match, value);
      if (settings_.with_row_ids) values_.load(match);
      values_.append(values_.size(), value);
    };
    key_.write(append_value, context);
  }

  const OutputPlan& plan_;
  const ThenSettings& settings_;
  TaskState& state_;
  TableValues values_;
  RowKey key_;
  std::string_view doubtful_word_;
  // True for the usual lookup of a star join: the row only streams, and its key is one column of
  // the first table.
  bool is_star_ = false;
  std::size_t key_segment_ = 0;
  std::size_t segments_from_key_ = 0;
};

}  // namespace mrjoin::detail

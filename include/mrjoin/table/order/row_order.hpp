// The last step of an ordered table join: a sort, unless its rows are in order already.
//
// Both ways remove the row ids from the values.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/plan/node.hpp"
#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/table/mappers/table_values.hpp"
#include "mrjoin/table/order/key_order.hpp"

namespace mrjoin::detail {

// Builds a row's sort key: the join's key, if the order is by key, and then the row id from each of
// its tables.
class SortKey {
 public:
  // `key` is that of one side of the last join.
  SortKey(RowOrder order, const KeySettings& key) : order_(order), key_(key) {}

  // `values` are those of `row`, with their row ids. The result is valid until the next call.
  std::string_view of(const Match& row, const TableValues& values) {
    bytes_.clear();
    if (order_ == RowOrder::key) {
      bytes_.append_raw(!row.null);
      if (!row.null) key_.append(row.key, bytes_);
    }
    for (std::size_t table = 0; table < values.size(); ++table) {
      if (values.has(table)) {
        bytes_.append(row_id_of(values[table].data()));
      } else {
        bytes_.append_raw('\xff');  // an absent table sorts last
      }
    }
    return bytes_.view();
  }

 private:
  RowOrder order_;
  OrderedKey key_;
  ByteBuffer bytes_;
};

// These copy a struct member by member, for the reason that `stored::read` gives.
[[gnu::always_inline]] inline void assign(Record& to, const Record& from) {
  to.key = {from.key.data(), from.key.size()};
  to.value = {from.value.data(), from.value.size()};
  to.hash = from.hash;
  to.tag = from.tag;
  to.null = from.null;
}

[[gnu::always_inline]] inline void assign(Match& to, const Match& from) {
  to.key = {from.key.data(), from.key.size()};
  to.left = {from.left.data(), from.left.size()};
  to.right = {from.right.data(), from.right.size()};
  to.has_left = from.has_left;
  to.has_right = from.has_right;
  to.null = from.null;
}

// Converts each item of another source, and keeps its splits.
template <class From, class To>
class ConvertedSource : public bases::BasicSourceFilter<From, To> {
 public:
  using bases::BasicSourceFilter<From, To>::BasicSourceFilter;

 protected:
  // `convert(from, room)` returns the converted item. `room(size)` returns memory that lasts as
  // long as that item.
  template <class Convert>
  void convert_all(Task& task, const BasicSink<To>& sink, Convert convert) {
    std::array<To, batch_size> items;
    std::size_t count = 0;
    ByteBuffer bytes;
    const auto send = [&] {
      if (count > 0) sink(std::span(items).first(std::exchange(count, 0)));
      bytes.clear();
    };
    const auto room = [&](std::size_t size) {
      if (size > bytes.capacity() - bytes.size()) [[unlikely]] {
        send();
        bytes.reserve(std::max(size, resources_of(task).chunk / 8));
      }
      char* const start = bytes.room(size);
      bytes.set_end(start + size);
      return start;
    };
    this->input().read(task, [&](std::span<const From> batch) {
      for (const From& each : batch) {
        const To item = convert(each, room);
        assign(items[count++], item);
        if (count == items.size()) send();
      }
      send();
    });
  }
};

// Loads a joined row whose values start with row ids, and removes those.
class NumberedValues {
 public:
  explicit NumberedValues(const OutputPlan& plan) : values_(plan, plan.tables().size()) {}

  const TableValues& load(const Match& row) {
    values_.load(row);
    return values_;
  }

  // Returns the loaded row without its key and its row ids. With three or more tables, its `left`
  // points into this object until the next call.
  [[gnu::always_inline]] Match without_row_ids() {
    values_.drop_row_ids();
    const std::size_t last = values_.size() - 1;
    Match row{.key = {},
              .left = {},
              .right = {},
              .has_left = last > 1 || values_.has(0),
              .has_right = values_.has(last),
              .null = true};
    if (row.has_right) row.right = values_[last];
    if (last > 1) {
      earlier_.clear();
      values_.append(last, earlier_);
      row.left = earlier_.view();
    } else if (row.has_left) {
      row.left = values_[0];
    }
    return row;
  }

 private:
  TableValues values_;
  ByteBuffer earlier_;  // the values of all tables but the last
};

// Passes on rows that are in order already, without their row ids.
class RowsInOrder final : public ConvertedSource<Match, Match> {
 public:
  RowsInOrder(MatchSourcePtr rows, const OutputPlan& plan)
      : ConvertedSource(std::move(rows)), plan_(plan) {}

  void read(Task& task, const MatchSink& sink) override {
    NumberedValues values(plan_);
    convert_all(task, sink, [&](const Match& numbered, const auto& room) MRJOIN_INLINED {
      const bool is_chain = values.load(numbered).size() > 2;
      Match row = values.without_row_ids();
      if (is_chain) {
        char* const left = room(row.left.size());
        row.left = {left, copy_bytes(left, row.left)};
      }
      return row;
    });
  }

 private:
  const OutputPlan& plan_;
};

// Turns rows into records to sort. A record's value is
//
//   | 4 * left size + 2 * has_left + has_right (64) | left | right |
class RowsToSort final : public ConvertedSource<Match, Record> {
 public:
  RowsToSort(MatchSourcePtr rows, RowOrder order, const OutputPlan& plan, const KeySettings& key)
      : ConvertedSource(std::move(rows)), order_(order), plan_(plan), key_(key) {}

  void read(Task& task, const Sink& sink) override {
    NumberedValues values(plan_);
    SortKey sort_key(order_, key_);
    convert_all(task, sink, [&](const Match& numbered, const auto& room) MRJOIN_INLINED {
      const std::string_view key = sort_key.of(numbered, values.load(numbered));
      const Match row = values.without_row_ids();
      const std::uint64_t header =
          4 * row.left.size() + (row.has_left ? 2 : 0) + (row.has_right ? 1 : 0);
      char* const start = room(key.size() + sizeof header + row.left.size() + row.right.size());
      char* const value = start + key.size();
      store(value, header);
      char* const end = copy_bytes(copy_bytes(value + sizeof header, row.left), row.right);
      copy_bytes(start, key);  // last, as reading it just after writing would stall
      return Record{{start, value}, {value, end}};
    });
  }

 private:
  RowOrder order_;
  const OutputPlan& plan_;
  const KeySettings& key_;
};

// Turns the sorted records of `RowsToSort` back into rows.
class SortedRows final : public ConvertedSource<Record, Match> {
 public:
  using ConvertedSource::ConvertedSource;

  void read(Task& task, const MatchSink& sink) override {
    convert_all(task, sink, [](const Record& record, const auto& /*room*/) MRJOIN_INLINED {
      const auto header = load<std::uint64_t>(record.value.data());
      const std::string_view values = record.value.substr(sizeof header);
      return Match{.key = {},
                   .left = values.substr(0, header / 4),
                   .right = values.substr(header / 4),
                   .has_left = (header & 2U) != 0,
                   .has_right = (header & 1U) != 0,
                   .null = true};
    });
  }
};

class RowOrderNode final : public PlanNode {
 public:
  // The output plan and the key, which is that of one side of the last join, must outlive the run.
  RowOrderNode(PlanPtr join, RowOrder order, const OutputPlan& plan, const KeySettings& key)
      : PlanNode({std::move(join)}), order_(order), plan_(plan), key_(key) {}

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    MatchSourcePtr rows = std::move(inputs[0].matches);
    if (is_in_order(rows->properties())) {
      return {.matches = std::make_shared<RowsInOrder>(std::move(rows), plan_),
              .phase = Phase::shuffle};
    }
    runner.passes().enter_step("sort");
    Stage stage{.sorted = true, .by_range = true};
    stage.inputs.push_back(std::make_shared<RowsToSort>(std::move(rows), order_, plan_, key_));
    return {.matches = std::make_shared<SortedRows>(runner.run(std::move(stage))),
            .phase = Phase::shuffle};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {
        inputs[0],
        message("  order: ",
                order_ == RowOrder::key ? "the rows are sorted by their keys"
                : is_in_order(inputs[0])
                    ? "the left input's, which needs no sort if every right side stays in memory"
                    : "the rows are sorted into the order of the inputs",
                "\n")};
  }

 private:
  bool is_in_order(const Properties& rows) const {
    return order_ == RowOrder::left && rows.in_input_order;
  }

  RowOrder order_;
  const OutputPlan& plan_;
  const KeySettings& key_;
};

}  // namespace mrjoin::detail

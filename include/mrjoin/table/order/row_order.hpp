// The last step of an ordered table join: a sort, unless its rows are in order already.
//
// Both ways remove each row's place in its input from its value.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/join/hash/join_table.hpp"
#include "mrjoin/table/order/sort_key.hpp"

namespace mrjoin::detail {

// For `JoinSettings::order_partners`.
inline void order_by_place(const JoinTable& table) {
  if (table.largest_group() == 1) return;
  const auto place = [](JoinTable::Entry entry) {
    return stored::read(JoinTable::address_of(entry)).value.substr(0, place_size);
  };
  const auto before = [&](JoinTable::Entry a, JoinTable::Entry b) { return place(a) < place(b); };
  for (JoinTable::Entry& slot : table.slots()) {
    if (!JoinTable::is_group(slot)) continue;
    const std::span<JoinTable::Entry> group = table.records_in(&slot);
    if (!std::is_sorted(group.begin(), group.end(), before)) {
      std::sort(group.begin(), group.end(), before);
    }
  }
}

// Member by member, for the reason that `stored::read` gives.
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
class ConvertedSource : public BasicSource<To> {
 public:
  explicit ConvertedSource(std::shared_ptr<BasicSource<From>> input) : input_(std::move(input)) {}

  std::size_t splits() const final { return input_->splits(); }
  std::uint64_t size_hint() const final { return input_->size_hint(); }
  bool ordered() const final { return input_->ordered(); }
  Lineage lineage() const final { return input_->lineage(); }
  std::size_t useful_workers() const final { return input_->useful_workers(); }

 protected:
  // `convert(from, room)` gives the item. `room(size)` is memory that lasts as long as that does.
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
        bytes.reserve(std::max(size, task.environment().resources().chunk / 8));
      }
      char* const start = bytes.room(size);
      bytes.set_end(start + size);
      return start;
    };
    input_->read(task, [&](std::span<const From> batch) {
      for (const From& each : batch) {
        const To item = convert(each, room);
        assign(items[count++], item);
        if (count == items.size()) send();
      }
      send();
    });
  }

 private:
  std::shared_ptr<BasicSource<From>> input_;
};

// A row's values, which are given with their places.
class PlacedValues {
 public:
  explicit PlacedValues(const OutputPlan& plan) : values_(plan, plan.shares().size()) {}

  const TableValues& load(const Match& row) {
    values_.load(row);
    return values_;
  }

  // The row that was loaded, with no key. With three or more tables, its `left` points into this
  // object until the next call.
  [[gnu::always_inline]] Match without_places() {
    values_.drop_places();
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

class RowsInOrder final : public ConvertedSource<Match, Match> {
 public:
  RowsInOrder(MatchSourcePtr rows, const OutputPlan& plan)
      : ConvertedSource(std::move(rows)), plan_(plan) {}

  void read(Task& task, const MatchSink& sink) override {
    PlacedValues values(plan_);
    convert_all(task, sink,
                [&](const Match& placed, const auto& room) __attribute__((always_inline)) {
                  const bool is_chain = values.load(placed).size() > 2;
                  Match row = values.without_places();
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

// A record's value is   | 4 * left size + 2 * has_left + has_right (64) | left | right |
class RowsToSort final : public ConvertedSource<Match, Record> {
 public:
  RowsToSort(MatchSourcePtr rows, RowOrder order, const OutputPlan& plan, const KeySettings& key)
      : ConvertedSource(std::move(rows)), order_(order), plan_(plan), key_(key) {}

  void read(Task& task, const Sink& sink) override {
    PlacedValues values(plan_);
    SortKey sort_key(order_, key_);
    convert_all(
        task, sink, [&](const Match& placed, const auto& room) __attribute__((always_inline)) {
          const std::string_view key = sort_key.of(placed, values.load(placed));
          const Match row = values.without_places();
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

class SortedRows final : public ConvertedSource<Record, Match> {
 public:
  using ConvertedSource::ConvertedSource;

  void read(Task& task, const MatchSink& sink) override {
    convert_all(task, sink,
                [](const Record& record, const auto& /*room*/) __attribute__((always_inline)) {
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

class TableOrdering final : public RowOrdering {
 public:
  // The plan outlives the run, as does the key, which is a side's of the last join.
  TableOrdering(RowOrder order, bool may_skip_sort, const OutputPlan& plan, const KeySettings& key)
      : order_(order), may_skip_sort_(may_skip_sort), plan_(plan), key_(key) {}

  Rows apply(Rows rows, bool is_in_left_order, Runner& runner) const override {
    if (is_in_left_order) return std::make_shared<RowsInOrder>(std::move(rows), plan_);
    Stage stage{.sorted = true, .by_range = true};
    stage.inputs.push_back(std::make_shared<RowsToSort>(std::move(rows), order_, plan_, key_));
    return std::make_shared<SortedRows>(runner.run(std::move(stage)));
  }

  std::string explain() const override {
    if (order_ == RowOrder::key) return "the rows are sorted by their keys";
    return may_skip_sort_
               ? "the left input's, which needs no sort if every right side stays in memory"
               : "the rows are sorted by their places in the inputs";
  }

 private:
  RowOrder order_;
  bool may_skip_sort_;
  const OutputPlan& plan_;
  const KeySettings& key_;
};

}  // namespace mrjoin::detail

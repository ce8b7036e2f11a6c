// A strategy of your own: sort both sides, and walk through them together.
#pragma once

#include <cstddef>
#include <mrjoin/join.hpp>
#include <string>
#include <utility>
#include <vector>

class SortMergeJoin : public mrjoin::JoinStrategy {
 public:
  mrjoin::MatchSourcePtr join(mrjoin::SourcePtr left, mrjoin::SourcePtr right,
                              mrjoin::JoinState& state, mrjoin::Runner& runner) const override {
    state.describe("sort-merge");
    auto sorted_left = runner.run({.inputs = {std::move(left)}, .partitions = 4, .sorted = true});
    auto sorted_right = runner.run({.inputs = {std::move(right)}, .partitions = 4, .sorted = true});
    return join_partitions(std::move(sorted_left), std::move(sorted_right), state, merge);
  }

 private:
  static void merge(const mrjoin::Dataset& left_side, const mrjoin::Dataset& right_side,
                    std::size_t partition, mrjoin::Task& task, mrjoin::JoinWriter& out) {
    mrjoin::Cursor left(left_side, partition, task);
    mrjoin::Cursor right(right_side, partition, task);
    while (left || right) {
      if (left && (left->null || !right || left->key < right->key)) {
        settle(left, false, out);
      } else if (right->null || !left || right->key < left->key) {
        settle(right, false, out);
      } else {
        join_key(left, right, out);
      }
    }
  }

  // It keeps one key's right values in memory. The built-in strategies have no such limit.
  static void join_key(mrjoin::Cursor& left, mrjoin::Cursor& right, mrjoin::JoinWriter& out) {
    const std::string key(right->key);
    std::vector<std::pair<std::string, bool>> values;  // and whether each has a partner
    for (; right && right->key == key; right.next()) values.emplace_back(right->value, false);
    while (left && left->key == key) {
      bool matched = false;
      for (auto& [value, has_partner] : values) {
        if (out.pair(*left, {.key = key, .value = value})) matched = has_partner = true;
      }
      settle(left, matched, out);
    }
    for (const auto& [value, has_partner] : values) {
      out.settle({.key = key, .value = value, .tag = 1}, has_partner);
    }
    out.flush();
  }

  static void settle(mrjoin::Cursor& records, bool matched, mrjoin::JoinWriter& out) {
    out.settle(*records, matched);
    out.flush();  // the writer copies nothing, and the record ends with the next step
    records.next();
  }
};

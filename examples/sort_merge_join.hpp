// A strategy of your own: sort both sides, and walk through them together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mrjoin/join.hpp>
#include <string>
#include <utility>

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
    mrjoin::RecordGroup lefts(task);
    mrjoin::RecordGroup rights(task);
    while (left || right) {
      if (left && (left->null || !right || left->key < right->key)) {
        settle(*left, false, out);
        left.next();
      } else if (right->null || !left || right->key < left->key) {
        settle(*right, false, out);
        right.next();
      } else {
        take_key(left, lefts);
        take_key(right, rights);
        join_key(lefts, rights, out);
      }
    }
  }

  // A group goes to disk if it must, so one key may have any number of records.
  static void take_key(mrjoin::Cursor& records, mrjoin::RecordGroup& group) {
    const std::string key(records->key);
    for (group.clear(); records && records->key == key; records.next()) group.add(*records);
  }

  // Each side gets a pass of its own, so nothing has to be remembered about the other's records.
  static void join_key(mrjoin::RecordGroup& lefts, mrjoin::RecordGroup& rights,
                       mrjoin::JoinWriter& out) {
    for (const mrjoin::Record& left : lefts) {
      bool matched = false;
      for (const mrjoin::Record& right : rights) {
        matched |= out.pair(left, right);
        out.flush();
        if (matched && !mrjoin::gives_pairs(out.kind())) break;
      }
      settle(left, matched, out);
    }
    for (const mrjoin::Record& right : rights) {
      const auto is_partner = [&](const mrjoin::Record& left) { return out.accepts(left, right); };
      settle(right, std::any_of(lefts.begin(), lefts.end(), is_partner), out);
    }
  }

  static void settle(const mrjoin::Record& record, bool matched, mrjoin::JoinWriter& out) {
    out.settle(record, matched);
    out.flush();  // the writer copies nothing, and the record ends with its reader's next step
  }
};

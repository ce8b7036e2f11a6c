// Merges two sides whose keys ascend.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "mrjoin/engine/record_group.hpp"
#include "mrjoin/join/lasting_records.hpp"
#include "mrjoin/join/merge/ascending_side.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class KeyMerge {
 public:
  KeyMerge(const Sides<SourcePtr>& sides, const JoinSettings& settings, MergeOrder order,
           Task& task, MatchWriter& out)
      : order_(std::move(order)),
        keep_(settings.inexact ? settings.inexact->rule().keep : std::nullopt),
        out_(out),
        copies_(task),
        left_(*sides.left, JoinSide::left, order_, task, out),
        right_(*sides.right, JoinSide::right, order_, task, out, [this] { copy_views(); }) {}

  void run() {
    left_.next();
    right_.next();
    while (left_ && right_) {
      if (const int order = order_.compare((*left_).key, (*right_).key); order == 0) {
        join_key();
      } else if (order < 0) {
        out_.settle(*left_, false);
        left_.next();
      } else {
        out_.settle(*right_, false);
        right_.next();
      }
    }
    left_.settle_rest();
    right_.settle_rest();
    out_.flush();
  }

 private:
  // The right rows of a key are `copies_`, and then `views_` of the current page.
  void copy_views() {
    for (const Record& record : views_) copies_.add(record);
    views_.clear();
  }

  // `visit` gets each right row and its number, and returns whether to go on.
  template <class Visit>
  [[gnu::always_inline]] void for_each_right(Visit visit) {
    std::size_t number = 0;
    if (copies_.size() > 0) [[unlikely]] {
      for (const Record& right : copies_) {
        if (!visit(has_spilled(copies_) ? lasting_.keep(right, out_) : right, number++)) return;
      }
    }
    for (const Record& right : views_) {
      if (!visit(right, number++)) return;
    }
  }

  [[gnu::always_inline]] void join_key() {
    do {
      if (views_.size() == batch_size) copy_views();
      views_.push_back(*right_);
      right_.next();
    } while (right_.repeats());
    const bool takes_all = !keep_ && !out_.has_predicate();
    if (!takes_all) is_matched_.assign(copies_.size() + views_.size(), false);
    do {
      out_.settle(*left_, takes_all ? pair_all(*left_) : pair_some(*left_));
      left_.next();
    } while (left_.repeats());
    for_each_right([&](const Record& right, std::size_t number) MRJOIN_INLINED {
      out_.settle(right, takes_all || is_matched_[number]);
      return true;
    });
    views_.clear();
    if (copies_.size() == 0) return;
    out_.flush();
    copies_.clear();
  }

  [[gnu::always_inline]] bool pair_all(const Record& left) {
    if (!gives_pairs(out_.kind())) return true;
    for_each_right([&](const Record& right, std::size_t /*number*/) MRJOIN_INLINED {
      out_.add_pair(left.key, left.value, right.value);
      return true;
    });
    return true;
  }

  [[gnu::noinline]] bool pair_some(const Record& left) {
    std::optional<std::size_t> last;
    for_each_right([&](const Record& right, std::size_t number) {
      if (!out_.accepts(left, right)) return true;
      last = number;
      if (keep_ != KeepMatch::last) pair(left, right, number);
      return keep_ != KeepMatch::first;
    });
    if (!last || keep_ != KeepMatch::last) return last.has_value();
    for_each_right([&](const Record& right, std::size_t number) {
      if (number == last) pair(left, right, number);
      return number != last;
    });
    return true;
  }

  void pair(const Record& left, const Record& right, std::size_t number) {
    is_matched_[number] = true;
    if (gives_pairs(out_.kind())) out_.add_pair(left.key, left.value, right.value);
  }

  MergeOrder order_;
  std::optional<KeepMatch> keep_;
  MatchWriter& out_;
  RecordGroup copies_;
  std::vector<Record> views_;
  std::vector<bool> is_matched_;
  LastingRecords lasting_;
  AscendingSide<> left_;
  AscendingSide<> right_;
};

}  // namespace mrjoin::detail

// A backward as-of join of two sides whose times ascend. It keeps the latest right row of each
// group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/join/merge/ascending_side.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class TimeMerge {
 public:
  TimeMerge(const Sides<SourcePtr>& sides, const JoinSettings& settings, MergeOrder order,
            Task& task, MatchWriter& out)
      : order_(std::move(order)),
        rule_(settings.inexact->rule()),
        task_(task),
        out_(out),
        memory_(environment_of(task).budget()),
        left_(*sides.left, JoinSide::left, order_, task, out),
        right_(*sides.right, JoinSide::right, order_, task, out, [this] { copy_fresh_rows(); }) {}

  void run() {
    const auto is_in_time = [&] {
      const int order = order_.compare(right_.parts().low, left_.parts().low);
      return order < 0 || (order == 0 && !rule_.is_strict);
    };
    right_.next();
    for (left_.next(); left_; left_.next()) {
      for (; right_ && is_in_time(); right_.next()) take_right();
      out_.settle(*left_, pair_left());
    }
    for (const Latest& latest : latest_) out_.settle(latest.record, latest.is_matched);
    right_.settle_rest();
    out_.flush();
  }

 private:
  struct Latest {
    Record record;  // a view of the current page while it is fresh, and then of `copy`
    std::size_t group_size = 0;
    std::size_t position_size = 0;
    bool is_matched = false;
    bool is_fresh = false;
    std::string copy;

    std::string_view group() const { return {record.key.data(), group_size}; }
    std::string_view position() const {
      return record.key.substr(record.key.size() - position_size);
    }
  };

  // Returns the group's slot, which is empty if it has no row yet.
  [[gnu::always_inline]] Latest*& slot_of(std::string_view group) {
    for (std::uint64_t at = hash_bytes(group);; ++at) {
      Latest*& slot = slots_[at & (slots_.size() - 1)];
      if (slot == nullptr || equal_bytes(slot->group(), group)) return slot;
    }
  }

  [[gnu::noinline]] void grow_slots() {
    reserve(slots_.size() * (sizeof(Latest) / 2 + 3 * sizeof(void*)));
    slots_.assign(2 * slots_.size(), nullptr);
    for (Latest& latest : latest_) slot_of(latest.group()) = &latest;
  }

  [[gnu::always_inline]] void take_right() {
    const KeyParts& key = right_.parts();
    if (2 * latest_.size() == slots_.size()) grow_slots();
    Latest*& slot = slot_of(key.group);
    if (slot == nullptr) {
      slot = &latest_.emplace_back();
    } else if (!rule_.takes_last() && slot->position() == key.low) {
      return out_.settle(*right_, false);
    } else {
      out_.settle(slot->record, slot->is_matched);
    }
    Latest& latest = *slot;
    latest.record = *right_;
    latest.group_size = key.group.size();
    latest.position_size = key.low.size();
    latest.is_matched = false;
    if (!std::exchange(latest.is_fresh, true)) fresh_.push_back(&latest);
  }

  [[gnu::always_inline]] bool pair_left() {
    Latest* const found = slot_of(left_.parts().group);
    if (found == nullptr) return false;
    Latest& latest = *found;
    if (rule_.has_tolerance && !rule_.layout->is_within(latest.position(), left_.parts().low)) {
      return false;
    }
    return latest.is_matched = out_.pair(*left_, latest.record);
  }

  void copy_fresh_rows() {
    for (Latest* const latest : fresh_) {
      Record& record = latest->record;
      const std::size_t before = latest->copy.capacity();
      const std::string_view copy = latest->copy.assign(record.key.data(), stored::end_of(record));
      reserve(latest->copy.capacity() - before);
      record.value = copy.substr(record.key.size());
      record.key = copy.substr(0, record.key.size());
      latest->is_fresh = false;
    }
    fresh_.clear();
  }

  void reserve(std::size_t bytes) {
    if (bytes == 0 || memory_.grow(bytes)) return;
    throw BudgetError(message("an as-of merge keeps the latest right row of each key, and ",
                              latest_.size(), " of them do not fit the budget of ",
                              readable_size(resources_of(task_).budget), ": raise ", Option::memory,
                              ", or use ", Option::shuffling_strategy));
  }

  MergeOrder order_;
  const InexactRule& rule_;
  Task& task_;
  MatchWriter& out_;
  MemoryReservation memory_;
  std::deque<Latest> latest_;
  std::vector<Latest*> slots_ = std::vector<Latest*>(64);  // a hash table, at most half full
  std::vector<Latest*> fresh_;
  AscendingSide<> left_;
  AscendingSide<> right_;
};

}  // namespace mrjoin::detail

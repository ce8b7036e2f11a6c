// Finds the partners of one left row in an index of the right side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/join/inexact/end_tree.hpp"

namespace mrjoin::detail {

// Each right row has these two bits.
enum class RowMark : std::uint8_t {
  matched = 1,
  node_matched = 2,  // all the rows under its `EndNode` are matched
};

// The position that a left row looks for among the low ends of its group.
struct SoughtPosition {
  SoughtPosition() = default;
  SoughtPosition(const KeyParts& key)
      : bytes(key.high), prefix(high_prefix(key)) {}  // NOLINT(*-explicit-*)

  std::string_view bytes;
  std::uint64_t prefix = 0;
};

// Each worker has its own. `Rows` is its view of an index, with these functions:
//
//   low_prefix(row), node(row)
//   record(row)                    which is valid until any of these three is called again
//   result(row)                    the record without its row id, valid until `out` is next flushed
//   mark(row, bit), is_marked(row, bit)
template <class Rows, class Out = MatchWriter>
class PartnerSearch {
 public:
  PartnerSearch(const InexactRule& rule, Rows& rows, Out& out)
      : rule_(rule),
        layout_(*rule.layout),
        rows_(rows),
        out_(out),
        takes_last_(rule.takes_last()),
        prefix_is_whole_(!rule.has_intervals && layout_.positions_end_themselves()),
        direction_(
            rule.as_of.value_or(takes_last_ ? AsOfDirection::backward : AsOfDirection::forward)) {}

  // Returns the first row of the group that starts too late for the key, or for a search forward
  // the first that does not start too early. The rows with the key's prefix must be among `near`.
  [[gnu::always_inline]] std::size_t boundary(const KeyParts& key, RowRange group, RowRange near) {
    if (!key.has_high) return group.end;
    const bool excludes_equal = rule_.has_intervals
                                    ? key.is_half_open
                                    : (direction_ == AsOfDirection::forward) != rule_.is_strict;
    return bound(near, key, excludes_equal);
  }

  // Pairs and settles the left row.
  [[gnu::always_inline]] void join(const Record& left, const KeyParts& key, RowRange group,
                                   std::size_t boundary) {
    left_ = &left;
    key_ = &key;
    group_ = group;
    if (rule_.has_intervals && !rule_.keep) return out_.settle(left, pair_overlapping(boundary));
    const std::size_t row = rule_.has_intervals ? keep_overlapping(boundary) : closest(boundary);
    if (row != none) pair(row);
    out_.settle(left, row != none);
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  KeyParts key_of(std::size_t row) {
    KeyParts key;
    layout_.split_right(rows_.record(row).key, key);
    return key;
  }

  // Returns the first row whose low end is above the position, or with `excludes_equal` not below
  // it.
  [[gnu::always_inline]] std::size_t bound(RowRange range, SoughtPosition position,
                                           bool excludes_equal) {
    std::size_t first = range.begin;
    for (std::size_t count = range.end - first; count > 0;) {
      const std::size_t half = count / 2;
      first += (count - half) & (0 - std::size_t{rows_.low_prefix(first + half) < position.prefix});
      count = half;
    }
    if (first == range.end || rows_.low_prefix(first) != position.prefix) return first;
    return bound_among_ties({first, range.end}, position, excludes_equal);
  }

  [[gnu::noinline]] std::size_t bound_among_ties(RowRange range, SoughtPosition position,
                                                 bool excludes_equal) {
    const auto is_before = [&](std::size_t row) {
      if (rows_.low_prefix(row) != position.prefix) return false;
      if (prefix_is_whole_ && position.bytes.size() <= 8) return !excludes_equal;
      const KeyParts key = key_of(row);
      return !key.has_low ||
             (excludes_equal ? key.low < position.bytes : key.low <= position.bytes);
    };
    while (range.begin < range.end) {
      const std::size_t middle = range.begin + (range.end - range.begin) / 2;
      is_before(middle) ? range.begin = middle + 1 : range.end = middle;
    }
    return range.begin;
  }

  [[gnu::always_inline]] bool accepts(std::size_t row) {
    return !out_.has_predicate() ||
           out_.accepts(*left_, {{}, without_row_id(rows_.record(row).value)});
  }

  [[gnu::always_inline]] void pair(std::size_t row) {
    rows_.mark(row, RowMark::matched);
    if (!gives_pairs(out_.kind())) return;
    out_.add_pair(left_->key, left_->value, rows_.result(row).value);
  }

  // These serve as-of joins, and `keep` with equal keys, whose rows all have the same empty
  // position.

  [[gnu::always_inline]] std::size_t closest(std::size_t boundary) {
    if (direction_ == AsOfDirection::forward) return closest_after(boundary);
    const std::size_t before = closest_before(boundary);
    if (direction_ == AsOfDirection::backward) return before;
    if (rule_.is_strict) boundary = bound({boundary, group_.end}, *key_, false);
    return nearer(before, closest_after(boundary));
  }

  [[gnu::always_inline]] std::size_t closest_before(std::size_t boundary) {
    for (std::size_t row = boundary; row-- > group_.begin;) {
      if (rule_.has_tolerance && !layout_.is_within(key_of(row).low, key_->low)) break;
      if (accepts(row)) return takes_last_ ? row : first_of_ties(row);
    }
    return none;
  }

  std::size_t closest_after(std::size_t boundary) {
    for (std::size_t row = boundary; row < group_.end; ++row) {
      if (rule_.has_tolerance && !layout_.is_within(key_->low, key_of(row).low)) break;
      if (accepts(row)) return takes_last_ ? last_of_ties(row) : row;
    }
    return none;
  }

  // These two take an accepted row, and return the first or the last accepted row with the same
  // position.

  std::size_t first_of_ties(std::size_t row) {
    if (row == group_.begin || rows_.low_prefix(row - 1) != rows_.low_prefix(row)) return row;
    std::size_t first = bound({group_.begin, row}, held_position(row), true);
    while (first < row && !accepts(first)) ++first;
    return first;
  }

  std::size_t last_of_ties(std::size_t row) {
    if (row + 1 == group_.end || rows_.low_prefix(row + 1) != rows_.low_prefix(row)) return row;
    std::size_t last = bound({row, group_.end}, held_position(row), false) - 1;
    while (last > row && !accepts(last)) --last;
    return last;
  }

  std::size_t nearer(std::size_t before, std::size_t after) {
    if (before == none || after == none) return std::min(before, after);
    const std::string_view earlier = held_position(before).bytes;
    return layout_.is_later_nearer(earlier, key_->low, key_of(after).low) ? after : before;
  }

  SoughtPosition held_position(std::size_t row) {
    KeyParts key;
    key.set_point(hold(key_of(row).low));
    return key;
  }

  // Returns a copy that survives the reading of other rows, and is valid until the next call.
  std::string_view hold(std::string_view bytes) {
    held_.clear();
    held_.append(bytes);
    return held_.view();
  }

  // These serve intervals. All rows before the boundary start early enough, so only their ends are
  // in question.

  [[gnu::always_inline]] bool reaches(std::uint64_t end_prefix, std::size_t row) {
    return end_prefix != low_prefix_ ? end_prefix > low_prefix_ : reaches_exactly(row);
  }

  [[gnu::noinline]] bool reaches_exactly(std::size_t row) {
    const KeyParts key = key_of(row);
    return !key.has_high || !key_->has_low ||
           (key.is_half_open ? key.high > key_->low : key.high >= key_->low);
  }

  // Calls `visit(row, node, rows under it)` for each node that has a row which reaches the left
  // one. If that returns true, it has dealt with all those rows, and otherwise with the node's own.
  // A row that is visited apart from its node has 0 rows under it.
  template <class Visit>
  [[gnu::always_inline]] void for_each_node(std::size_t boundary, Visit visit) {
    low_prefix_ = low_prefix(*key_);
    for (std::size_t count = boundary - group_.begin; count > 0;) {
      const std::size_t row = group_.begin + count - 1;
      const EndNode node = rows_.node(row);
      const std::size_t latest = row - node.latest_back;
      bool is_done = !reaches(node.latest_end, latest) || visit(row, node, rows_under(count));
      // One long interval among short ones needs no search.
      if (!is_done && node.second_end < low_prefix_) {
        if (latest != row) visit(latest, EndNode{.own_end = node.latest_end}, 0);
        is_done = true;
      }
      if (node.earlier_end < low_prefix_) return;
      count -= is_done ? rows_under(count) : 1;
    }
  }

  [[gnu::always_inline]] bool pair_overlapping(std::size_t boundary) {
    if (boundary == group_.begin) return false;
    // Most often only the last interval that has begun can be open.
    low_prefix_ = low_prefix(*key_);
    const EndNode& node = rows_.node(boundary - 1);
    if (node.earlier_end >= low_prefix_) return pair_all_overlapping(boundary);
    if (!reaches(node.own_end, boundary - 1) || !accepts(boundary - 1)) return false;
    pair(boundary - 1);
    return true;
  }

  bool pair_all_overlapping(std::size_t boundary) {
    const bool only_marks = !gives_pairs(out_.kind());
    bool matched = false;
    for_each_node(boundary, [&](std::size_t row, const EndNode& node, std::size_t rows) {
      if (only_marks && rows > 0 && (matched || !out_.has_predicate()) &&
          is_node_matched(row, rows)) {
        return matched = true;
      }
      if (reaches(node.own_end, row) && accepts(row)) {
        pair(row);
        matched = true;
      }
      return false;
    });
    return matched;
  }

  // Returns whether all rows under the node are matched, so that a semi join does not visit nested
  // intervals again for each left row.
  bool is_node_matched(std::size_t row, std::size_t rows) {
    if (rows_.is_marked(row, RowMark::node_matched)) return true;
    if (!rows_.is_marked(row, RowMark::matched)) return false;
    for (std::size_t back = 1; back < rows; back *= 2) {
      if (!rows_.is_marked(row - back, RowMark::node_matched)) return false;
    }
    rows_.mark(row, RowMark::node_matched);
    return true;
  }

  std::size_t keep_overlapping(std::size_t boundary) {
    std::size_t kept = none;
    const auto is_better = [&](std::size_t row) {
      return kept == none ||
             (row_id_of(rows_.record(row).value.data()) > held_.view()) == takes_last_;
    };
    const auto keep_if_partner = [&](std::size_t row) {
      if (!reaches(rows_.node(row).own_end, row) || !accepts(row)) return false;
      hold(row_id_of(rows_.record(kept = row).value.data()));
      return true;
    };
    for_each_node(boundary, [&](std::size_t row, const EndNode& node, std::size_t /*rows*/) {
      const std::uint32_t back = takes_last_ ? node.last_back : node.first_back;
      if (back != unknown_back && (!is_better(row - back) || keep_if_partner(row - back))) {
        return true;
      }
      if (back != 0 && is_better(row)) keep_if_partner(row);
      return false;
    });
    return kept;
  }

  const InexactRule& rule_;
  const KeyLayout& layout_;
  Rows& rows_;
  Out& out_;
  bool takes_last_;
  bool prefix_is_whole_;  // a position of up to eight bytes is known from its prefix alone
  AsOfDirection direction_;
  ByteBuffer held_;

  // These describe the current left row.
  const Record* left_ = nullptr;
  const KeyParts* key_ = nullptr;
  std::uint64_t low_prefix_ = 0;
  RowRange group_;
};

// Call this once all left rows have been joined.
template <class Rows>
void settle_right_rows(Rows& rows, RowRange range, MatchWriter& out) {
  for (std::size_t row = range.begin; row < range.end; ++row) {
    const bool matched = rows.is_marked(row, RowMark::matched);
    if (out.needs_record(JoinSide::right, matched)) {
      out.settle(rows.result(row), matched);
    } else {
      out.count(JoinSide::right, matched ? 1 : 0, matched ? 0 : 1);
    }
  }
  out.flush();
}

}  // namespace mrjoin::detail

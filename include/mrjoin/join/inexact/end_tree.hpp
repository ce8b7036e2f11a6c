// Finds the intervals that reach a position, among those of a group that start before it.
//
// It is a Fenwick tree. Counted from 1, row k has a node that sums up the rows from it backward, as
// many as the lowest set bit of k says. A search walks backward, and leaps over any node whose
// intervals all end too early:
//
//   row     1   2   3   4   5   6   7   8
//   node    -   |   -   |   -   |   -   |
//           ----+       |   ----+       |
//           ------------+               |
//           ----------------------------+
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/join/inexact/right_rows.hpp"

namespace mrjoin::detail {

struct EndNode {
  // These four are prefixes of positions, as `high_prefix` gives them.
  std::uint64_t own_end = 0;
  std::uint64_t earlier_end = 0;  // the latest end among the group's rows before this one
  std::uint64_t latest_end = 0;
  std::uint64_t second_end = 0;  // the second latest end under this node
  // These count back from the node's own row, to the row that ends last, and to the rows that are
  // first and last in the input.
  std::uint32_t latest_back = 0;
  std::uint32_t first_back = 0;
  std::uint32_t last_back = 0;
  std::uint32_t unused = 0;  // so that a stored node has no padding
};

inline constexpr std::uint32_t unknown_back = UINT32_MAX;

// Points need no stored tree, since none of the rows before one ends later.
inline EndNode node_of_point(std::uint64_t prefix) {
  return {prefix, prefix, prefix, prefix, 0, unknown_back, unknown_back};
}

inline constexpr int tallest_node = 31;

inline std::size_t rows_under(std::size_t node) {
  return std::min(node & (0 - node), std::size_t{1} << unsigned{tallest_node});
}

// Makes the node of each row. It takes one group after another, with the rows in index order.
template <OnDemand...>
class EndTreeBuilder {
 public:
  void start_group() {
    rows_ = depth_ = 0;
    earlier_end_ = 0;
  }

  EndNode add(const KeyParts& key, std::string_view row_id) {
    ++rows_;
    Summary& own = roots_.at(depth_++);
    own.end.assign(key.high);
    own.end_kind = !key.has_high ? unbounded : key.is_half_open ? open : closed;
    own.first_id = own.last_id = row_id;
    own.latest = own.first = own.last = rows_;
    own.latest_end = high_prefix(key);
    own.second_end = 0;
    return close_node(high_prefix(key), 0);
  }

  // Takes the next rows from a builder that began with them. Its rows must number a power of two,
  // and those here a multiple of that. It then corrects their nodes, for the rows before.
  void append(EndTreeBuilder& block, std::span<EndNode> nodes) {
    MRJOIN_ASSERT(block.depth_ == 1 && rows_ % block.rows_ == 0 && nodes.size() == block.rows_);
    Summary& own = roots_.at(depth_++) = std::move(block.roots_[0]);
    for (std::size_t* const row : {&own.latest, &own.first, &own.last}) *row += rows_;
    rows_ += block.rows_;
    for (EndNode& node : nodes) {
      if (node.earlier_end >= earlier_end_) break;
      node.earlier_end = earlier_end_;
    }
    earlier_end_ = nodes.back().earlier_end;
    nodes.back() = close_node(nodes.back().own_end, std::countr_zero(block.rows_));
  }

 private:
  // Merges the last root, which has that height, with those that the last row's node covers too.
  EndNode close_node(std::uint64_t own_end, int own_height) {
    const int height = std::min(std::countr_zero(rows_), tallest_node);
    for (int children = height - own_height; children > 0; --children, --depth_) {
      merge(roots_.at(depth_ - 2), roots_.at(depth_ - 1));
    }
    const Summary& all = roots_.at(depth_ - 1);
    if (height == tallest_node) --depth_;
    return {own_end,
            std::exchange(earlier_end_, std::max(earlier_end_, own_end)),
            all.latest_end,
            all.second_end,
            static_cast<std::uint32_t>(rows_ - all.latest),
            static_cast<std::uint32_t>(rows_ - all.first),
            static_cast<std::uint32_t>(rows_ - all.last)};
  }

  enum EndKind : std::uint8_t { open, closed, unbounded };

  struct Summary {
    std::string end;
    EndKind end_kind = open;
    std::size_t latest = 0;
    std::uint64_t latest_end = 0;
    std::uint64_t second_end = 0;
    std::string first_id;
    std::string last_id;
    std::size_t first = 0;
    std::size_t last = 0;
  };

  static void merge(Summary& into, Summary& next) {
    into.second_end =
        std::max({into.second_end, next.second_end, std::min(into.latest_end, next.latest_end)});
    into.latest_end = std::max(into.latest_end, next.latest_end);
    const bool by_kind =
        next.end_kind == unbounded || into.end_kind == unbounded || next.end == into.end;
    if (by_kind ? next.end_kind > into.end_kind : next.end > into.end) {
      into.end.swap(next.end);
      into.end_kind = next.end_kind;
      into.latest = next.latest;
    }
    if (next.first_id < into.first_id) {
      into.first_id.swap(next.first_id);
      into.first = next.first;
    }
    if (next.last_id > into.last_id) {
      into.last_id.swap(next.last_id);
      into.last = next.last;
    }
  }

  std::size_t rows_ = 0;
  std::uint64_t earlier_end_ = 0;
  std::array<Summary, tallest_node + 1> roots_;  // the nodes that no later one covers yet
  std::size_t depth_ = 0;
};

}  // namespace mrjoin::detail

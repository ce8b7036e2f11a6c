// The typed part of `Join::unmatched_to`.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/join/join_writer.hpp"
#include "mrjoin/mapreduce/keyed.hpp"

namespace mrjoin::detail {

// Decodes the one side that a match has.
template <JoinSide Side, class SideInput>
struct DecodeUnmatched {
  using From = Match;
  using Value = CarriedValue<SideInput>;
  using Item =
      std::conditional_t<is_keyed<SideInput>, Value, std::pair<typename SideInput::Key, Value>>;

  const Item& operator()(RecordDecoder& decoder, const Match& match) {
    const std::string_view value = Side == JoinSide::left ? match.left : match.right;
    if constexpr (is_keyed<SideInput>) {
      decoder.value(value, item);
    } else {
      decoder.key(match.key, match.null, item.first);
      decoder.value(value, item.second);
    }
    return item;
  }

  Item item{};
};

// True if the output says that it is of no use for that side's items, as a container may.
template <class Out, JoinSide Side, class SideInput>
concept RefusesSide = requires {
  requires !Out::template takes<Resolved<typename DecodeUnmatched<Side, SideInput>::Item>>;
};

// Puts the node that writes a side's unmatched rows on a join's.
using UnmatchedWriter = std::function<PlanPtr(PlanPtr)>;

template <JoinSide Side, class SideInput, class Out>
UnmatchedWriter unmatched_writer(Out output) {
  return [kept = shared<const Out>(std::move(output))](PlanPtr join) {
    const auto loop = loop_for<Out>(DecodeLoop<DecodeUnmatched<Side, SideInput>>());
    return unmatched_node(std::move(join), Side, side_output_of(loop, kept, {}));
  };
}

}  // namespace mrjoin::detail

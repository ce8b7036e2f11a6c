// The settings of a join, apart from its inputs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/join/kind.hpp"

namespace mrjoin {

class JoinStrategy;

// On which sides a key may occur only once. Null keys, which match nothing, may repeat.
enum class Cardinality : std::uint8_t { many_to_many, one_to_many, many_to_one, one_to_one };

namespace detail {

class InexactJoin;

// The order in which a merge expects keys. Each user has its own copy.
struct KeyOrder {
  // If it is empty, keys are in the order of their bytes.
  std::function<int(std::string_view a, std::string_view b)> compare{};
  // If it is set, it ends the message about two keys that are out of order.
  std::function<std::string(std::string_view earlier, std::string_view later)> advice{};
};

struct JoinSettings {
  JoinKind kind = JoinKind::inner;
  std::shared_ptr<const JoinStrategy> strategy{};
  Cardinality cardinality = Cardinality::many_to_many;
  std::uint64_t max_rows = UINT64_MAX;
  // If set, it decides from their values whether two records with equal keys are partners. Each
  // task has its own copy.
  std::function<bool(std::string_view left, std::string_view right)> predicate{};
  // Turns an encoded key into text for people.
  std::function<std::string(JoinSide side, std::string_view key)> key_text{};
  KeyOrder key_order{};
  // This is null unless partners depend on more than equal keys.
  std::shared_ptr<const InexactJoin> inexact{};
  // Tells whether a key has a NaN where the join needs an order. It is null if no key can.
  Sides<bool (*)(std::string_view key)> has_nan{};
  // If this is set, the result will be sorted unless it is `in_input_order`, and each right value
  // starts with its row id.
  bool prefers_input_order = false;
  // For these sides, each unmatched row also becomes a match that `is_set_aside`.
  Sides<bool> sets_unmatched_aside{};
};

}  // namespace detail

}  // namespace mrjoin

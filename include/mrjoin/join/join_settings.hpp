// All that a join is told, apart from its inputs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/engine/runner.hpp"
#include "mrjoin/join/kind.hpp"

namespace mrjoin {

class JoinStrategy;
struct Match;

// On which sides a key may occur only once. Null keys, which match nothing, may repeat.
enum class Cardinality : std::uint8_t { many_to_many, one_to_many, many_to_one, one_to_one };

namespace detail {

struct JoinSettings;
class JoinTable;
class KeyLayout;

// Something that reads both sides before the strategy does. It is an object, rather than a flag, so
// that a program has only those that it uses.
class SideCheck : public Interface {
 public:
  // Leaves sources of the same rows in their place.
  virtual void run(Sides<SourcePtr>& sides, const JoinSettings& settings, Runner& runner) = 0;
  virtual std::string explain() const = 0;
  // Throws if it cannot work there.
  virtual void check_runner(Runner& /*runner*/) const {}
};

// Puts the rows of a plan's last join in an order.
class RowOrdering : public Interface {
 public:
  using Rows = std::shared_ptr<BasicSource<Match>>;

  // `is_in_left_order` says that all joins of the plan have kept that.
  virtual Rows apply(Rows rows, bool is_in_left_order, Runner& runner) const = 0;
  virtual std::string explain() const = 0;
};

struct JoinSettings {
  JoinKind kind = JoinKind::inner;
  std::shared_ptr<const JoinStrategy> strategy{};
  std::uint64_t max_rows = UINT64_MAX;
  // Of a left and a right record with equal keys. Each task has its own copy.
  std::function<bool(std::string_view left, std::string_view right)> predicate{};
  // An encoded key, for people.
  std::function<std::string(JoinSide side, std::string_view key)> key_text{};
  // Takes keys apart. Null if whole keys must be equal.
  std::shared_ptr<const KeyLayout> key_layout{};
  // Whether a key has a NaN where the join needs an order. Null if none can.
  Sides<bool (*)(std::string_view key)> has_nan{};
  // They run in this order. Either may be null.
  std::shared_ptr<SideCheck> diagnosis{};
  std::shared_ptr<SideCheck> validation{};
  // Setting it asks the strategy to keep the left order. It sorts the rows of each key, in a table
  // of the right side, into the order of their input.
  void (*order_partners)(const JoinTable& table) = nullptr;
  std::shared_ptr<const RowOrdering> ordering{};  // may be null
};

}  // namespace detail

}  // namespace mrjoin

// What makes a left and a right row partners, where that is more than equal keys.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/join/join_settings.hpp"

namespace mrjoin {

enum class AsOfDirection : std::uint8_t {
  backward,  // the latest at or before the left row's time
  forward,   // the earliest at or after it
  nearest,   // the nearer of those two, or the earlier if they are as near
};

// Which of a left row's partners to keep, by the order of the right input.
enum class KeepMatch : std::uint8_t { first, last };

struct Match;

namespace detail {

// An encoded key, taken apart. Its `group` must equal a partner's. The rest is an interval of
// positions, which order as their bytes do. A point has the same position as both ends.
struct KeyParts {
  // GCC would turn `low = high = position` into a wide load of what it has just stored, which
  // stalls.
  void set_point(std::string_view position) {
    low = {position.data(), position.size()};
    high = {position.data(), position.size()};
  }

  bool is_reversed() const {
    return has_low && has_high && low.data() != high.data() && low > high;
  }
  bool is_empty() const {
    return is_reversed() || (is_half_open && has_low && has_high && low == high);
  }

  std::string_view group{};
  std::string_view low{};
  std::string_view high{};
  bool has_low = true;
  bool has_high = true;
  bool is_half_open = false;
};

// Takes encoded keys apart. Subclasses know the types of the keys, and this base class makes the
// whole key the group.
class KeyLayout : public Interface {
 public:
  // The key must not be null. The parts point into it, or into `scratch`.
  virtual void split_right(std::string_view key, KeyParts& parts) const { parts.group = key; }
  virtual void split_left(std::string_view key, KeyParts& parts, ByteBuffer& /*scratch*/) const {
    split_right(key, parts);
  }

  // Returns true for a key that has a NaN where it needs an order.
  virtual bool is_unordered(std::string_view /*right_key*/) const { return false; }

  // Returns true if no position is a prefix of another.
  virtual bool positions_end_themselves() const { return true; }

  // These two take positions in ascending order.
  virtual bool is_within(std::string_view /*earlier*/, std::string_view /*later*/) const {
    return true;
  }
  virtual bool is_later_nearer(std::string_view /*earlier*/, std::string_view /*point*/,
                               std::string_view /*later*/) const {
    return false;
  }
};

struct InexactRule {
  bool has_positions() const { return as_of || has_intervals; }

  // Returns true if ties go to the last right row.
  bool takes_last() const {
    return keep ? keep == KeepMatch::last : as_of != AsOfDirection::forward;
  }

  std::shared_ptr<const KeyLayout> layout{};  // null if keys need only be equal
  bool has_intervals = false;
  std::optional<AsOfDirection> as_of{};
  bool has_tolerance = false;
  std::optional<KeepMatch> keep{};
  bool is_strict = false;  // in an as-of join, an equal position is no partner
};

inline std::string_view name_of(const InexactRule& rule) {
  return rule.as_of           ? "an as-of join"
         : rule.has_intervals ? "a join on intervals"
                              : "a join that keeps one partner";
}

struct Caching;
class EngineRunner;
class RunningJoin;

// Runs a join by a rule, for a built-in strategy. It is abstract so that only programs with such a
// join compile it.
class InexactJoin : public Interface {
 public:
  virtual const InexactRule& rule() const = 0;
  virtual std::shared_ptr<BasicSource<Match>> join(Sides<SourcePtr> sides, Caching caching,
                                                   RunningJoin& state,
                                                   EngineRunner& runner) const = 0;
  virtual std::string explain(std::uint64_t right_bytes, Caching caching, const RunningJoin& state,
                              EngineRunner& runner) const = 0;
};

}  // namespace detail

}  // namespace mrjoin

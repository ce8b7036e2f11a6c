#pragma once

#include <string>
#include <utility>

#include "mrjoin/join/kind.hpp"

namespace mrjoin {

namespace detail {
class RunningJoin;
}

// One join in one run, as a strategy sees it. It outlives the source that the strategy returns.
class JoinState {
 public:
  JoinKind kind() const { return kind_; }

  // Tells the report which strategy runs, and why.
  void describe(std::string strategy, std::string reason = {}) {
    strategy_ = std::move(strategy);
    reason_ = std::move(reason);
  }

 private:
  friend class detail::RunningJoin;  // the only subclass

  explicit JoinState(JoinKind kind) : kind_(kind) {}

  JoinKind kind_;
  std::string strategy_ = "custom";
  std::string reason_;
};

}  // namespace mrjoin

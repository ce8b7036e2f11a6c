#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/join/join_settings.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin {

// One join in one run. It outlives the source that the strategy returns.
class JoinState {
 public:
  explicit JoinState(detail::JoinSettings settings) : settings_(std::move(settings)) {}

  JoinKind kind() const { return settings_.kind; }

  // For the report: which strategy runs, and why.
  void describe(std::string strategy, std::string reason = {}) {
    strategy_ = std::move(strategy);
    reason_ = std::move(reason);
  }

  // The rest is for the engine.

  const detail::JoinSettings& settings() const { return settings_; }

  // Any task may call these three.
  void add_rows_out(std::uint64_t rows);

  void add_tally(JoinSide side, const detail::SideTally& tally);

  // Keeps the key as an example, unless `tally` has it.
  void sample(JoinSide side, std::string_view key, detail::SideTally& tally) const;

  // For a side of which no task can tell whether its rows have partners.
  void count_rows_alone(JoinSide side, std::uint64_t rows) { rows_alone_[side] = rows; }

  // Promises that the rows come in the order of the left side, and a row's partners in the right's.
  void declare_left_order() { is_in_left_order_ = true; }
  bool is_in_left_order() const { return is_in_left_order_; }

  // These three are for when no task is running.
  std::uint64_t rows_out() const { return rows_out_; }
  const detail::SideTally& tally(JoinSide side) const { return tallies_[side]; }

  UpstreamJoin report() const;

 private:
  SideReport side_report(JoinSide side) const;

  detail::JoinSettings settings_;
  std::string strategy_ = "custom";
  std::string reason_;
  bool is_in_left_order_ = false;
  std::atomic<std::uint64_t> rows_out_ = 0;
  std::mutex mutex_;
  detail::Sides<detail::SideTally> tallies_;
  detail::Sides<std::optional<std::uint64_t>> rows_alone_;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/join_state-inl.hpp"
#endif

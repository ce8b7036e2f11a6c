#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/strategies/auto_join.hpp"
#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/item_view.hpp"
#include "mrjoin/mapreduce/joined.hpp"
#include "mrjoin/mapreduce/typed_key_layout.hpp"
#include "mrjoin/mapreduce/unmatched.hpp"
#include "mrjoin/mapreduce/verbs/summary_step.hpp"

namespace mrjoin {

// Two inputs, joined on their keys. `inner_join` and its siblings below make one. Its items are
// `Joined`. Their order is not defined, except that a map-side join keeps that of its streamed
// side.
template <JoinKind Kind, class LeftInput, class RightInput>
class Join : public PipelineStep<Join<Kind, LeftInput, RightInput>,
                                 typename detail::DecodeMatch<Kind, LeftInput, RightInput>::Item,
                                 JoinReport> {
  using Decode = detail::DecodeMatch<Kind, LeftInput, RightInput>;
  template <JoinSide Side>
  using SideInput = std::conditional_t<Side == JoinSide::left, LeftInput, RightInput>;
  using LeftKey = typename Decode::LeftKey;
  using RightKey = typename Decode::RightKey;
  using Layout = detail::TypedKeyLayout<LeftKey, RightKey>;
  static constexpr bool has_intervals =
      detail::KeyShape<LeftKey>::is_interval || detail::KeyShape<RightKey>::is_interval;
  static_assert(!has_intervals || detail::meets_interval<LeftKey, RightKey>(),
                "mrjoin: one key ends in a KeyInterval<T>, so the other must have the same fields "
                "before that, and end in a T or a KeyInterval<T>");
  static_assert(
      has_intervals || std::same_as<detail::Owning<LeftKey>, detail::Owning<RightKey>>,
      "mrjoin: the two sides have different key types: give both the same Key in Mapper<Record, "
      "Key, Value> or Context<Key, Value>, or cast it in keyed's function");

 public:
  template <std::derived_from<JoinStrategy> Strategy>
  Join(LeftInput left, RightInput right, Strategy strategy, JoinKind kind = Kind)
      : left_(std::move(left)),
        right_(std::move(right)),
        settings_{.kind = kind,
                  .strategy = detail::shared_as<const JoinStrategy, Strategy>(std::move(strategy)),
                  .key_text = detail::side_key_text<LeftKey, RightKey>} {
    if constexpr (has_intervals) Layout::add_to(settings_, {.has_intervals = true});
  }

  // Makes this an as-of join. All fields of the key but the last must be equal. Of the right rows
  // for which they are, a left row gets the one that is closest to it in that last field. Ties go
  // to the last in the right input, but for `forward` to the first.
  Join& as_of(typename Layout::Options options = {}) {
    static_assert(!has_intervals,
                  "mrjoin: as_of needs keys that end in a point, and not in a KeyInterval");
    Layout::add_to(settings_, Layout::rule_for(options), Layout::tolerance_of(options));
    return *this;
  }

  // Gives each left row at most one partner. With `as_of`, it chooses among those of the closest
  // time.
  Join& keep(KeepMatch which) {
    detail::add_rule(settings_, {.keep = which});
    return *this;
  }

  // Rows with equal keys are partners only if `predicate(left, right)` holds of their values, as
  // with SQL's ON: one that loses all its partners is unmatched. It may be asked twice of a pair.
  // After several calls, all the predicates must hold.
  template <class Predicate>
  Join& on(Predicate predicate) {
    using Left = detail::CarriedValue<LeftInput>;
    using Right = detail::CarriedValue<RightInput>;
    settings_.predicate = [earlier = std::move(settings_.predicate),
                           predicate = std::move(predicate), decoder = detail::RecordDecoder(),
                           left = Left{}, right = Right{}](std::string_view left_bytes,
                                                           std::string_view right_bytes) mutable {
      if (earlier && !earlier(left_bytes, right_bytes)) return false;
      decoder.next_record();
      decoder.value(left_bytes, left);
      decoder.value(right_bytes, right);
      return static_cast<bool>(
          predicate(detail::show_to<Predicate>(left), detail::show_to<Predicate>(right)));
    };
    return *this;
  }

  // Fails with a GuardError that names a key which repeats where it may not, matched or not.
  Join& validate(Cardinality cardinality) {
    settings_.cardinality = cardinality;
    make_nodes_ = detail::validated_join_node;
    return *this;
  }

  // Fails with a GuardError rather than give more rows.
  Join& max_rows(std::uint64_t rows) {
    settings_.max_rows = rows;
    return *this;
  }

  // Also writes that side's unmatched rows to the output, whatever the kind: the items of a side
  // from `keyed`, and otherwise pairs of a key and a value. A later call for the side replaces it.
  template <JoinSide Side, class Out>
  Join& unmatched_to(Out output) {
    settings_.sets_unmatched_aside[Side] = true;
    unmatched_[Side] = detail::unmatched_writer<Side, SideInput<Side>>(std::move(output));
    return *this;
  }

  // With the side as an argument, the output is compiled for both sides' items. A container or a
  // callback that names its type need take only one's.
  template <class Out>
  Join& unmatched_to(JoinSide side, Out output) {
    using enum JoinSide;
    if constexpr (!detail::RefusesSide<Out, left, LeftInput>) {
      if (side == left) return unmatched_to<left>(std::move(output));
    }
    if constexpr (!detail::RefusesSide<Out, right, RightInput>) {
      if (side == right) return unmatched_to<right>(std::move(output));
    }
    throw UsageError(detail::message("the output of unmatched_to cannot take the ",
                                     detail::name_of(side), " side's items"));
  }

 private:
  friend typename Join::PipelineStep;

  detail::Planned<detail::DecodeLoop<Decode>> plan() const {
    detail::PlanPtr nodes = make_nodes_(
        [this](detail::RecordForm form) { return records_of(left_, form); },
        [this](detail::RecordForm form) { return records_of(right_, form); }, settings_);
    for (const JoinSide side : detail::both_sides) {
      if (unmatched_[side]) nodes = unmatched_[side](std::move(nodes));
    }
    return {std::move(nodes), {}};
  }

  LeftInput left_;
  RightInput right_;
  detail::JoinSettings settings_;
  detail::Sides<detail::UnmatchedWriter> unmatched_;
  // This is a pointer so that a program which never validates compiles no check.
  decltype(&detail::join_node) make_nodes_ = detail::join_node;
};

template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::inner, Left, Right> inner_join(Left left, Right right, Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy)};
}

template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::left, Left, Right> left_join(Left left, Right right, Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy)};
}

template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::right, Left, Right> right_join(Left left, Right right, Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy)};
}

template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::full, Left, Right> full_join(Left left, Right right, Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy)};
}

template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::left_semi, Left, Right> left_semi_join(Left left, Right right,
                                                      Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy)};
}

template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::left_anti, Left, Right> left_anti_join(Left left, Right right,
                                                      Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy)};
}

// Makes a join whose kind is chosen at run time. Both sides of its items are optional, as in a full
// join.
template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::full, Left, Right> join(JoinKind kind, Left left, Right right,
                                       Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy), kind};
}

}  // namespace mrjoin

#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/join/joined.hpp"
#include "mrjoin/join/strategies/auto_join.hpp"
#include "mrjoin/join/validate.hpp"
#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/pipeline.hpp"

namespace mrjoin {
namespace detail {

// A base, so that the state is destroyed after the source that refers to it.
struct HoldsState {
  std::shared_ptr<JoinState> state;
};

template <class Decode>
class JoinReader : public HoldsState, public DecodingReader<Decode> {
 public:
  JoinReader(std::shared_ptr<JoinState> join, const MatchSourcePtr& matches)
      : HoldsState{std::move(join)},
        DecodingReader<Decode>(
            matches, matches->ordered() ? OutputShape{true, OutputShape::Parts::one, 'm'}
                                        : OutputShape{false, OutputShape::Parts::per_worker, 'r'}) {
  }
};

inline std::string describe_size(std::uint64_t bytes) {
  return bytes == unknown_size ? "of unknown size" : "about " + readable_size(bytes);
}

}  // namespace detail

// Two inputs, joined on their keys; made by `inner_join` and its siblings below. Its items are
// `Joined`, and it can be the format of another `Input`. Their order is not defined, except that a
// map-side join keeps that of its streamed side.
template <JoinKind Kind, class LeftInput, class RightInput>
class Join : public detail::WithCache<Join<Kind, LeftInput, RightInput>> {
  using Decode = detail::DecodeMatch<Kind, LeftInput, RightInput>;
  static_assert(std::same_as<detail::Owning<typename Decode::LeftKey>,
                             detail::Owning<typename Decode::RightKey>>,
                "mrjoin: the two mappers write different key types: give both the same Key in "
                "Mapper<Record, Key, Value> or Context<Key, Value>");

 public:
  using Item = typename Decode::Item;

  template <std::derived_from<JoinStrategy> Strategy>
  Join(LeftInput left, RightInput right, Strategy strategy, JoinKind kind = Kind)
      : left_(std::move(left)),
        right_(std::move(right)),
        settings_{.kind = kind,
                  .strategy = std::make_shared<const Strategy>(std::move(strategy)),
                  .key_text = detail::key_text<typename Decode::PlainKey>} {}

  // Rows with equal keys are partners only if `predicate(left, right)` holds of their values, as
  // with SQL's ON: one that loses all its partners is unmatched. It may be asked twice of a pair.
  template <class Predicate>
  Join& on(Predicate predicate) {
    using Left = typename LeftInput::Value;
    using Right = typename RightInput::Value;
    settings_.predicate = [predicate = std::move(predicate), decoder = detail::RecordDecoder(),
                           left = Left{}, right = Right{}](std::string_view left_bytes,
                                                           std::string_view right_bytes) mutable {
      decoder.next_record();
      decoder.value(left_bytes, left);
      decoder.value(right_bytes, right);
      return static_cast<bool>(predicate(std::as_const(left), std::as_const(right)));
    };
    return *this;
  }

  // Fails with a GuardError that names a key which repeats where it may not, matched or not.
  Join& validate(Cardinality cardinality) {
    settings_.cardinality = cardinality;
    return *this;
  }

  // Fails with a GuardError rather than give more rows.
  Join& max_rows(std::uint64_t rows) {
    settings_.max_rows = rows;
    return *this;
  }

  template <class Out>
  JoinReport run(const Out& output, Options options = {}) const {
    detail::LocalRunner runner(std::move(options));
    return run(output, runner);
  }

  template <class Out>
  JoinReport run(const Out& output, Runner& runner) const {
    const auto destination = output.template open<Item>(runner.environment());
    const auto reader = open(runner);
    detail::write_items<Item>(runner, *reader, output, *destination);
    JoinReport report = reader->state->report(runner.environment().counters());
    destination->commit();
    return report;
  }

  // The plan and its reason. Of the inputs it reads only the headers.
  std::string explain(Options options = {}) const {
    detail::LocalRunner runner(std::move(options));
    return explain(runner);
  }

  std::string explain(Runner& runner) const {
    using namespace detail;
    const std::uint64_t left = detail::Access::size_hint(left_, runner);
    const std::uint64_t right = detail::Access::size_hint(right_, runner);
    const Resources& resources = runner.environment().resources();
    return message(name_of(settings_.kind), " join: the left side is ", describe_size(left),
                   ", and the right side ", describe_size(right),
                   "\nresources: ", readable_size(resources.budget), " and ",
                   counted(resources.workers, "thread"),
                   "\nstrategy: ", settings_.strategy->explain(left, right, settings_.kind, runner),
                   "\n");
  }

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::JoinReader<Decode>> open(Runner& runner) const {
    this->fill_cache(runner);
    auto state = std::make_shared<JoinState>(settings_);
    detail::Sides<SourcePtr> sides{open_side(left_, JoinSide::left, *state, runner),
                                   open_side(right_, JoinSide::right, *state, runner)};
    runner.gather(state);
    if (settings_.examine) settings_.examine(sides, runner);
    for (const JoinSide side : detail::both_sides) {
      if (!detail::must_be_unique(settings_.cardinality, side)) continue;
      sides[side] = detail::require_unique(std::move(sides[side]), side, settings_, runner);
    }
    const MatchSourcePtr matches =
        settings_.strategy->join(std::move(sides.left), std::move(sides.right), *state, runner);
    return std::make_shared<detail::JoinReader<Decode>>(std::move(state), matches);
  }

  std::uint64_t size_hint(Runner& runner) const {
    return detail::add_sizes(detail::Access::size_hint(left_, runner),
                             detail::Access::size_hint(right_, runner));
  }

  template <class AnyInput>
  static SourcePtr open_side(const AnyInput& input, JoinSide side, JoinState& state,
                             Runner& runner) {
    detail::OpenedInput opened = detail::Access::open(
        input, runner, detail::RecordForm{.side = static_cast<std::uint8_t>(side)});
    state.watch(side, std::move(opened.skipped));
    return std::move(opened.source);
  }

  LeftInput left_;
  RightInput right_;
  detail::JoinSettings settings_;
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

// For a kind that is chosen at run time. Both sides of its items are optional, as in a full join.
template <class Left, class Right, class Strategy = AutoJoin>
Join<JoinKind::full, Left, Right> join(JoinKind kind, Left left, Right right,
                                       Strategy strategy = {}) {
  return {std::move(left), std::move(right), std::move(strategy), kind};
}

}  // namespace mrjoin

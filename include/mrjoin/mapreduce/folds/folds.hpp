// The built-in folds for `aggregate` and `group_by`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/folds/basic_folds.hpp"
#include "mrjoin/mapreduce/folds/gathering_folds.hpp"
#include "mrjoin/operators/fold/fold_loop.hpp"

namespace mrjoin {

namespace detail {

// Instantiates a built-in fold for the `Value`. A user's fold is returned as it is.
template <class Value, class Fold>
auto fold_for(const Fold& fold) {
  if constexpr (requires { typename Fold::IsBuiltIn; }) {
    return fold.template of<Value>();
  } else {
    return fold;
  }
}

template <class Fold>
auto result_of(Fold& fold, const typename Fold::State& state) {
  if constexpr (requires { fold.finish(state); }) {
    return fold.finish(state);
  } else {
    return state;
  }
}

// How many parts of a fold gather their values.
template <class Fold>
inline constexpr std::size_t gatherers_in = 0;
template <class Fold>
  requires requires { Fold::gatherers; }
inline constexpr std::size_t gatherers_in<Fold> = Fold::gatherers;

template <class Fold>
constexpr FoldLoop::StateShape::Growth growth_of() {
  using enum FoldLoop::StateShape::Growth;
  if constexpr (requires { Fold::growth; }) {
    return Fold::growth;
  } else {
    return gatherers_in<Fold> > 0                                   ? steady
           : std::is_trivially_destructible_v<typename Fold::State> ? none
                                                                    : any;
  }
}

// As in SQL, empty values are passed over, and the result is empty if all are.
template <class Fold>
struct OptionalFold {
  using State = std::optional<typename Fold::State>;
  static constexpr std::size_t gatherers = gatherers_in<Fold>;

  static void add(State& state, const auto& value) {
    if (value) Fold::add(state ? *state : state.emplace(), *value);
  }
  static void merge(State& state, const State& other) {
    if (other) Fold::merge(state ? *state : state.emplace(), *other);
  }
  void set_aside(State& state, Task& task, std::size_t memory) {
    if (state) fold.set_aside(*state, task, memory);
  }
  auto finish(const State& state) {
    return state ? std::optional(fold.finish(*state)) : std::nullopt;
  }

  Fold fold{};
};

// A fold of what a function gives for each item, for `group_by`.
template <class Fold, class Function>
struct FoldOfMember {
  Fold fold;
  Function function;
};

template <template <class> class Fold, bool WrapsOptionals = true>
struct BuiltInFold {
  using IsBuiltIn = void;

  template <class Function>
  FoldOfMember<BuiltInFold, Function> operator()(Function function) const {
    return {*this, std::move(function)};
  }

  template <class Value>
  static auto of() {
    if constexpr (WrapsOptionals && Optional<Value>) {
      return OptionalFold<Fold<typename Value::value_type>>{};
    } else {
      return Fold<Value>{};
    }
  }

  const char* name;
};

template <class Rank, bool Largest>
struct ExtremeBy {
  using IsBuiltIn = void;
  static constexpr const char* name = Largest ? "max_by" : "min_by";

  template <class Value>
  ExtremeByFold<Value, Rank, Largest> of() const {
    return {rank};
  }

  Rank rank;
};

template <class Value>
decltype(auto) as_tuple(const Value& value) {
  if constexpr (TupleLike<Value>) {
    return value;
  } else {
    static_assert(Struct<Value>, "mrjoin: folds::each takes a tuple or a struct");
    return fields_of(value);
  }
}

template <class... Folds>
struct EachFold {
  using State = std::tuple<typename Folds::State...>;
  static constexpr std::size_t gatherers = (gatherers_in<Folds> + ... + 0);
  static constexpr auto growth = std::max({FoldLoop::StateShape::none, growth_of<Folds>()...});

  void add(State& state, const auto& value) {
    const auto& fields = as_tuple(value);
    for_each_index<sizeof...(Folds)>(
        [&](auto i) { std::get<i>(folds).add(std::get<i>(state), std::get<i>(fields)); });
  }
  void merge(State& state, const State& other) {
    for_each_index<sizeof...(Folds)>(
        [&](auto i) { std::get<i>(folds).merge(std::get<i>(state), std::get<i>(other)); });
  }
  void set_aside(State& state, Task& task, std::size_t memory) {
    for_each_index<sizeof...(Folds)>([&](auto i) {
      if constexpr (constexpr std::size_t own = gatherers_in<Element<i, decltype(folds)>>;
                    own > 0) {
        std::get<i>(folds).set_aside(std::get<i>(state), task, memory / gatherers * own);
      }
    });
  }
  auto finish(const State& state) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::tuple<decltype(result_of(std::get<Index>(folds), std::get<Index>(state)))...>(
          result_of(std::get<Index>(folds), std::get<Index>(state))...);
    }(std::index_sequence_for<Folds...>{});
  }

  std::tuple<Folds...> folds;
};

template <class... Folds>
struct Each {
  using IsBuiltIn = void;

  template <class Value>
  auto of() const {
    using Fields = std::remove_cvref_t<decltype(as_tuple(std::declval<const Value&>()))>;
    static_assert(std::tuple_size_v<Fields> == sizeof...(Folds),
                  "mrjoin: folds::each needs one fold for each field of the value");
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return EachFold<decltype(fold_for<Element<Index, Fields>>(std::get<Index>(folds)))...>{
          {fold_for<Element<Index, Fields>>(std::get<Index>(folds))...}};
    }(std::index_sequence_for<Folds...>{});
  }

  std::tuple<Folds...> folds;
};

}  // namespace detail

// If the values are optional, the two counts leave out those that are empty. The other folds skip
// them too, and give an optional. For `group_by`, a fold may name what it takes of each item, as in
// `folds::sum(&Sale::amount)`.
namespace folds {

// These two give a std::int64_t.
inline constexpr detail::BuiltInFold<detail::CountFold, false> count{"count"};
inline constexpr detail::BuiltInFold<detail::CountDistinctFold, false> count_distinct{
    "count_distinct"};
// Gives a std::int64_t for signed integers and a std::uint64_t for unsigned ones, or an Error if
// the sum does not fit. Gives a double for floating-point numbers, and keeps the type of a
// FixedDecimal or a duration.
inline constexpr detail::BuiltInFold<detail::SumFold> sum{"sum"};
// These two give a double.
inline constexpr detail::BuiltInFold<detail::MeanFold> mean{"mean"};
inline constexpr detail::BuiltInFold<detail::MedianFold> median{"median"};
// These take any values that have `<`.
inline constexpr detail::BuiltInFold<detail::MinFold> min{"min"};
inline constexpr detail::BuiltInFold<detail::MaxFold> max{"max"};

// These give the whole value that has the least or the largest `rank(value)`.
template <class Rank>
detail::ExtremeBy<Rank, false> min_by(Rank rank) {
  return {std::move(rank)};
}
template <class Rank>
detail::ExtremeBy<Rank, true> max_by(Rank rank) {
  return {std::move(rank)};
}

// Makes any fold take `function(item)`, for `group_by`.
template <class Function, class Fold>
detail::FoldOfMember<Fold, Function> of(Function function, Fold fold) {
  return {std::move(fold), std::move(function)};
}

// Applies one fold to each field of a tuple or a struct, and gives a tuple.
template <class... Folds>
detail::Each<Folds...> each(Folds... folds) {
  return {{std::move(folds)...}};
}

}  // namespace folds

}  // namespace mrjoin

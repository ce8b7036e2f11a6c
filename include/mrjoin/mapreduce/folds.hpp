// The built-in folds for `aggregate`.
#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/traits.hpp"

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

// `aggregate` turns this exception into an Error that names the key.
struct SumTooLarge {};

// A 128-bit integer that has a `Codec`.
struct WideInteger {
  template <OnDemand...>
  auto fields() {
    return std::tie(low, high);
  }

  __int128_t value() const { return static_cast<__int128_t>(__uint128_t{high} << 64U | low); }
  void add(__int128_t number) {
    const __uint128_t sum = static_cast<__uint128_t>(value()) + static_cast<__uint128_t>(number);
    low = static_cast<std::uint64_t>(sum);
    high = static_cast<std::uint64_t>(sum >> 64U);
  }
  void merge(const WideInteger& other) { add(other.value()); }

  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

// Keeps what each addition has rounded away, so that their order hardly matters.
struct CompensatedSum {
  template <OnDemand...>
  auto fields() {
    return std::tie(sum, lost);
  }

  double value() const { return __builtin_isfinite(sum) ? sum + lost : sum; }
  void add(double number) {
    const double before = std::exchange(sum, sum + number);
    const double added = sum - before;
    lost += (before - (sum - added)) + (number - added);
  }
  void merge(const CompensatedSum& other) {
    add(other.sum);
    lost += other.lost;
  }

  double sum = 0;
  double lost = 0;
};

template <class Value>
struct SumFold {
  static_assert(std::is_arithmetic_v<Value>,
                "mrjoin: sum and mean take numbers, and sum durations too: for a tuple, write "
                "folds::each(folds::sum, ...)");
  using State = std::conditional_t<std::floating_point<Value>, CompensatedSum, WideInteger>;

  static void add(State& state, Value value) { state.add(value); }
  static void merge(State& state, const State& other) { state.merge(other); }
  static auto finish(const State& state) {
    if constexpr (std::floating_point<Value>) {
      return state.value();
    } else {
      constexpr bool is_unsigned = std::is_unsigned_v<Value> && !std::same_as<Value, bool>;
      const auto sum =
          static_cast<std::conditional_t<is_unsigned, std::uint64_t, std::int64_t>>(state.value());
      if (sum != state.value()) throw SumTooLarge{};
      return sum;
    }
  }
};

template <class Count, class Period>
struct SumFold<std::chrono::duration<Count, Period>> : SumFold<Count> {
  using State = typename SumFold<Count>::State;

  static void add(State& state, std::chrono::duration<Count, Period> value) {
    state.add(value.count());
  }
  static auto finish(const State& state) {
    const auto count = SumFold<Count>::finish(state);
    return std::chrono::duration<std::remove_const_t<decltype(count)>, Period>(count);
  }
};

template <class Value>
struct MeanFold {
  static_assert(std::is_arithmetic_v<Value>,
                "mrjoin: mean takes numbers: of a duration, write its count()");
  using State = std::pair<typename SumFold<Value>::State, std::uint64_t>;

  static void add(State& state, Value value) {
    state.first.add(value);
    ++state.second;
  }
  static void merge(State& state, const State& other) {
    state.first.merge(other.first);
    state.second += other.second;
  }
  static double finish(const State& state) {
    return static_cast<double>(state.first.value()) / static_cast<double>(state.second);
  }
};

template <class Value>
struct CountFold {
  using State = std::int64_t;

  static void add(State& count, [[maybe_unused]] const Value& value) {
    if constexpr (Optional<Value>) {
      if (!value) return;
    }
    ++count;
  }
  static void merge(State& count, State other) { count += other; }
};

template <class Value, bool Largest>
struct ExtremeFold {
  using State = std::optional<Owning<Value>>;

  template <class From>
  static void add(State& state, const From& value) {
    if (!state || (Largest ? is_less(*state, value) : is_less(value, *state))) {
      state = Owning<Value>(value);
    }
  }
  static void merge(State& state, const State& other) {
    if (other) add(state, *other);
  }
  static Owning<Value> finish(const State& state) { return *state; }

  // NaN is above all numbers, and -0.0 below 0.0, or the result would depend on the order.
  template <class A, class B>
  static bool is_less(const A& a, const B& b) {
    if constexpr (std::floating_point<A>) {
      if (a == b) return __builtin_signbit(a) && !__builtin_signbit(b);
      return !__builtin_isnan(a) && !(a > b);
    } else {
      return a < b;
    }
  }
};

// As in SQL, empty values are passed over, and the result is empty if all are.
template <class Fold>
struct OptionalFold {
  using State = std::optional<typename Fold::State>;

  static void add(State& state, const auto& value) {
    if (value) Fold::add(state ? *state : state.emplace(), *value);
  }
  static void merge(State& state, const State& other) {
    if (other) Fold::merge(state ? *state : state.emplace(), *other);
  }
  static auto finish(const State& state) {
    return state ? std::optional(Fold::finish(*state)) : std::nullopt;
  }
};

template <class Value>
using MinFold = ExtremeFold<Value, false>;
template <class Value>
using MaxFold = ExtremeFold<Value, true>;

template <template <class> class Fold, bool WrapsOptionals = true>
struct BuiltInFold {
  using IsBuiltIn = void;

  template <class Value>
  static auto of() {
    if constexpr (WrapsOptionals && Optional<Value>) {
      return OptionalFold<Fold<typename Value::value_type>>{};
    } else {
      return Fold<Value>{};
    }
  }
};

template <class Value>
decltype(auto) as_tuple(const Value& value) {
  if constexpr (TupleLike<Value>) {
    return value;
  } else {
    static_assert(HasFields<Value>, "mrjoin: folds::each takes a tuple, or a struct with fields()");
    return fields_of(value);
  }
}

template <class... Folds>
struct EachFold {
  using State = std::tuple<typename Folds::State...>;

  void add(State& state, const auto& value) {
    const auto& fields = as_tuple(value);
    for_each_index<sizeof...(Folds)>(
        [&](auto i) { std::get<i>(folds).add(std::get<i>(state), std::get<i>(fields)); });
  }
  void merge(State& state, const State& other) {
    for_each_index<sizeof...(Folds)>(
        [&](auto i) { std::get<i>(folds).merge(std::get<i>(state), std::get<i>(other)); });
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

// If the values are optional, `count` counts those that are present. The other folds skip empty
// values, and give an optional.
namespace folds {

// Gives a std::int64_t.
inline constexpr detail::BuiltInFold<detail::CountFold, false> count;
// Gives a std::int64_t for signed integers and a std::uint64_t for unsigned ones, or an Error if
// the sum does not fit. Gives a double for other numbers, and a duration for durations.
inline constexpr detail::BuiltInFold<detail::SumFold> sum;
// Gives a double.
inline constexpr detail::BuiltInFold<detail::MeanFold> mean;
// These take any values that have `<`.
inline constexpr detail::BuiltInFold<detail::MinFold> min;
inline constexpr detail::BuiltInFold<detail::MaxFold> max;

// Applies one fold to each field of a tuple or a struct, and gives a tuple.
template <class... Folds>
detail::Each<Folds...> each(Folds... folds) {
  return {{std::move(folds)...}};
}

}  // namespace folds

}  // namespace mrjoin

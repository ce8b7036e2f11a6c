// The folds whose state has a fixed size, or is one of the values.
#pragma once

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/io/values/fixed_decimal.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// `aggregate` turns this exception into an Error that names the key.
struct SumTooLarge {};

// A 128-bit integer that has a `Codec`.
struct WideInteger {
  template <OnDemand...>
  auto fields() {
    return std::tie(low, high);
  }

  Int128 value() const { return static_cast<Int128>(UInt128{high} << 64U | low); }
  void add(Int128 number) {
    const UInt128 sum = static_cast<UInt128>(value()) + static_cast<UInt128>(number);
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

  double value() const { return is_finite(sum) ? sum + lost : sum; }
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

template <int Scale>
struct SumFold<FixedDecimal<Scale>> : SumFold<std::int64_t> {
  static void add(State& state, FixedDecimal<Scale> value) { state.add(value.units()); }
  static FixedDecimal<Scale> finish(const State& state) {
    return FixedDecimal<Scale>::from_units(SumFold<std::int64_t>::finish(state));
  }
};

template <int Scale>
struct MeanFold<FixedDecimal<Scale>> : MeanFold<std::int64_t> {
  static void add(State& state, FixedDecimal<Scale> value) {
    MeanFold<std::int64_t>::add(state, value.units());
  }
  static double finish(const State& state) {
    return static_cast<double>(state.first.value()) /
           (static_cast<double>(state.second) * static_cast<double>(power_of_ten(Scale)));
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

// NaN is above all numbers, and -0.0 below 0.0, or the result would depend on the order.
template <class A, class B>
bool is_less(const A& a, const B& b) {
  if constexpr (std::floating_point<A>) {
    if (a == b) return has_minus_sign(a) && !has_minus_sign(b);
    return !is_nan(a) && !(a > b);
  } else {
    return a < b;
  }
}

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
};

template <class Value>
using MinFold = ExtremeFold<Value, false>;
template <class Value>
using MaxFold = ExtremeFold<Value, true>;

// Keeps the value with the least or the largest `rank(value)`. Of equal ones it keeps that with the
// least encoding, so that the result does not depend on the order. Empty ranks are passed over.
template <class Value, class Rank, bool Largest>
struct ExtremeByFold {
  using State = std::optional<Owning<Value>>;
  static constexpr bool may_be_empty =
      Optional<std::remove_cvref_t<std::invoke_result_t<Rank&, const Value&>>>;

  template <class From>
  void add(State& state, const From& value) {
    if constexpr (may_be_empty) {
      if (!std::invoke(rank, value)) return;
    }
    if (!state || is_better(value, *state)) state = Owning<Value>(value);
  }
  void merge(State& state, const State& other) {
    if (other) add(state, *other);
  }
  static auto finish(const State& state) {
    if constexpr (may_be_empty) {
      return state;
    } else {
      return *state;
    }
  }

  bool is_better(const auto& value, const auto& best) {
    const auto is_below = [&](const auto& a, const auto& b) {
      if constexpr (may_be_empty) {
        return is_less(*std::invoke(rank, a), *std::invoke(rank, b));
      } else {
        return is_less(std::invoke(rank, a), std::invoke(rank, b));
      }
    };
    if (Largest ? is_below(value, best) : is_below(best, value)) return false;
    if (Largest ? is_below(best, value) : is_below(value, best)) return true;
    ByteBuffer bytes;
    Encoder(bytes, Encoding::ordered)(value);
    const std::size_t size = bytes.size();
    Encoder(bytes, Encoding::ordered)(best);
    return bytes.view().substr(0, size) < bytes.view().substr(size);
  }

  Rank rank;
};

}  // namespace mrjoin::detail

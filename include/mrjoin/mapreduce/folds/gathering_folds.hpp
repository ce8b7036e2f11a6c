// The folds that need all values of a key. A state is only a list of encoded values. In the last
// step, `set_aside` moves those to a gatherer, which can spill, and `finish` asks that.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/io/values/fixed_decimal.hpp"
#include "mrjoin/operators/fold/gatherers.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

template <class Gatherer>
struct GatheringFold {
  using State = std::string;
  static constexpr std::size_t gatherers = 1;

  static void merge(State& state, const State& other) { state += other; }

  void set_aside(State& state, Task& task, std::size_t memory) {
    if (!gatherer) {
      if constexpr (std::same_as<Gatherer, MedianFinder>) {
        gatherer = median_finder(task, memory);
      } else {
        gatherer = distinct_counter(task, memory);
      }
    }
    gatherer->add(state);
    state.clear();
  }

  std::shared_ptr<Gatherer> gatherer{};  // null in the fold that workers copy
};

template <class Value>
struct MedianFold : GatheringFold<MedianFinder> {
  static_assert(std::is_arithmetic_v<Value> || is_fixed_decimal<Value>,
                "mrjoin: median takes numbers: of a duration, write its count()");
  // A type of eight bytes that holds every value.
  using Wide = std::conditional_t<
      is_fixed_decimal<Value>, Value,
      std::conditional_t<std::floating_point<Value>, double,
                         std::conditional_t<std::is_signed_v<Value>, std::int64_t, std::uint64_t>>>;

  static void add(State& state, Value value) {
    std::array<char, 8> bytes{};
    ByteBuffer unused;
    Encoder(unused, Encoding::key, bytes.data())(static_cast<Wide>(value));
    state.append(bytes.data(), bytes.size());
  }

  double finish(const State& /*state*/) {
    const auto [low_bits, high_bits] = gatherer->finish();
    const Wide low = decoded(low_bits);
    const Wide high = decoded(high_bits);
    if constexpr (is_fixed_decimal<Value>) {
      return static_cast<double>(Int128{low.units()} + high.units()) /
             static_cast<double>(2 * power_of_ten(Value::scale));
    } else if constexpr (std::floating_point<Value>) {
      return low_bits == high_bits ? low : low / 2 + high / 2;
    } else {
      return static_cast<double>(Int128{low} + high) / 2;
    }
  }

  static Wide decoded(std::uint64_t bits) {
    bits = reverse_bytes(bits);
    Wide number{};
    RecordDecoder().value({reinterpret_cast<const char*>(&bits), sizeof bits}, number);
    return number;
  }
};

// Values are the same if they would be the same key. Empty ones do not count.
template <class Value>
struct CountDistinctFold : GatheringFold<DistinctCounter> {
  static void add(State& state, const Value& value) {
    std::array<char, 128> stack;  // NOLINT(*-member-init): only what is written is read
    ByteBuffer key({stack.data(), 64});
    ByteBuffer text({stack.data() + 64, 64});
    if_present(value, [&](const auto& present) {
      TopLevelCodec<WithoutOptional<Value>>::encode(key, present, Encoding::key);
      Encoder(text, Encoding::value)(key.view());
      state += text.view();
    });
  }

  std::int64_t finish(const State& /*state*/) {
    return static_cast<std::int64_t>(gatherer->finish());
  }
};

}  // namespace mrjoin::detail

#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "mrjoin/core/codec/record_codec.hpp"

namespace mrjoin {

// As the last field of a join's right key, it matches a left key that ends in a T which lies in it,
// or in an interval which overlaps it. One whose ends are reversed matches nothing.
template <class T>
struct KeyInterval {
  // An end that is `std::nullopt` is unbounded. If both are, the key is null.
  static KeyInterval closed(std::optional<T> first, std::optional<T> last) {
    return {std::move(first), std::move(last), false};
  }
  // Returns an interval that excludes `end`.
  static KeyInterval half_open(std::optional<T> first, std::optional<T> end) {
    return {std::move(first), std::move(end), true};
  }

  // A view and a string count as one type in a key.
  template <std::same_as<std::string> Text>
    requires std::same_as<T, std::string_view>
  operator KeyInterval<Text>() const {  // NOLINT(*-explicit-*)
    return {std::optional<Text>(low), std::optional<Text>(high), is_half_open};
  }

  std::optional<T> low{};
  std::optional<T> high{};
  bool is_half_open = false;

  auto fields() { return std::tie(low, high, is_half_open); }
  friend auto operator<=>(const KeyInterval&, const KeyInterval&) = default;
};

template <class T>
struct detail::NullRule<KeyInterval<T>> {
  static bool is_null(const KeyInterval<T>& key) { return !key.low && !key.high; }
};

template <class T>
struct detail::OwningType<KeyInterval<T>> {
  using type = KeyInterval<Owning<T>>;
};

}  // namespace mrjoin

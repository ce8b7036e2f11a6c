// Takes typed keys apart, for a join on more than equality.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/values/time_text.hpp"
#include "mrjoin/join/inexact/index_join.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/mapreduce/key_interval.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {

// `Distance` is a number, or for keys that end in a time any `std::chrono::duration`.
template <class Distance>
struct AsOfOptions {
  AsOfDirection direction = AsOfDirection::backward;
  // A right row that is farther away is no partner.
  std::optional<Distance> within{};
  // A right row of the same time is no partner.
  bool strict = false;
};

}  // namespace mrjoin

namespace mrjoin::detail {

// Gives a key's type as a tuple. A key that is not a composite is its only field.
template <class Key>
auto key_fields() {
  if constexpr (Optional<Key>) {
    return key_fields<typename Key::value_type>();
  } else if constexpr (TupleLike<Key> && EncodedByParts<Key>) {
    return std::type_identity<Key>{};
  } else if constexpr (HasFields<Key> && EncodedByParts<Key> && !is_instance<Key, KeyInterval> &&
                       !std::is_empty_v<Key>) {
    return std::type_identity<FieldsOf<Key>>{};
  } else {
    return std::type_identity<std::tuple<Key>>{};
  }
}

template <class T>
struct PositionType : std::type_identity<Owning<T>> {};
template <class T>
struct PositionType<KeyInterval<T>> : std::type_identity<Owning<T>> {};

// The type that a T is decoded as when only its end is wanted.
template <class T>
using Skipped = std::conditional_t<Text<T>, std::string_view, T>;

template <class Key>
struct KeyShape {
  using Fields = typename decltype(key_fields<Key>())::type;
  static constexpr std::size_t equal_fields =
      std::max<std::size_t>(std::tuple_size_v<Fields>, 1) - 1;
  using LastField =
      Element<equal_fields,
              std::conditional_t<std::tuple_size_v<Fields> == 0, std::tuple<Nothing>, Fields>>;
  using Last = WithoutOptional<LastField>;
  using Position = typename PositionType<Last>::type;

  static constexpr bool is_interval = is_instance<Last, KeyInterval>;
  // True if the last field's encoding has exactly `sizeof(Last)` bytes.
  static constexpr bool has_plain_width = std::is_arithmetic_v<Last> ||
                                          is_instance<Last, std::chrono::duration> ||
                                          is_instance<Last, std::chrono::time_point>;
  // True if the key is a single string, whose encoding has no terminator.
  static constexpr bool is_bare_text = Text<WithoutOptional<Key>>;

  template <std::size_t... Index>
  static std::tuple<Owning<Element<Index, Fields>>...> group_type(std::index_sequence<Index...>);
  using Group = decltype(group_type(std::make_index_sequence<equal_fields>{}));

  [[gnu::always_inline]] static void split(std::string_view key, KeyParts& parts) {
    if constexpr (!is_interval && !Optional<LastField> && has_plain_width) {
      parts.group = {key.data(), key.size() - sizeof(Last)};
      return parts.set_point({key.data() + parts.group.size(), sizeof(Last)});
    }
    Unescaped unescaped;
    Decoder in(key, Encoding::key, unescaped);
    for_each_index<equal_fields>([&](auto i) { skip<Element<i, Fields>>(in); });
    parts.group = {key.data(), position_of(in)};
    if constexpr (Optional<LastField>) skip<bool>(in);
    if constexpr (is_interval) {
      const auto take_end = [&](std::string_view& position, bool& is_bounded) {
        in(is_bounded);
        if (is_bounded) position = skip<Position>(in);
      };
      take_end(parts.low, parts.has_low);
      take_end(parts.high, parts.has_high);
      in(parts.is_half_open);
    } else {
      parts.set_point({position_of(in), key.data() + key.size()});
    }
  }

  static Position decode(std::string_view position) {
    Position value{};
    RecordDecoder().part(position, value, Encoding::key);
    return value;
  }

  static bool has_nan(std::string_view key) {
    KeyParts parts;
    split(key, parts);
    return (parts.has_low && is_nan(decode(parts.low))) ||
           (parts.has_high && is_nan(decode(parts.high)));
  }

 private:
  template <class T>
  static std::string_view skip(Decoder& in) {
    const char* const start = position_of(in);
    Skipped<T> value{};
    in(value);
    return {start, position_of(in)};
  }
};

// Gives a position as a number, if it has one. Any duration converts to a `Distance` without loss.
template <class Position>
struct Measure {
  using Distance = long double;
};
template <class Number>
  requires std::is_arithmetic_v<Number>
struct Measure<Number> {
  using Distance = long double;
  static Number of(Number position) { return position; }
};
template <class Count, class Period>
struct Measure<std::chrono::duration<Count, Period>> {
  using Distance = std::chrono::duration<long double, Period>;
  static Count of(std::chrono::duration<Count, Period> position) { return position.count(); }
};
template <class Clock, class Duration>
struct Measure<std::chrono::time_point<Clock, Duration>> : Measure<Duration> {
  static auto of(std::chrono::time_point<Clock, Duration> position) {
    return position.time_since_epoch().count();
  }
};
template <>
struct Measure<std::chrono::year_month_day> : Measure<std::chrono::sys_days> {};

template <class Position>
concept Measurable = requires(Position position) { Measure<Position>::of(position); };

template <class LeftKey, class RightKey>
class TypedKeyLayout final : public KeyLayout {
  using Left = KeyShape<LeftKey>;
  using Right = KeyShape<RightKey>;
  using Position = typename Right::Position;

 public:
  using Options = AsOfOptions<typename Measure<Position>::Distance>;

  // The rule has no layout yet.
  static InexactRule rule_for(const Options& options) {
    const bool measures = options.within || options.direction == AsOfDirection::nearest;
    if (measures && !Measurable<Position>) {
      throw UsageError("as_of: `within` and `nearest` need keys that end in a number or a time");
    }
    return {.as_of = options.direction,
            .has_tolerance = options.within.has_value(),
            .is_strict = options.strict};
  }

  static long double tolerance_of(const Options& options) {
    using Distance = typename Measure<Position>::Distance;
    const long double within = options.within.value_or(Distance(0)) / Distance(1);
    if (!(within >= 0)) throw UsageError("as_of: `within` must be 0 or more");
    return within;
  }

  static void add_to(JoinSettings& settings, InexactRule rule, long double tolerance = 0) {
    rule.layout = shared_as<const KeyLayout, TypedKeyLayout>(tolerance);
    add_rule(settings, rule);
    if constexpr (std::floating_point<Position>) settings.has_nan = {Left::has_nan, Right::has_nan};
  }

  explicit TypedKeyLayout(long double tolerance)
      : tolerance_(tolerance),
        whole_tolerance_(tolerance < 0x1p64L ? static_cast<std::uint64_t>(tolerance) : UINT64_MAX) {
  }

  void split_right(std::string_view key, KeyParts& parts) const override {
    Right::split(key, parts);
  }

  void split_left(std::string_view key, KeyParts& parts, ByteBuffer& scratch) const override {
    if constexpr (Left::is_bare_text && !Right::is_bare_text) {
      scratch.clear();
      Encoder(scratch, Encoding::key)(key);
      key = scratch.view();
    }
    Left::split(key, parts);
    if constexpr (Right::is_bare_text && !Left::is_bare_text) {
      // The ends of the interval lose their terminators, which the right keys do not have.
      scratch.clear();
      scratch.reserve(key.size() + 1);
      for (std::string_view* const end : {&parts.low, &parts.high}) {
        const std::size_t start = scratch.size();
        if (!end->empty()) scratch.append(Left::decode(*end));
        *end = scratch.view().substr(start);
      }
    }
  }

  bool is_unordered(std::string_view right_key) const override {
    if constexpr (std::floating_point<Position>) return Right::has_nan(right_key);
    return false;
  }

  bool positions_end_themselves() const override { return !Right::is_bare_text; }

  bool is_within(std::string_view earlier, std::string_view later) const override {
    const auto gap = distance(earlier, later);
    // Keys compare in their own kind of number. So a tolerance of 0.1 is rounded as floating-point
    // keys are, and the distance of two integers is never rounded.
    if constexpr (std::floating_point<decltype(gap)>) {
      return gap <= static_cast<std::remove_const_t<decltype(gap)>>(tolerance_);
    } else {
      return gap <= whole_tolerance_;
    }
  }

  bool is_later_nearer(std::string_view earlier, std::string_view point,
                       std::string_view later) const override {
    return distance(point, later) < distance(earlier, point);
  }

 private:
  // The distance of two integers is unsigned, so that it always fits.
  static auto distance(std::string_view earlier, std::string_view later) {
    if constexpr (Measurable<Position>) {
      const auto from = Measure<Position>::of(Right::decode(earlier));
      const auto to = Measure<Position>::of(Right::decode(later));
      if constexpr (std::floating_point<decltype(to)>) {
        return from == to ? 0 : to - from;  // infinities too
      } else {
        return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
      }
    } else {
      return std::uint64_t{0};
    }
  }

  long double tolerance_;
  std::uint64_t whole_tolerance_;
};

// Returns whether two keys, of which at least one ends in an interval, can be compared.
template <class LeftKey, class RightKey>
constexpr bool meets_interval() {
  using Left = KeyShape<LeftKey>;
  using Right = KeyShape<RightKey>;
  return std::same_as<typename Left::Group, typename Right::Group> &&
         std::same_as<typename Left::Position, typename Right::Position>;
}

}  // namespace mrjoin::detail

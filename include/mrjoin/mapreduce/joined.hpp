#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/io/text_output/text_writer.hpp"
#include "mrjoin/join/join_writer.hpp"

namespace mrjoin {
namespace detail {

// Returns `T{}`, but is no error for other types until it is called. Clang looks at the
// initialisers of any `Joined` that is in an optional, even if a side has no default.
template <class T>
T default_of();

template <class T>
  requires requires { T{}; }
constexpr T default_of() noexcept(noexcept(T{})) {
  return T{};
}

}  // namespace detail

// A row of a join's result. A side that the kind may leave out is an optional, and the right side
// of a semi or anti join is `Nothing`. The key is an optional where a null one can survive.
template <class Key, class Left, class Right>
struct Joined {
  Key key{};
  Left left = detail::default_of<Left>();
  Right right = detail::default_of<Right>();

  auto fields() { return std::tie(key, left, right); }
  friend auto operator<=>(const Joined&, const Joined&) = default;
};

namespace detail {

template <class Key, class Left, class Right>
inline constexpr bool is_composite<Joined<Key, Left, Right>> = true;

// Returns a key as text for messages: its fields with commas between, or its bytes if it has no
// text form.
template <class Key>
[[gnu::cold]] std::string key_text(std::string_view bytes) {
  if constexpr (is_printable<Key>()) {
    RecordDecoder decoder;
    Key key{};
    decoder.key(bytes, false, key);
    LineBuffer line(",", false);
    append_line(key, line);
    return std::string(line.bytes.view().substr(0, line.bytes.size() - 1));
  } else {
    return std::string(bytes);
  }
}

// Decodes one side's value into an object that may still hold the previous row's.
template <class T, bool MayLack>
struct DecodeSide {
  using Type = std::conditional_t<MayLack, std::optional<T>, T>;

  [[gnu::always_inline]] void operator()(RecordDecoder& decoder, std::string_view bytes,
                                         bool present, Type& to) {
    if constexpr (!MayLack) {
      decoder.value(bytes, to);
    } else if (present) {
      decoder.value(bytes, to ? *to : revive(to));
    } else if (to) {
      spare = std::move(*to);
      to.reset();
    }
  }

  [[gnu::always_inline]] T& revive(std::optional<T>& to) {
    return std::is_trivially_destructible_v<T> ? to.emplace() : to.emplace(std::move(spare));
  }

  T spare{};  // keeps the memory of strings while the side is absent
};

// Decodes a `Match` into a `Joined`.
template <JoinKind Kind, class LeftInput, class RightInput>
struct DecodeMatch {
  using From = Match;

  static constexpr bool keeps_left = gives_alone(Kind, JoinSide::left, false);
  static constexpr bool keeps_right = gives_alone(Kind, JoinSide::right, false);

  using LeftKey = WithoutOptional<typename LeftInput::Key>;
  using RightKey = WithoutOptional<typename RightInput::Key>;
  using PlainKey = std::conditional_t<std::is_same_v<LeftKey, RightKey>, LeftKey, Owning<LeftKey>>;
  // A right row by itself has no key of the left one's type, if just one of them is an interval.
  static constexpr bool may_lack_key =
      keeps_right && !std::is_same_v<Owning<LeftKey>, Owning<RightKey>>;
  using Key =
      std::conditional_t<may_lack_key || (keeps_left && Optional<typename LeftInput::Key>) ||
                             (keeps_right && Optional<typename RightInput::Key>),
                         std::optional<PlainKey>, PlainKey>;
  using Left = DecodeSide<detail::CarriedValue<LeftInput>, keeps_right>;
  using Right = std::conditional_t<gives_pairs(Kind),
                                   DecodeSide<detail::CarriedValue<RightInput>, keeps_left>,
                                   DecodeSide<Nothing, false>>;
  using Item = Joined<Key, typename Left::Type, typename Right::Type>;

  [[gnu::always_inline]] const Item& operator()(RecordDecoder& decoder, const Match& match) {
    if constexpr (may_lack_key) {
      match.has_left ? decoder.key(match.key, match.null, item.key) : item.key.reset();
    } else {
      decoder.key(match.key, match.null, item.key);
    }
    left(decoder, match.left, match.has_left, item.left);
    right(decoder, match.right, match.has_right, item.right);
    return item;
  }

  static std::string text_of_key(std::string_view bytes) { return key_text<LeftKey>(bytes); }

  Left left;
  Right right;
  Item item;
};

template <class LeftKey, class RightKey>
std::string side_key_text(JoinSide side, std::string_view bytes) {
  return (side == JoinSide::left ? key_text<LeftKey> : key_text<RightKey>)(bytes);
}

}  // namespace detail
}  // namespace mrjoin

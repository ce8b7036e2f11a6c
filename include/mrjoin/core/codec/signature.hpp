// A type's signature says how its `Codec` lays it out, such as "(i32,optional(text))". Stored files
// have it, so the names here must never change.
#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include "mrjoin/core/codec/codec.hpp"
#include "mrjoin/core/messages/message.hpp"

namespace mrjoin::detail {

// Each of the library's types that has its own Codec specialises this with a `name` and `Parts`.
template <class T>
struct NamedWrapper;

// Returns T's signature. `Around` are the structs that enclose T, the innermost first.
template <class T, class... Around>
std::string signature_of();

template <class Tuple, class... Around>
std::string signature_of_parts() {
  std::string text = "(";
  for_each_index<std::tuple_size_v<Tuple>>([&](auto i) {
    text.append(i == 0 ? "" : ",").append(signature_of<Element<i, Tuple>, Around...>());
  });
  return text += ')';
}

template <class T, class... Around>
std::string signature_of() {
  if constexpr ((std::same_as<T, Around> || ...)) {
    int depth = 0;
    static_cast<void>(((++depth, std::same_as<T, Around>) || ...));
    return "outer" + std::to_string(depth);
  } else if constexpr (std::same_as<T, bool>) {
    return "bool";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return (std::floating_point<T> ? 'f'
            : std::is_signed_v<T>  ? 'i'
                                   : 'u') +
           std::to_string(8 * sizeof(T));
  } else if constexpr (std::is_enum_v<T>) {
    return signature_of<std::underlying_type_t<T>>();
  } else if constexpr (Text<T>) {
    return "text";
  } else if constexpr (std::same_as<T, std::chrono::year_month_day>) {
    return "date";
  } else if constexpr (is_instance<T, std::chrono::duration>) {
    return message("duration(", signature_of<typename T::rep>(), ",", std::uint64_t{T::period::num},
                   "/", std::uint64_t{T::period::den}, ")");
  } else if constexpr (is_instance<T, std::chrono::time_point>) {
    using Clock = typename T::clock;
    return message(std::same_as<Clock, std::chrono::system_clock> ? "utc"
                   : std::same_as<Clock, std::chrono::local_t>    ? "local"
                                                                  : "time",
                   "(", signature_of<typename T::duration>(), ")");
  } else if constexpr (requires { NamedWrapper<T>::name; }) {
    return message(NamedWrapper<T>::name,
                   signature_of_parts<typename NamedWrapper<T>::Parts, Around...>());
  } else if constexpr (!EncodedByParts<T>) {
#ifdef __cpp_rtti
    return message("codec(", typeid(T).name(), ")");
#else
    return "codec()";
#endif

  } else if constexpr (Optional<T> || Collection<T>) {
    return message(Optional<T> ? "optional(" : "list(",
                   signature_of<typename T::value_type, Around...>(), ")");
  } else if constexpr (TupleLike<T>) {
    return signature_of_parts<T, Around...>();
  } else if constexpr (HasFields<T>) {
    return signature_of_parts<FieldsOf<T>, T, Around...>();
  } else {
    static_assert(never<T>,
                  "mrjoin: this type has no Codec, so it cannot be stored: give it `auto fields() "
                  "{ return std::tie(a, b); }`");
    return {};
  }
}

// Returns true if two signatures describe the same type. A build without RTTI cannot name a type
// that has a user's Codec, so its "codec()" matches any name.
inline bool signatures_match(std::string_view a, std::string_view b) {
  constexpr std::string_view codec = "codec(";
  while (!a.empty() && !b.empty() && a[0] == b[0]) {
    const bool is_at_codec = a.starts_with(codec) && b.starts_with(codec);
    a.remove_prefix(is_at_codec ? codec.size() : 1);
    b.remove_prefix(is_at_codec ? codec.size() : 1);
    if (!is_at_codec || !(a.starts_with(')') || b.starts_with(')'))) continue;
    a.remove_prefix(std::min(a.find(')'), a.size()));
    b.remove_prefix(std::min(b.find(')'), b.size()));
  }
  return a.empty() && b.empty();
}

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <compare>
#include <concepts>
#include <string>
#include <string_view>
#include <tuple>

#include "mrjoin/core/codec/signature.hpp"
#include "mrjoin/core/handles.hpp"

namespace mrjoin {

// A key, a value or a part of one that sorts the other way round, as "latest first" needs.
// Unlike the other types, it allocates for each record.
template <class T>
struct Descending {
  T value{};

  auto fields() { return std::tie(value); }
};

template <std::equality_comparable T>
constexpr bool operator==(const Descending<T>& a, const Descending<T>& b) {
  return a.value == b.value;
}

template <std::three_way_comparable T>
constexpr auto operator<=>(const Descending<T>& a, const Descending<T>& b) {
  return b.value <=> a.value;
}

// No ordered encoding is the start of another, so inverting its bits reverses the order.
template <class T>
struct Codec<Descending<T>> {
  static void encode(Encoder& out, const Descending<T>& from) {
    detail::ByteBuffer bytes;
    Encoder(bytes, std::max(out.encoding_, detail::Encoding::ordered))(from.value);
    out(inverted(bytes.view()));
  }

  static void decode(Decoder& in, Descending<T>& to) {
    const auto bytes = detail::shared<const std::string>(inverted(in.take_text()));
    if constexpr (detail::holds_view<T>()) in.unescaped_.push_back(bytes);
    Decoder inner(*bytes, detail::Encoding::ordered, in.unescaped_);
    limit_to(inner, bytes->data() + bytes->size());
    inner(to.value);
  }

 private:
  static std::string inverted(std::string_view bytes) {
    std::string result(bytes);
    for (char& byte : result) byte = static_cast<char>(~byte);
    return result;
  }
};

template <class T>
struct detail::NamedWrapper<Descending<T>> {
  static constexpr std::string_view name = "descending";
  using Parts = std::tuple<T>;
};

}  // namespace mrjoin

// Brings a container's element to a reducer whole, where its Codec may leave members out.
//
//   | the element, encoded | a function that copies the element | its addresses |
//
// `sort_values` orders values by the first part. A value from a mapper or a combiner has only that.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/codec/members.hpp"
#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/core/codec/signature.hpp"

namespace mrjoin::detail {

template <class T>
concept NeedsWholeElement =
    !lacks_codec<T>() && may_lose_members<T>() && std::same_as<T, Owning<T>> &&
    std::is_copy_assignable_v<T> && !requires { NamedWrapper<T>::name; };

template <class Carried>
struct WholeElement {
  const Carried& carried;
};

template <class T>
using CopyElement = void (*)(Decoder& in, T& to);

template <class T>
void decode_whole(std::string_view bytes, T& to, Encoding encoding, Unescaped& unescaped) {
  Decoder in(bytes, encoding, unescaped);
  in(to);
  if (position_of(in) == bytes.data() + bytes.size()) return;
  std::uintptr_t copy = 0;
  in(copy);
  std::bit_cast<CopyElement<T>>(copy)(in, to);
}

}  // namespace mrjoin::detail

template <class Carried>
struct mrjoin::Codec<mrjoin::detail::WholeElement<Carried>> {
  static void encode(Encoder& out, const detail::WholeElement<Carried>& from) {
    using Item = detail::Resolved<Carried>;
    const detail::CopyElement<Item> copy = [](Decoder& in, Item& to) {
      Carried carried{};
      in(carried);
      detail::assign_resolved(to, carried);
    };
    out(detail::convert<Item>(from.carried), std::bit_cast<std::uintptr_t>(copy), from.carried);
  }
};

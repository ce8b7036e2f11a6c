// Finds the parts of a key that are null in their input, though their type cannot say so.
#pragma once

#include <algorithm>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/operators/record_writer.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// A mapper's key has views of the row's fields, which are known by their address. With `Copies` it
// has copies, as a key of `keyed` does, and their text decides.
template <bool Copies = false, class T>
[[gnu::always_inline]] inline Nullness nullness_of(const T& key, const RecordWriter& writer) {
  if constexpr (Copies && std::convertible_to<const T&, std::string_view>) {
    return writer.classify_copy(key);
  } else if constexpr (std::same_as<T, std::string_view>) {
    return writer.classify(key);
  } else if constexpr (!Copies && std::same_as<T, std::optional<std::string>>) {
    return key && key->empty() ? writer.classify({}) : Nullness::value;
  } else if constexpr (Optional<T>) {
    return key ? nullness_of<Copies>(*key, writer) : Nullness::value;
  } else if constexpr (TupleLike<T>) {
    Nullness nullness = Nullness::value;
    for_each_index<std::tuple_size_v<T>>([&](auto i) MRJOIN_INLINED {
      nullness = std::max(nullness, nullness_of<Copies>(std::get<i>(key), writer));
    });
    return nullness;
  } else if constexpr (HasFields<T> && !HasNullRule<T>) {
    return nullness_of<Copies>(fields_of(key), writer);
  } else {
    return Nullness::value;
  }
}

}  // namespace mrjoin::detail

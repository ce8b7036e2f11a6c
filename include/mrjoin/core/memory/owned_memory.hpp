// Estimates how much heap memory an object owns, as far as its type shows.
#pragma once

#include <algorithm>  // for the range concepts, at half the parsing of <ranges>
#include <cstddef>
#include <iterator>
#include <tuple>
#include <type_traits>

#include "mrjoin/core/codec/record_codec.hpp"

namespace mrjoin::detail {

struct OwnedMemory {
  std::size_t bytes = 0;
  std::size_t work = 0;  // the cost of measuring, in elements visited
};

template <class T>
// NOLINTNEXTLINE(*-recursion): as deep as the object is nested
void add_owned_memory(const T& object, OwnedMemory& sum) {
  constexpr std::size_t per_allocation = 16;
  constexpr std::size_t per_node = per_allocation + 3 * sizeof(void*);
  const auto add_parts = [&](const auto&... parts) { (add_owned_memory(parts, sum), ...); };
  if constexpr (std::is_trivially_destructible_v<T>) {
    return;
  } else if constexpr (Optional<T>) {
    if (object) add_parts(*object);
  } else if constexpr (std::ranges::sized_range<const T>) {
    using Item = std::ranges::range_value_t<const T>;
    if constexpr (requires { object.capacity(); }) {
      sum.bytes += object.capacity() * sizeof(Item) + per_allocation;
    } else if constexpr (!TupleLike<T>) {
      sum.bytes += std::ranges::size(object) * (sizeof(Item) + per_node);
    }
    if constexpr (!std::is_trivially_destructible_v<Item>) {
      sum.work += std::ranges::size(object);
      for (const auto& item : object) add_parts(item);
    }
  } else if constexpr (TupleLike<T>) {
    for_each_index<std::tuple_size_v<T>>([&](auto i) { add_parts(std::get<i>(object)); });
  } else if constexpr (HasFields<T> && EncodedByParts<T>) {
    std::apply(add_parts, fields_of(object));
  } else if constexpr (!lacks_codec<T>()) {
    // Only the user's Codec knows its parts, which take more room in memory than encoded.
    ByteBuffer encoded;
    TopLevelCodec<T>::encode(encoded, object, Encoding::value);
    sum.bytes += 4 * encoded.size();
    sum.work += encoded.size() / 8;
  }
}

// Tracks the memory of an object that keeps changing. The more work a measurement takes, the more
// changes pass before the next one. Their sizes are estimated meanwhile.
class MemoryGauge {
 public:
  // Call it after each change, with the size of what was added. Returns the change in bytes.
  template <class T>
  std::ptrdiff_t update(const T& object, std::size_t bytes_put_in) {
    constexpr std::size_t work_per_change = 4;
    const std::size_t before = bytes_;
    const std::size_t earned = work_per_change + bytes_put_in / 8;
    if (work_owed_ > earned) {
      work_owed_ -= earned;
      bytes_ += 2 * bytes_put_in + 16;
    } else {
      OwnedMemory measured;
      add_owned_memory(object, measured);
      bytes_ = measured.bytes;
      work_owed_ = measured.work;
    }
    return static_cast<std::ptrdiff_t>(bytes_ - before);
  }

 private:
  std::size_t bytes_ = 0;
  std::size_t work_owed_ = 0;
};

}  // namespace mrjoin::detail

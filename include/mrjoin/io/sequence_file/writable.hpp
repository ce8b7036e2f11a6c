// Hadoop's common Writables, as C++ types.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "mrjoin/core/codec/signature.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/sequence_file/wire.hpp"

namespace mrjoin::detail {

enum class Writable : std::uint8_t {
  null,
  text,
  bytes,
  boolean,
  int32,
  int64,
  vint,
  vlong,
  float32,
  float64,
  other
};

inline std::string class_of(Writable writable) {
  constexpr std::array<std::string_view, 10> names{
      "NullWritable", "Text",         "BytesWritable", "BooleanWritable", "IntWritable",
      "LongWritable", "VIntWritable", "VLongWritable", "FloatWritable",   "DoubleWritable"};
  return message("org.apache.hadoop.io.", names.at(static_cast<std::size_t>(writable)));
}

inline Writable writable_named(std::string_view name) {
  std::uint8_t index = 0;
  while (Writable{index} != Writable::other && class_of(Writable{index}) != name) ++index;
  return Writable{index};
}

template <class T>
concept HasWritable = std::same_as<T, Nothing> || Text<T> || std::same_as<T, bool> ||
                      (std::signed_integral<T> && (sizeof(T) == 4 || sizeof(T) == 8)) ||
                      std::same_as<T, float> || std::same_as<T, double>;

// How a file stores its keys or its values.
struct StoredType {
  Writable writable = Writable::null;
  // This is set for a type that has no Writable, and is stored encoded in a BytesWritable.
  std::string signature{};
};

template <class T>
StoredType stored_type_of() {
  if constexpr (!HasWritable<T>) {
    return {Writable::bytes, signature_of<T>()};
  } else if constexpr (std::same_as<T, Nothing>) {
    return {Writable::null};
  } else if constexpr (Text<T>) {
    return {Writable::text};
  } else if constexpr (std::same_as<T, bool>) {
    return {Writable::boolean};
  } else if constexpr (std::signed_integral<T>) {
    return {sizeof(T) == 4 ? Writable::int32 : Writable::int64};
  } else {
    return {sizeof(T) == 4 ? Writable::float32 : Writable::float64};
  }
}

// Returns true if every value of `stored` fits the type that is written as `wanted`. Reading as
// Nothing ignores what is stored.
inline bool can_read(Writable wanted, Writable stored) {
  using enum Writable;
  switch (wanted) {
    case null:
      return true;
    case text:
      return stored == text || stored == bytes;
    case int32:
      return stored == int32 || stored == vint;
    case int64:
      return stored >= int32 && stored <= vlong;
    case float64:
      return stored == float32 || stored == float64;
    default:
      return stored == wanted;
  }
}

inline std::optional<std::int64_t> read_bits(WireReader& in, Writable stored) {
  using enum Writable;
  if (stored == boolean) return in.integer<std::int8_t>();
  if (stored == int32 || stored == float32) return in.integer<std::int32_t>();
  if (stored == int64 || stored == float64) return in.integer<std::int64_t>();
  return in.vint();
}

// Decodes a Writable of type `stored`. Returns false unless `bytes` are exactly one of them.
template <HasWritable T>
bool read_writable(std::string_view bytes, Writable stored, T& to) {
  WireReader in(bytes);
  if constexpr (std::same_as<T, Nothing>) {
    return true;
  } else if constexpr (Text<T>) {
    const auto text = in.bytes(stored == Writable::text ? in.vint() : in.integer<std::int32_t>());
    if (!text) return false;
    to = *text;
  } else {
    const std::optional<std::int64_t> bits = read_bits(in, stored);
    if (!bits) return false;
    if constexpr (std::integral<T>) {
      to = static_cast<T>(*bits);
    } else if (stored == Writable::float32) {
      to = std::bit_cast<float>(static_cast<std::int32_t>(*bits));
    } else {
      to = static_cast<T>(std::bit_cast<double>(*bits));
    }
  }
  return in.rest().empty();
}

// Decodes the values that are encoded in a BytesWritable. Returns false unless they use it up
// exactly. Views may point into `bytes` and `unescaped`.
template <class... Ts>
bool read_encoded(std::string_view bytes, Unescaped& unescaped, Ts&... to) try {
  if (!read_writable(bytes, Writable::bytes, bytes)) return false;
  Decoder in(bytes, Encoding::value, unescaped);
  limit_to(in, bytes.data() + bytes.size());
  in(to...);
  return position_of(in) == bytes.data() + bytes.size();
} catch (const PastTheEnd&) {
  return false;
}

template <class T>
void write_writable(ByteBuffer& to, Writable stored, const T& value) {
  if constexpr (!HasWritable<T>) {
    const std::size_t start = to.size();
    put_int32(to, 0);
    Encoder(to, Encoding::value)(value);
    store(to.data() + start, reverse_bytes(static_cast<std::uint32_t>(to.size() - start - 4)));
  } else if constexpr (Text<T>) {
    stored == Writable::text ? put_vint(to, value.size()) : put_int32(to, value.size());
    to.append(value);
  } else if constexpr (std::same_as<T, bool>) {
    to.append_raw(value);
  } else if constexpr (!std::same_as<T, Nothing>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    to.append_raw(reverse_bytes(std::bit_cast<Bits>(value)));
  }
}

}  // namespace mrjoin::detail

// Takes bytes that cannot be trusted from the front of a view, and reports what is wrong with them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/core/messages/error.hpp"

namespace mrjoin::detail::parquet {

// A file cannot be read. `naming_file` turns this into an InputError.
class Malformed : public Error {
 public:
  using Error::Error;
};

// The bytes have ended too early. A caller that has more of them may try again.
class CutShort : public Malformed {
 public:
  CutShort() : Malformed("it is damaged: a part of it ends too early") {}
};

[[noreturn, gnu::cold]] inline void damaged(std::string_view cause) {
  throw Malformed(message("it is damaged: ", cause));
}

[[gnu::always_inline]] inline void require(bool holds, const char* otherwise) {
  if (!holds) [[unlikely]] {
    damaged(otherwise);
  }
}

template <class Read>
auto naming_file(const std::string& name, Read read) {
  try {
    return read();
  } catch (const Malformed& error) {
    throw InputError(name, 0, message("it cannot be read as Parquet: ", error.what()));
  }
}

[[noreturn, gnu::cold]] inline void cut_short() { throw CutShort(); }

[[gnu::always_inline]] inline std::string_view take(std::string_view& rest, std::size_t size) {
  if (size > rest.size()) [[unlikely]] {
    cut_short();
  }
  const std::string_view front(rest.data(), size);
  rest.remove_prefix(size);
  return front;
}

inline std::uint8_t take_byte(std::string_view& rest) {
  return static_cast<std::uint8_t>(take(rest, 1)[0]);
}

// Takes bytes that follow their size, which has 32 bits.
[[gnu::always_inline]] inline std::string_view take_sized(std::string_view& rest) {
  const auto size = load<std::uint32_t>(take(rest, 4).data());
  return take(rest, size);
}

inline std::uint64_t take_varint(std::string_view& rest) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint8_t byte = take_byte(rest);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  damaged("a number is too long");
}

inline std::int64_t take_zigzag(std::string_view& rest) {
  const std::uint64_t number = take_varint(rest);
  return static_cast<std::int64_t>(number >> 1U ^ (0 - (number & 1U)));
}

}  // namespace mrjoin::detail::parquet

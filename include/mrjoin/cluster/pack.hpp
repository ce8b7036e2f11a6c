// A value as bytes for another process of the same program, which alone can unpack them.
#pragma once

#include <string>
#include <string_view>

#include "mrjoin/core/codec/codec.hpp"

namespace mrjoin::detail {

template <class T>
std::string pack(const T& value) {
  ByteBuffer bytes;
  Encoder(bytes, Encoding::value)(value);
  return std::string(bytes.view());
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Unescaped unused;
  Decoder(bytes, Encoding::value, unused)(value);
  return value;
}

}  // namespace mrjoin::detail

// The CRC-32 of a page, as in gzip. Pages need it even in a build that has no zlib.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail::parquet {

inline std::uint32_t checksum_of(std::string_view bytes) {
  // Table k has what a byte adds to the checksum if k more bytes follow it.
  static const auto tables = [] {
    std::array<std::array<std::uint32_t, 256>, 16> all{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t sum = byte;
      for (auto& table : all) {
        for (int bit = 0; bit < 8; ++bit) sum = sum >> 1U ^ (sum % 2 * 0xedb88320);
        table[byte] = sum;
      }
    }
    return all;
  }();
  std::uint32_t sum = UINT32_MAX;
  for (; bytes.size() >= 16; bytes.remove_prefix(16)) {
    const std::uint32_t first = load<std::uint32_t>(bytes.data()) ^ sum;
    sum = 0;
    // The bytes that depend on the last sum come last, so that the others need not wait.
    MRJOIN_UNROLL(16)
    for (std::size_t after = 0; after < 16; ++after) {
      const std::size_t at = 15 - after;
      sum ^= tables[after][at < 4 ? first >> 8 * at & 0xffU : load<std::uint8_t>(&bytes[at])];
    }
  }
  for (const char byte : bytes) {
    sum = sum >> 8U ^ tables[0][(sum ^ static_cast<std::uint8_t>(byte)) & 0xffU];
  }
  return ~sum;
}

}  // namespace mrjoin::detail::parquet

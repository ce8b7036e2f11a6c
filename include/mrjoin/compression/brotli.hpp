// Brotli, for the pages of Parquet, over the system's library. Link with -lbrotlienc -lbrotlidec.
#pragma once

#include <brotli/decode.h>
#include <brotli/encode.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string_view>

namespace mrjoin::detail {

struct RawBrotli {
  static std::size_t bound(std::size_t size) { return BrotliEncoderMaxCompressedSize(size); }

  static std::size_t compress(std::string_view from, std::span<char> to) {
    constexpr int quality = 5;  // the default, 11, is a hundred times slower
    constexpr int window_bits = 18;
    std::size_t size = to.size();
    if (BrotliEncoderCompress(quality, window_bits, BROTLI_MODE_GENERIC, from.size(),
                              reinterpret_cast<const std::uint8_t*>(from.data()), &size,
                              reinterpret_cast<std::uint8_t*>(to.data())) == BROTLI_FALSE) {
      throw std::bad_alloc();
    }
    return size;
  }

  static std::optional<std::size_t> decompress(std::string_view from, std::span<char> to) {
    std::size_t size = to.size();
    const BrotliDecoderResult result =
        BrotliDecoderDecompress(from.size(), reinterpret_cast<const std::uint8_t*>(from.data()),
                                &size, reinterpret_cast<std::uint8_t*>(to.data()));
    if (result != BROTLI_DECODER_RESULT_SUCCESS) return {};
    return size;
  }
};

}  // namespace mrjoin::detail

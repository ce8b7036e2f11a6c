// LZ4 as Hadoop frames it, over the system's library. Link with -llz4.
#pragma once

#include <lz4.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/compression/hadoop_framing.hpp"

namespace mrjoin {
namespace detail {

// The framing keeps every size far below what an int holds.
struct RawLz4 {
  static constexpr std::string_view name = "lz4";

  static std::size_t bound(std::size_t size) {
    return static_cast<std::size_t>(LZ4_compressBound(static_cast<int>(size)));
  }

  static std::size_t compress(std::string_view from, std::span<char> to) {
    return static_cast<std::size_t>(LZ4_compress_default(
        from.data(), to.data(), static_cast<int>(from.size()), static_cast<int>(to.size())));
  }

  static std::optional<std::size_t> decompress(std::string_view from, std::span<char> to) {
    const int size = LZ4_decompress_safe(from.data(), to.data(), static_cast<int>(from.size()),
                                         static_cast<int>(to.size()));
    if (size < 0) return {};
    return static_cast<std::size_t>(size);
  }
};

}  // namespace detail

// The format of a SequenceFile's Lz4Codec.
inline constexpr Compression lz4 = &detail::framed_format<detail::RawLz4>;

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"

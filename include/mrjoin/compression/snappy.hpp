// Snappy as Hadoop frames it, over the system's library. Link with -lsnappy.
#pragma once

#include <snappy-c.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/compression/hadoop_framing.hpp"

namespace mrjoin {
namespace detail {

struct RawSnappy {
  static constexpr std::string_view name = "snappy";

  static std::size_t bound(std::size_t size) { return snappy_max_compressed_length(size); }

  static std::size_t compress(std::string_view from, std::span<char> to) {
    std::size_t size = to.size();
    snappy_compress(from.data(), from.size(), to.data(), &size);
    return size;
  }

  static std::optional<std::size_t> decompress(std::string_view from, std::span<char> to) {
    std::size_t size = to.size();
    if (snappy_uncompress(from.data(), from.size(), to.data(), &size) != SNAPPY_OK) return {};
    return size;
  }
};

}  // namespace detail

// The format of a SequenceFile's SnappyCodec.
inline constexpr Compression snappy = &detail::framed_format<detail::RawSnappy>;

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"

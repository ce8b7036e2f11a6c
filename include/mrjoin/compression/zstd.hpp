// Zstandard, over the system's library. Link with -lzstd.
#pragma once

#include <zstd.h>
#include <zstd_errors.h>

#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/compression/packed_stream.hpp"

namespace mrjoin {
namespace detail {

inline void zstd_compress(std::string_view bytes, ByteBuffer& to) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);  // so that damage is noticed
  const std::size_t bound = ZSTD_compressBound(bytes.size());
  char* room = to.room(bound);
  const std::size_t size = ZSTD_compress2(context.get(), room, bound, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw Error(message("zstd: ", ZSTD_getErrorName(size)));
  to.set_end(room + size);
}

// The functions that compression/hadoop_framing.hpp describes, for one frame.
struct RawZstd {
  static std::size_t bound(std::size_t size) { return ZSTD_compressBound(size); }

  static std::size_t compress(std::string_view from, std::span<char> to) {
    const std::size_t size =
        ZSTD_compress(to.data(), to.size(), from.data(), from.size(), ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    return size;
  }

  static std::optional<std::size_t> decompress(std::string_view from, std::span<char> to) {
    const std::size_t size = ZSTD_decompress(to.data(), to.size(), from.data(), from.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(size) != 0) return {};
    return size;
  }
};

class ZstdStream final : public PackedStream {
 public:
  ZstdStream(ByteStreamPtr packed, std::string file)
      : PackedStream(std::move(packed), std::move(file), "zstd") {
    if (!context_) throw std::bad_alloc();
    // By default it refuses a window over 128 MiB, which `zstd --long=31` asks for.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  std::size_t read(std::span<char> to) override {
    ZSTD_outBuffer out{to.data(), to.size(), 0};
    while (out.pos == 0) {
      const std::string_view offered = input();
      if (offered.empty() && between_frames_) break;
      ZSTD_inBuffer in{offered.data(), offered.size(), 0};
      const std::size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
      if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
      if (ZSTD_isError(result) != 0) damaged(ZSTD_getErrorName(result));
      consume(in.pos);
      between_frames_ = result == 0;
      if (offered.empty() && out.pos == 0 && !between_frames_) cut_short();
    }
    return out.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx};
  bool between_frames_ = false;
};

inline constexpr CompressionFormat zstd_format{"zstd", zstd_compress, open_packed<ZstdStream>};

}  // namespace detail

// The format of .zst files, and of a SequenceFile's ZStandardCodec.
inline constexpr Compression zstd = &detail::zstd_format;

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"

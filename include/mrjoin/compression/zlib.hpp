// gzip and zlib, over the system's zlib. Link with -lz.
#pragma once

#include <zlib.h>

#include <algorithm>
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

// zlib is told which header to use through its window size.
inline constexpr int zlib_window = MAX_WBITS;
inline constexpr int gzip_window = MAX_WBITS + 16;

// Calls `step`, which is inflate or deflate, once. It advances both views past the bytes used.
inline int zlib_step(z_stream& stream, int (*step)(z_streamp, int), int flush,
                     std::string_view& from, std::span<char>& to) {
  constexpr std::size_t most = 1024 * mib;  // its counts have 32 bits
  const auto in = static_cast<uInt>(std::min(from.size(), most));
  const auto out = static_cast<uInt>(std::min(to.size(), most));
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(from.data()));
  stream.avail_in = in;
  stream.next_out = reinterpret_cast<Bytef*>(to.data());
  stream.avail_out = out;
  const int result = step(&stream, in == from.size() ? flush : Z_NO_FLUSH);
  from.remove_prefix(in - stream.avail_in);
  to = to.subspan(out - stream.avail_out);
  return result;
}

template <int WindowBits>
void zlib_compress(std::string_view bytes, ByteBuffer& to) {
  constexpr int usual_memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WindowBits, usual_memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, deflateEnd);
  // This is above `deflateBound`, which takes only 32 bits on some systems.
  const std::size_t bound = bytes.size() + bytes.size() / 1024 + 64;
  std::span<char> room(to.room(bound), bound);
  while (zlib_step(stream, deflate, Z_FINISH, bytes, room) == Z_OK) {
  }
  to.set_end(room.data());
}

// The functions that compression/hadoop_framing.hpp describes, for any number of members.
struct RawGzip {
  static std::size_t bound(std::size_t size) { return size + size / 8 + 64; }

  static std::size_t compress(std::string_view from, std::span<char> to) {
    ByteBuffer packed;
    zlib_compress<gzip_window>(from, packed);
    return packed.view().copy(to.data(), to.size());
  }

  static std::optional<std::size_t> decompress(std::string_view from, std::span<char> to) {
    constexpr int either_header = MAX_WBITS + 32;
    z_stream stream{};
    if (inflateInit2(&stream, either_header) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, inflateEnd);
    for (std::span<char> room = to;;) {
      const int result = zlib_step(stream, inflate, Z_NO_FLUSH, from, room);
      if (result == Z_MEM_ERROR) throw std::bad_alloc();
      if (result == Z_STREAM_END && from.empty()) return to.size() - room.size();
      if ((result == Z_STREAM_END ? inflateReset(&stream) : result) != Z_OK) return {};
    }
  }
};

template <int WindowBits>
class ZlibStream final : public PackedStream {
 public:
  ZlibStream(ByteStreamPtr packed, std::string file)
      : PackedStream(std::move(packed), std::move(file),
                     WindowBits == gzip_window ? "gzip" : "zlib") {
    if (inflateInit2(&stream_, WindowBits) != Z_OK) throw std::bad_alloc();
  }
  ~ZlibStream() override { inflateEnd(&stream_); }

  std::size_t read(std::span<char> to) override {
    std::span<char> room = to;
    while (room.size() == to.size()) {
      if (between_members_ && (!skip_padding() || inflateReset(&stream_) != Z_OK)) break;
      const std::string_view offered = input();
      std::string_view rest = offered;
      const int result = zlib_step(stream_, inflate, Z_NO_FLUSH, rest, room);
      consume(offered.size() - rest.size());
      if (result == Z_BUF_ERROR) cut_short();
      if (result == Z_MEM_ERROR) throw std::bad_alloc();
      between_members_ = result == Z_STREAM_END;
      if (!between_members_ && result != Z_OK) {
        damaged(stream_.msg != nullptr ? stream_.msg : "it needs a dictionary");
      }
    }
    return to.size() - room.size();
  }

 private:
  z_stream stream_{};
  bool between_members_ = false;
};

inline constexpr CompressionFormat gzip_format{"gzip", zlib_compress<gzip_window>,
                                               open_packed<ZlibStream<gzip_window>>};
inline constexpr CompressionFormat zlib_format{"zlib", zlib_compress<zlib_window>,
                                               open_packed<ZlibStream<zlib_window>>};

}  // namespace detail

// The format of .gz files, and of a SequenceFile's GzipCodec.
inline constexpr Compression gzip = &detail::gzip_format;
// The format of a SequenceFile's DefaultCodec.
inline constexpr Compression zlib = &detail::zlib_format;

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"

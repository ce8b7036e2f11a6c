// The codecs of pages. Each is there if its MRJOIN_WITH_ macro is defined.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mrjoin/formats/parquet/spec/metadata.hpp"

#ifdef MRJOIN_WITH_BROTLI
#include "mrjoin/compression/brotli.hpp"
#endif
#ifdef MRJOIN_WITH_LZ4
#include "mrjoin/compression/lz4.hpp"
#endif
#ifdef MRJOIN_WITH_SNAPPY
#include "mrjoin/compression/snappy.hpp"
#endif
#ifdef MRJOIN_WITH_ZLIB
#include "mrjoin/compression/zlib.hpp"
#endif
#ifdef MRJOIN_WITH_ZSTD
#include "mrjoin/compression/zstd.hpp"
#endif

namespace mrjoin::detail::parquet {

// It has the functions of a `Raw`, which compression/hadoop_framing.hpp describes.
struct PageCodec {
  template <class Raw>
  static PageCodec of(CodecId id) {
    return {id, Raw::bound, Raw::compress, Raw::decompress};
  }

  CodecId id;
  std::size_t (*bound)(std::size_t);
  std::size_t (*compress)(std::string_view, std::span<char>);
  std::optional<std::size_t> (*decompress)(std::string_view, std::span<char>);
};

struct Uncompressed {
  static std::size_t bound(std::size_t size) { return size; }
  static std::size_t compress(std::string_view from, std::span<char> to) {
    return from.copy(to.data(), to.size());
  }
  static std::optional<std::size_t> decompress(std::string_view from, std::span<char> to) {
    return from.size() <= to.size() ? std::optional(compress(from, to)) : std::nullopt;
  }
};

#ifdef MRJOIN_WITH_LZ4
// Under the older id, some writers put Hadoop's two sizes before each block, and others did not.
struct HadoopLz4 : RawLz4 {
  static std::optional<std::size_t> decompress(std::string_view from, std::span<char> to) {
    std::string_view rest = from;
    std::size_t filled = 0;
    while (rest.size() >= 8) {
      const std::size_t plain = reverse_bytes(load<std::uint32_t>(rest.data()));
      const std::size_t size = reverse_bytes(load<std::uint32_t>(rest.data() + 4));
      if (size > rest.size() - 8 ||
          RawLz4::decompress(rest.substr(8, size), to.subspan(filled)) != plain) {
        break;
      }
      rest.remove_prefix(8 + size);
      filled += plain;
    }
    return rest.empty() ? filled : RawLz4::decompress(from, to);
  }
};
#endif

// The name of each codec, and of the library that has it.
inline constexpr std::array<std::array<std::string_view, 2>, 8> codec_names{{
    {"uncompressed", ""},
    {"snappy", "libsnappy"},
    {"gzip", "zlib"},
    {"lzo", ""},
    {"brotli", "libbrotli"},
    {"Hadoop's lz4", "liblz4"},
    {"zstd", "libzstd"},
    {"lz4", "liblz4"},
}};

// Throws a `Failure` that names the codec if this build lacks it.
template <class Failure>
PageCodec codec_of(CodecId id) {
  if (id == CodecId::none) return PageCodec::of<Uncompressed>(id);
#ifdef MRJOIN_WITH_SNAPPY
  if (id == CodecId::snappy) return PageCodec::of<RawSnappy>(id);
#endif
#ifdef MRJOIN_WITH_ZSTD
  if (id == CodecId::zstd) return PageCodec::of<RawZstd>(id);
#endif
#ifdef MRJOIN_WITH_ZLIB
  if (id == CodecId::gzip) return PageCodec::of<RawGzip>(id);
#endif
#ifdef MRJOIN_WITH_LZ4
  if (id == CodecId::lz4) return PageCodec::of<RawLz4>(id);
  if (id == CodecId::hadoop_lz4) return PageCodec::of<HadoopLz4>(id);
#endif
#ifdef MRJOIN_WITH_BROTLI
  if (id == CodecId::brotli) return PageCodec::of<RawBrotli>(id);
#endif
  if (id > CodecId::lz4) throw Failure("its pages have a codec that mrjoin does not know");
  const auto [name, library] = codec_names.at(static_cast<std::size_t>(id));
  throw Failure(message(
      "pages that are compressed with ", name,
      library.empty() ? " are not supported"
                      : message(" need ", library, ", which this program was built without")));
}

inline PageCodec codec_named(std::string_view name) {
  using enum CodecId;
  if (name == "lz4_raw") return codec_of<UsageError>(lz4);  // as the specification names it
  for (const CodecId id : {none, snappy, gzip, zstd, lz4, brotli}) {
    if (codec_names.at(static_cast<std::size_t>(id))[0] == name) return codec_of<UsageError>(id);
  }
  throw UsageError(message("Parquet has no codec ", in_quotes(name),
                           ": use uncompressed, snappy, gzip, zstd, lz4 or brotli"));
}

}  // namespace mrjoin::detail::parquet

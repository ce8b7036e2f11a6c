// The header of a SequenceFile.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/sequence_file/writable.hpp"

namespace mrjoin::detail {

inline constexpr std::string_view sequence_file_magic = "SEQ\x06";
// A sync is these bytes, where a record's length would be, followed by the file's marker.
inline constexpr std::string_view sync_escape = "\xff\xff\xff\xff";
inline constexpr std::size_t marker_size = 16;
inline constexpr std::size_t sync_size = sync_escape.size() + marker_size;

inline constexpr std::string_view codec_package = "org.apache.hadoop.io.compress.";
// Hadoop's codecs, and the compression format of each.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 6> codec_formats{{
    {"DefaultCodec", "zlib"},
    {"DeflateCodec", "zlib"},
    {"GzipCodec", "gzip"},
    {"SnappyCodec", "snappy"},
    {"Lz4Codec", "lz4"},
    {"ZStandardCodec", "zstd"},
}};

// The metadata of a file with encoded keys or values.
inline constexpr std::string_view encoding_entry = "mrjoin.encoding";
inline constexpr std::string_view key_entry = "mrjoin.key";
inline constexpr std::string_view value_entry = "mrjoin.value";
inline constexpr std::string_view encoding_version = "1";

struct SequenceHeader {
  std::string key_class;
  std::string value_class;
  std::string key_signature{};  // empty unless the keys are encoded by a Codec
  std::string value_signature{};
  Compression compression = nullptr;
  bool blocks = false;  // records are compressed together, not each value alone
  std::string sync;
  std::uint64_t size = 0;
};

template <OnDemand...>
std::string encode_header(const SequenceHeader& header) {
  ByteBuffer out;
  out.append(sequence_file_magic);
  put_text(out, header.key_class);
  put_text(out, header.value_class);
  out.append_raw(header.compression != nullptr);
  out.append_raw(header.blocks);
  for (const auto& [codec, format] : codec_formats) {
    if (header.compression == nullptr || format != header.compression->name) continue;
    put_text(out, message(codec_package, codec));
    break;
  }
  const bool is_encoded = !header.key_signature.empty() || !header.value_signature.empty();
  put_int32(out, is_encoded ? 3 : 0);  // pairs of metadata
  if (is_encoded) {
    for (const std::string_view text :
         {encoding_entry, encoding_version, key_entry, std::string_view(header.key_signature),
          value_entry, std::string_view(header.value_signature)}) {
      put_text(out, text);
    }
  }
  out.append(std::string_view(header.sync).substr(sync_escape.size()));
  return std::string(out.view());
}

}  // namespace mrjoin::detail

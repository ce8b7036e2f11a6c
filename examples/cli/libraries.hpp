// What the command can do with the libraries that were found when the command was built.
#pragma once

#include <mrjoin/table_join.hpp>
#include <string>
#include <vector>

#ifdef MRJOIN_WITH_ZLIB
#include <mrjoin/compression/zlib.hpp>
#endif
#ifdef MRJOIN_WITH_ZSTD
#include <mrjoin/compression/zstd.hpp>
#endif
#ifdef MRJOIN_WITH_SNAPPY
#include <mrjoin/compression/snappy.hpp>
#endif
#ifdef MRJOIN_WITH_LZ4
#include <mrjoin/compression/lz4.hpp>
#endif
#ifdef MRJOIN_WITH_ISAL
#include <mrjoin/compression/isal.hpp>
#endif
#ifdef MRJOIN_WITH_ARCHIVE
#include <mrjoin/compression/libarchive.hpp>
#endif

namespace cli {

// The codec of a Parquet output.
#ifdef MRJOIN_WITH_SNAPPY
inline constexpr const char* usual_codec = "snappy";
#else
inline constexpr const char* usual_codec = "uncompressed";
#endif

// Of two with one name, the first is used.
inline std::vector<mrjoin::Compression> compressions() {
  return {
#ifdef MRJOIN_WITH_ISAL
      mrjoin::isal_gzip,
#endif
#ifdef MRJOIN_WITH_ARCHIVE
      mrjoin::zip,       mrjoin::bzip2, mrjoin::xz,
#endif
#ifdef MRJOIN_WITH_ZLIB
      mrjoin::gzip,      mrjoin::zlib,
#endif
#ifdef MRJOIN_WITH_ZSTD
      mrjoin::zstd,
#endif
#ifdef MRJOIN_WITH_SNAPPY
      mrjoin::snappy,
#endif
#ifdef MRJOIN_WITH_LZ4
      mrjoin::lz4,
#endif
  };
}

// A line for each library that this build has.
inline std::string describe_libraries() {
  return ""
#ifdef MRJOIN_WITH_ZLIB
         "with zlib, for gzip\n"
#endif
#ifdef MRJOIN_WITH_ISAL
         "with ISA-L, for faster gzip input\n"
#endif
#ifdef MRJOIN_WITH_ZSTD
         "with libzstd, for zstd\n"
#endif
#ifdef MRJOIN_WITH_SNAPPY
         "with libsnappy, for Parquet and Hadoop's Snappy\n"
#endif
#ifdef MRJOIN_WITH_LZ4
         "with liblz4, for Parquet and Hadoop's LZ4\n"
#endif
#ifdef MRJOIN_WITH_ARCHIVE
         "with libarchive, for zip, bzip2 and xz input\n"
#endif
#ifdef MRJOIN_WITH_BROTLI
         "with libbrotli, for Parquet\n"
#endif
#ifdef MRJOIN_WITH_UTF8PROC
         "with utf8proc, for --unicode\n"
#endif
      ;
}

// "gzip" or "zstd".
inline mrjoin::Compression output_compression(const std::string& name) {
#ifdef MRJOIN_WITH_ZLIB
  if (name == "gzip") return mrjoin::gzip;
#endif
#ifdef MRJOIN_WITH_ZSTD
  if (name == "zstd") return mrjoin::zstd;
#endif
  throw mrjoin::Error("this program was built without " + name + ": install " +
                      (name == "gzip" ? "zlib1g-dev" : "libzstd-dev") + " and build again");
}

}  // namespace cli

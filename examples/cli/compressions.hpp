// The compression formats whose libraries were found when the command was built.
#pragma once

#include <mrjoin/join.hpp>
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

namespace cli {

inline std::vector<mrjoin::Compression> compressions() {
  return {
#ifdef MRJOIN_WITH_ZLIB
      mrjoin::gzip,   mrjoin::zlib,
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

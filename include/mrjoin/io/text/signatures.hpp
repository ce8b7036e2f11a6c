// Recognises a file's format by its first bytes.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "mrjoin/core/messages/error.hpp"

namespace mrjoin::detail {

// The number of bytes to look at. The magic of a tar archive lies furthest in, and ends here.
inline constexpr std::size_t longest_magic = 262;

// Returns the name of the file's compression, or an empty string if it has none.
inline std::string_view compression_of(std::string_view first_bytes, std::string_view file) {
  using namespace std::string_view_literals;
  if (first_bytes.starts_with("\x1f\x8b")) return "gzip";
  // pzstd starts with a skippable frame.
  if (first_bytes.starts_with("\x28\xb5\x2f\xfd") || first_bytes.starts_with("\x50\x2a\x4d\x18")) {
    return "zstd";
  }
  if (first_bytes.starts_with("PK\x03\x04")) return "zip";
  if (first_bytes.starts_with("\3757zXZ\0"sv)) return "xz";
  // After its level, bzip2 has the mark of a block or of the end.
  const std::string_view ten = first_bytes.substr(0, 10);
  if (ten.starts_with("BZh") && (ten.ends_with("1AY&SY") || ten.ends_with("\x17rE8P\x90"))) {
    return "bzip2";
  }
  // Hadoop's other codecs write too short a mark to go by, so the name must agree.
  if (file.ends_with(".deflate") && first_bytes.size() > 1 && first_bytes[0] == 'x' &&
      "\x01\x5e\x9c\xda"sv.find(first_bytes[1]) != std::string_view::npos) {
    return "zlib";
  }
  if (file.ends_with(".snappy") && first_bytes.starts_with('\0')) return "snappy";
  if (file.ends_with(".lz4") && first_bytes.starts_with('\0')) return "lz4";
  return {};
}

inline constexpr std::string_view parquet_magic = "PAR1\x15";  // with the start of the first page

inline constexpr std::string_view lookup_magic = "\x89mrjoin-lookup\r\n";

// Throws for binary formats that would give wrong rows or a puzzling error if read as text.
[[gnu::cold]] inline void refuse_other_formats(std::string_view first_bytes, bool is_unpacked,
                                               const std::string& file) {
  using namespace std::string_view_literals;
  static constexpr std::array<std::array<std::string_view, 2>, 14> known{{
      {lookup_magic,
       "a lookup file, which cannot be piped or compressed; a program reads one with LookupFile or "
       "lookup_tables()"},
      {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
      {"ARROW1\0"sv, "an Arrow file; save it as Parquet or CSV"},
      {"\xff\xff\xff\xff", "an Arrow stream; save it as Parquet or CSV"},
      {"Obj\x01\x04\x16"sv, "an Avro file; save it as Parquet or CSV"},
      {"Obj\x01\x04\x14"sv, "an Avro file; save it as Parquet or CSV"},
      {"SQLite format 3\0"sv, "an SQLite database; export the table as CSV"},
      {"%PDF-1.", "a PDF document"},
      {"\x04\x22\x4d\x18", "compressed with lz4; pipe it in through lz4cat"},
      {"\xff\x06\0\0sNaPpY"sv, "compressed with Snappy's own framing; unpack it first"},
      {"\x89LZO", "compressed with lzop; pipe it in through lzop -dc"},
      {"\x1f\x9d", "packed by compress; pipe it in through zcat"},
      {"7z\xbc\xaf", "a 7z archive; unpack it, and name the folder"},
      {"Rar!\x1a", "a RAR archive; unpack it, and name the folder"},
  }};
  const auto refuse = [&](std::string_view what) {
    throw InputError(file, 0, message("this is not text, but ", what));
  };
  if (first_bytes.starts_with(parquet_magic)) {
    refuse(is_unpacked
               ? "a Parquet file that has been compressed whole; unpack it first"
               : "a Parquet file. Give its name, since it cannot come through a pipe, and keep it "
                 "apart from parts of text. A program reads it with <mrjoin/formats/parquet.hpp>");
  }
  // The size of an encrypted header follows, in four bytes.
  if ((first_bytes.starts_with("PAR1") || first_bytes.starts_with("PARE")) &&
      first_bytes.find("\0\0"sv) <= 6) {
    refuse("an encrypted Parquet file; decrypt it first");
  }
  for (const auto& [mark, what] : known) {
    if (first_bytes.starts_with(mark)) refuse(what);
  }
  if (first_bytes.starts_with("ORC") && file.ends_with(".orc")) {
    refuse("an ORC file; save it as Parquet or CSV");
  }
  if (first_bytes.size() == longest_magic && first_bytes.ends_with("\0ustar"sv)) {
    refuse("a tar archive; unpack it, and name the folder");
  }
}

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/environment.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/text/dialect.hpp"
#include "mrjoin/io/text_format.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE TextPieces::TextPieces(const TextFormat& format, Environment* environment)
    : lines(format.delimiter.empty() ? "\t" : format.delimiter, format.quotes),
      format_(format),
      environment_(environment),
      unchecked_bytes_(format.columns.empty() ? 0 : 64 * kib) {}

[[MRJOIN_COLD]] MRJOIN_INLINE std::string TextPieces::header() {
  if (format_.byte_order_mark) lines.bytes.append_long("\xef\xbb\xbf");
  const std::size_t start = lines.bytes.size();
  for (const std::string& name : format_.columns) {
    // A reader would take these for a mark, for part of a delimiter, or for a trailing one.
    const bool has_comma_by_tab =
        format_.delimiter == "\t" && (name.starts_with(',') || trim(name).ends_with(','));
    const bool misleads = name.starts_with("\xef\xbb\xbf") || name.starts_with("\xff\xfe") ||
                          name.starts_with("\xfe\xff") || name.starts_with(' ') ||
                          has_comma_by_tab || (name.empty() && &name == &format_.columns.back());
    if (misleads && lines.quotes) {
      append_quoted(lines.bytes, name);
      lines.add_raw({});
    } else {
      lines.add_value(name);
    }
  }
  if (!format_.columns.empty()) lines.end_line(start);
  // Even of no bytes: an empty file is no valid gzip file.
  ByteBuffer& piece = format_.compression != nullptr ? pack() : lines.bytes;
  std::string header(piece.view());
  piece.clear();
  return header;
}

MRJOIN_INLINE ByteBuffer& TextPieces::seal() {
  check_widths();
  return format_.compression != nullptr && !lines.bytes.empty() ? pack() : lines.bytes;
}

MRJOIN_INLINE ByteBuffer& TextPieces::pack() {
  format_.compression->compress(lines.bytes.view(), packed_);
  lines.bytes.clear();
  return packed_;
}

// Warns if lines have another number of fields than the header. A formatter may write any number,
// so it reads the lines back, but only a worker's first ones, which costs no time.
[[MRJOIN_COLD]] MRJOIN_INLINE void TextPieces::check_widths() {
  const std::size_t columns = format_.columns.size();
  const std::string_view text = lines.bytes.view();
  std::size_t at = 0;
  while (at < std::min(text.size(), unchecked_bytes_)) {
    std::size_t fields = 0;
    const RowScan scan =
        scan_row(text, at, text.size(), {.delimiter = lines.delimiter, .quotes = lines.quotes},
                 [&](std::size_t /*end*/) { ++fields; });
    at = scan.status == RowScan::complete ? scan.at : SIZE_MAX;
    if (scan.status != RowScan::complete || fields == columns) continue;
    environment_->warn(message("the output's header names ", counted(columns, "column"),
                               ", but a row has ", counted(fields, "field")));
    at = SIZE_MAX;
  }
  unchecked_bytes_ -= std::min(at, unchecked_bytes_);
}

MRJOIN_INLINE std::string extension_of(const TextFormat& format) {
  check_delimiter(format.delimiter);
  if (format.compression == nullptr) return {};
  if (format.compression->name == "gzip") return ".gz";
  if (format.compression->name == "zstd") return ".zst";
  throw UsageError(message("text is compressed with gzip or zstd, not ", format.compression->name));
}

}  // namespace mrjoin::detail

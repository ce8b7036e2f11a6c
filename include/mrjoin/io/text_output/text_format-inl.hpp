#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/scanner/dialect.hpp"
#include "mrjoin/io/scanner/row_index.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/text_output/text_format.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE TextPieces::TextPieces(const TextFormat& format, std::string_view default_delimiter,
                                     std::vector<std::string> names)
    : lines(!format.delimiter.empty()    ? format.delimiter
            : !default_delimiter.empty() ? std::string(default_delimiter)
                                         : "\t",
            format.quotes),
      format_(format),
      names_(std::move(names)),
      width_(columns().size()) {}

[[gnu::cold]] MRJOIN_INLINE std::string TextPieces::header() {
  if (format_.byte_order_mark) lines.bytes.append_long(byte_order_mark);
  const std::size_t start = lines.bytes.size();
  for (const std::string& name : columns()) {
    // These names are quoted, or a reader would see a byte-order mark, part of a delimiter, or a
    // trailing delimiter.
    const bool has_comma_by_tab =
        lines.delimiter == "\t" && (name.starts_with(',') || trim(name).ends_with(','));
    const bool misleads = name.starts_with(byte_order_mark) || name.starts_with("\xff\xfe") ||
                          name.starts_with("\xfe\xff") || name.starts_with(' ') ||
                          has_comma_by_tab || (name.empty() && &name == &columns().back());
    if (misleads && lines.quotes) {
      append_quoted(lines.bytes, name);
      lines.add_raw({});
    } else {
      lines.add_value(name);
    }
  }
  if (!columns().empty()) lines.end_line(start);
  // Even an empty header is compressed, since an empty file is no valid gzip file.
  ByteBuffer& piece = format_.compression != nullptr ? compress() : lines.bytes;
  std::string header(piece.view());
  piece.clear();
  return header;
}

MRJOIN_INLINE ByteBuffer& TextPieces::seal() {
  // Without quotes, a value may hold the delimiter.
  const bool is_in_doubt = std::exchange(width_mismatch_, 0) != 0 || !lines.quotes;
  if (is_in_doubt && width_ > 0 && !lines.bytes.empty()) check_widths();
  return format_.compression != nullptr && !lines.bytes.empty() ? compress() : lines.bytes;
}

MRJOIN_INLINE ByteBuffer& TextPieces::compress() {
  format_.compression->compress(lines.bytes.view(), packed_);
  lines.bytes.clear();
  return packed_;
}

// Scans the lines as an input would, and throws if one has another width than the header.
MRJOIN_INLINE void TextPieces::check_widths() {
  *lines.bytes.room(1 + 2 * block_size) = '\0';  // the scanner looks past the end
  const std::string_view text = lines.bytes.view();
  if (!index_) index_ = shared<RowIndex>();
  index_->start(0);
  index_->extend(text, text.size(), text.size(),
                 {.delimiter = lines.delimiter, .quotes = lines.quotes});
  const std::uint32_t* const ends = index_->ends();
  for (std::size_t row = 0; row < index_->rows(); ++row) {
    const std::size_t fields = ends[row + 1] - ends[row];
    if (fields == columns().size()) continue;
    throw UsageError(message("the output's header names ", counted(columns().size(), "column"),
                             ", but a row has ", counted(fields, "field"),
                             "; give TextFormat::columns a name for each field"));
  }
}

MRJOIN_INLINE std::vector<std::string> header_for(const TextFormat& format,
                                                  std::vector<std::string> own,
                                                  const OmittedFields& omitted) {
  if (!format.columns.empty()) {
    own = omitted.empty() ? std::vector<std::string>() : format.columns;
  } else if (format.header && own.empty()) {
    throw UsageError(
        "the output's fields have no names, as they are formatted or their number varies: give "
        "TextFormat::columns in place of TextFormat::header");
  }
  if (!own.empty()) erase_omitted(own, omitted);
  return own;
}

MRJOIN_INLINE std::string extension_of(const TextFormat& format) {
  check_delimiter(format.delimiter);
  if (format.compression == nullptr) return {};
  if (format.compression->name == "gzip") return ".gz";
  if (format.compression->name == "zstd") return ".zst";
  throw UsageError(message("text is compressed with gzip or zstd, not ", format.compression->name));
}

}  // namespace mrjoin::detail

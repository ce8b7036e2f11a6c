#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/environment.hpp"
#include "mrjoin/io/text_writer.hpp"

namespace mrjoin {

// Delimited text as an output: a line for each item, ending in LF.
struct TextFormat {
  // Default: a tab, or for a `TableJoin` the left input's.
  std::string delimiter{};
  // The header of each file. Default: none, or for a `TableJoin` the columns' names.
  std::vector<std::string> columns{};
  // Quote a value that holds the delimiter, a quote, CR or LF. Without this it may not read back.
  bool quotes = true;
  // `gzip` or `zstd`.
  Compression compression{};
};

namespace detail {

struct AllFields {
  template <class Item>
  [[gnu::always_inline]] void operator()(const Item& item, TextWriter& out) const {
    out(item);
  }
};

// Warns if lines have another number of fields than the header. A formatter may write any number,
// so it reads the lines back, but only a worker's first ones, which costs no time.
class WidthCheck {
 public:
  WidthCheck(std::size_t columns, Environment* environment)
      : columns_(columns), environment_(environment), unchecked_(columns > 0 ? 64 * kib : 0) {}

  void look_at(const LineBuffer& lines) {
    const std::string_view text = lines.bytes.view();
    std::size_t at = 0;
    while (at < std::min(text.size(), unchecked_)) {
      std::size_t fields = 0;
      const RowScan scan =
          scan_row(text, at, text.size(), {.delimiter = lines.delimiter, .quotes = lines.quotes},
                   [&](std::size_t /*end*/) { ++fields; });
      at = scan.status == RowScan::complete ? scan.at : SIZE_MAX;
      if (scan.status != RowScan::complete || fields == columns_) continue;
      environment_->warn(message("the output's header names ", counted(columns_, "column"),
                                 ", but a row has ", counted(fields, "field")));
      at = SIZE_MAX;
    }
    unchecked_ -= std::min(at, unchecked_);
  }

 private:
  std::size_t columns_;
  Environment* environment_;
  std::size_t unchecked_;  // bytes
};

template <class Formatter>
class TextEncoder {
 public:
  // `environment` gets the warning of lines that do not fit the header.
  TextEncoder(const TextFormat& format, Formatter formatter, Environment* environment = nullptr)
      : format_(format),
        width_check_(format.columns.size(), environment),
        formatter_(std::move(formatter)),
        lines_(format.delimiter.empty() ? "\t" : format.delimiter, format.quotes) {}

  std::string header() {
    if (!format_.columns.empty()) {
      for (const std::string& name : format_.columns) lines_.add_value(name);
      lines_.end_line(0);
    }
    // Even of no bytes: an empty file is no valid gzip file.
    ByteBuffer& piece = format_.compression != nullptr ? pack() : lines_.bytes;
    std::string header(piece.view());
    piece.clear();
    return header;
  }

  template <class Item>
  [[gnu::always_inline]] void append(const Item& item) {
    TextWriter out(lines_);
    formatter_(item, out);
    out.end_line();
  }

  std::size_t size() const { return lines_.bytes.size(); }

  ByteBuffer& seal() {
    width_check_.look_at(lines_);
    return format_.compression != nullptr && size() > 0 ? pack() : lines_.bytes;
  }

 private:
  ByteBuffer& pack() {
    format_.compression->compress(lines_.bytes.view(), packed_);
    lines_.bytes.clear();
    return packed_;
  }

  const TextFormat& format_;
  WidthCheck width_check_;
  Formatter formatter_;
  LineBuffer lines_;
  ByteBuffer packed_;
};

template <class Formatter>
struct FormattedText {
  TextFormat text;
  Formatter formatter;

  std::string extension() const {
    check_delimiter(text.delimiter);
    if (text.compression == nullptr) return {};
    if (text.compression->name == "gzip") return ".gz";
    if (text.compression->name == "zstd") return ".zst";
    throw UsageError(message("text is compressed with gzip or zstd, not ", text.compression->name));
  }

  template <class Item>
  TextEncoder<Formatter> encoder(Environment& environment, std::uint64_t /*nonce*/) const {
    return {text, formatter, &environment};
  }
};

}  // namespace detail
}  // namespace mrjoin

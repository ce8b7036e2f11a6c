#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/compression.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/io/text_writer.hpp"

namespace mrjoin {

// Delimited text as an output: a line for each item, ending in LF.
struct TextFormat {
  // Default: the one that a name such as x.csv says; or else a tab, or for a `TableJoin` the left
  // input's.
  std::string delimiter{};
  // The header of each file. Default: none, or for a `TableJoin` the columns' names. A row with
  // another number of fields is an error.
  std::vector<std::string> columns{};
  // Quote a value that holds the delimiter, a quote, CR or LF. Without this it may not read back.
  bool quotes = true;
  // `gzip` or `zstd`.
  Compression compression{};
  // Start each file with UTF-8's byte-order mark, by which Excel knows the encoding.
  bool byte_order_mark{};
};

namespace detail {

struct AllFields {
  template <class Item>
  static constexpr bool has_one_width = has_fixed_width<Item>();

  template <class Item>
  [[gnu::always_inline]] void operator()(const Item& item, TextWriter& out) const {
    out(item);
  }
};

class RowIndex;

// All of a text encoder that does not depend on its formatter.
class TextPieces {
 public:
  // The format outlives it. `has_one_width` promises that all lines have as many fields as the
  // first.
  TextPieces(const TextFormat& format, std::string_view default_delimiter, bool has_one_width);

  std::string header();
  ByteBuffer& seal();

  LineBuffer lines;

 private:
  ByteBuffer& pack();
  void check_widths();

  const TextFormat& format_;
  bool has_one_width_;
  bool checks_widths_;
  std::shared_ptr<RowIndex> index_;  // made by the first check
  ByteBuffer packed_;
};

template <class Formatter>
class TextEncoder {
 public:
  TextEncoder(const TextFormat& format, Formatter formatter,
              std::string_view default_delimiter = {}, bool has_one_width = false)
      : formatter_(std::move(formatter)), pieces_(format, default_delimiter, has_one_width) {}

  template <class Item>
  [[gnu::always_inline]] void append(const Item& item) {
    TextWriter out(pieces_.lines);
    formatter_(item, out);
    out.end_line();
  }

  std::string header() { return pieces_.header(); }
  std::size_t size() const { return pieces_.lines.bytes.size(); }
  ByteBuffer& seal() { return pieces_.seal(); }

 private:
  Formatter formatter_;
  TextPieces pieces_;
};

// Of part files. It throws if the format makes no sense.
std::string extension_of(const TextFormat& format);

template <class Formatter>
struct FormattedText {
  TextFormat text;
  Formatter formatter;
  std::string_view named_delimiter{};  // that the name of the file says, if any
  bool is_default = false;             // the program gave no format

  std::string extension() const { return extension_of(text); }

  template <class Item>
  TextEncoder<Formatter> writer(const OutputContext& /*context*/) const {
    return {text, formatter, named_delimiter,
            requires {requires Formatter::template has_one_width<Item>;
  }
};
}  // namespace detail
};  // namespace mrjoin

}  // namespace detail
}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/text_format-inl.hpp"
#endif

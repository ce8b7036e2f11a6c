#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/io/text_output/text_writer.hpp"

namespace mrjoin {

// Delimited text as an output: a line for each item, ending in LF.
struct TextFormat {
  // Default: the delimiter that a name such as x.csv implies; or else a tab, or for a `TableJoin`
  // the left input's.
  std::string delimiter{};
  // The header of each file. Default: see `header`. A row with another number of fields is an
  // error.
  std::vector<std::string> columns{};
  // If true, a value that holds the delimiter, a quote, CR or LF is quoted. Otherwise it may not
  // read back.
  bool quotes = true;
  // The compression may be `gzip` or `zstd`. Default: none.
  Compression compression{};
  // If true, each file starts with UTF-8's byte-order mark, by which Excel knows the encoding.
  bool byte_order_mark{};
  // If true, each file has a header even without `columns`: the names of the items' members. A
  // `TableJoin` writes one anyway, unless no input has one.
  bool header{};
};

namespace detail {

struct AllFields {
  template <class Item>
  [[gnu::always_inline]] void operator()(const Item& item, TextWriter& out) const {
    out(item);
  }
};

class RowIndex;

// The part of a text encoder that does not depend on its formatter.
class TextPieces {
 public:
  // The format must outlive this object. `names`, if any, replace its columns.
  TextPieces(const TextFormat& format, std::string_view default_delimiter,
             std::vector<std::string> names);

  // Notes how many fields a line was written with. If the header has another number, `seal` checks
  // the lines.
  [[gnu::always_inline]] void count_fields(std::size_t fields) {
    width_mismatch_ |= fields ^ width_;
  }

  std::string header();
  ByteBuffer& seal();

  LineBuffer lines;

 private:
  const std::vector<std::string>& columns() const {
    return names_.empty() ? format_.columns : names_;
  }
  ByteBuffer& compress();
  void check_widths();

  const TextFormat& format_;
  std::vector<std::string> names_;
  std::size_t width_;  // the header's number of columns, or 0 if there is none
  std::size_t width_mismatch_ = 0;
  std::shared_ptr<RowIndex> index_;  // made by the first check
  ByteBuffer packed_;
};

template <class Formatter>
class TextEncoder {
 public:
  TextEncoder(const TextFormat& format, Formatter formatter,
              std::string_view default_delimiter = {}, std::vector<std::string> names = {})
      : formatter_(std::move(formatter)), pieces_(format, default_delimiter, std::move(names)) {}

  template <class Item>
  [[gnu::always_inline]] void append(const Item& item) {
    TextWriter out(pieces_.lines);
    formatter_(item, out);
    // A formatter that declares `fits_header` guarantees that its lines are as wide as the header.
    if constexpr (!requires { Formatter::fits_header; }) pieces_.count_fields(out.fields_);
    out.end_line();
  }

  std::string header() { return pieces_.header(); }
  std::size_t size() const { return pieces_.lines.bytes.size(); }
  ByteBuffer& seal() { return pieces_.seal(); }

 private:
  Formatter formatter_;
  TextPieces pieces_;
};

// Returns the extension of part files. Throws a UsageError if the format is invalid.
std::string extension_of(const TextFormat& format);

// Returns the header that replaces the format's columns, or none. `own` are the names of the
// items' fields, if those are wanted and known.
std::vector<std::string> header_for(const TextFormat& format, std::vector<std::string> own,
                                    const OmittedFields& omitted);

template <class Formatter>
struct FormattedText {
  static constexpr bool omits_fields = std::same_as<Formatter, AllFields>;

  TextFormat text;
  Formatter formatter;
  std::string_view named_delimiter{};  // the one that the file's name implies, if any
  bool is_default = false;             // the program gave no format

  std::string extension() const { return extension_of(text); }

  template <class Item>
  TextEncoder<Formatter> writer(const OutputContext& context) const {
    const bool is_implied = is_default && !named_delimiter.empty();
    std::vector<std::string> own;
    if constexpr (omits_fields) {
      if (text.header || is_implied) own = context.column_names<Item>();
    }
    return {text, formatter, named_delimiter,
            header_for(text, std::move(own), state_of(context).omitted)};
  }
};

}  // namespace detail
}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/text_output/text_format-inl.hpp"
#endif

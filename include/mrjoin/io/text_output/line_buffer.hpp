// Lines of output text. This is the slow path of `TextWriter`, for values that need quotes and for
// long delimiters, so none of it is inlined.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin::detail {

// Every field is followed by a delimiter, and `end_line` replaces the last one by the line end.
struct LineBuffer {
  LineBuffer(std::string field_delimiter, bool quote)
      : delimiter(std::move(field_delimiter)),
        separator(delimiter[0]),
        quotes(quote),
        is_simple(delimiter.size() == 1) {}

  void add_raw(std::string_view text);

  void add_value(std::string_view text);

  // Adds fields that are delimited by `between`, and quoted as RFC 4180 says.
  void add_fields(std::string_view text, char between);

  void end_line(std::size_t start);

  ByteBuffer bytes;
  std::string printed;  // what a `TextForm` has last printed
  std::string delimiter;
  char separator;  // the delimiter's first byte
  bool quotes;
  bool is_simple;  // the delimiter is that byte alone
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/text_output/line_buffer-inl.hpp"
#endif

// The loop over rows of delimited text, into which a mapper is inlined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/text_filter.hpp"
#include "mrjoin/io/delimited/row.hpp"
#include "mrjoin/io/text/text_chunk.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

struct RowBatch : Interface, TextChunk {
  // Judges a row that is not plainly good. Returns how many of its fields count, or 0 to skip it.
  virtual std::size_t admit(const std::uint32_t* row_bounds, std::size_t fields) = 0;

  Row* row = nullptr;
  std::size_t width = 0;  // the number of fields in a row of this file
  bool trailing_delimiter = false;
  TextFilter suspects;  // accepts every line that may be blank, a comment or a repeated header
};

struct RowLoop {
  template <class Visit>
  [[gnu::always_inline]] static void for_each(RowBatch& batch, Visit&& visit) {
    Row& row = *batch.row;
    const char* const text = batch.text;
    const std::size_t width = batch.width;
    const std::size_t plain_width = batch.trailing_delimiter ? 0 : width;
    batch.for_each_row([&](const std::uint32_t* bounds, std::size_t fields) MRJOIN_INLINED {
      row.set_row(bounds);
      const bool is_suspect =
          batch.suspects.may_hold(text[bounds[0]], bounds[fields] - bounds[0] - 1);
      if (fields != plain_width || is_suspect) [[unlikely]] {
        const bool only_trails = batch.trailing_delimiter && fields == width + 1 &&
                                 bounds[fields] - bounds[width] == 1 && !is_suspect;
        fields = only_trails ? width : batch.admit(bounds, fields);
        if (fields == 0) return;
        row.set_field_count(fields);
      }
      visit(std::as_const(row));
      if (fields != width) row.set_field_count(width);
    });
  }
};

}  // namespace mrjoin::detail

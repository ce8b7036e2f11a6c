// What the first lines of a text file say.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "mrjoin/io/scanner/dialect.hpp"
#include "mrjoin/io/text/columns.hpp"

namespace mrjoin::detail {

// Where one file has each of the input's columns.
struct ColumnMap {
  static constexpr std::uint32_t constant = 1U << 31U;  // plus an index into `constants`
  static constexpr std::uint32_t absent = UINT32_MAX;

  std::vector<std::uint32_t> fields{};   // empty if each column is at its own position
  std::vector<std::string> constants{};  // as they would stand in the file
  std::size_t unmoved = 0;  // the count of leading columns that are at their own positions
};

struct Layout {
  Dialect dialect{};
  Columns columns{};  // none if the file has no row at all
  bool trailing_delimiter = false;
  bool last_is_unnamed = false;  // the header ends in a delimiter, and rows may lack that column
  std::uint64_t data_offset = 0;
  std::uint64_t data_line = 1;
  std::uint64_t blank_lines = 0;  // the count above the data
  // The field that holds each of the input's columns, if this part has them in another order.
  std::vector<std::uint32_t> order{};
  // The header and the rule below it as they stand, if a row that repeats one is to be skipped.
  std::vector<std::string> header_lines{};
  std::uint64_t header_line = 0;
  bool has_rule = false;
  // A message that says why the header may not be one, or empty. It becomes an error unless a
  // column is asked for by its name.
  std::string doubt{};
  // What a `DelimitedReader::Peek` has found in the first rows.
  std::vector<std::uint8_t> peeked{};
};

}  // namespace mrjoin::detail

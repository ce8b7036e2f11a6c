// What the first lines of a text file say.
#pragma once

#include <cstdint>
#include <vector>

#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/text/dialect.hpp"

namespace mrjoin::detail {

struct Layout {
  Dialect dialect{};
  Columns columns{};  // none if the file has no row at all
  bool trailing_delimiter = false;
  std::uint64_t data_offset = 0;
  std::uint64_t data_line = 1;
  std::uint64_t blank_lines = 0;  // above the data
  // The field that holds each of the input's columns, if this part has them in another order.
  std::vector<std::uint32_t> order{};
};

}  // namespace mrjoin::detail

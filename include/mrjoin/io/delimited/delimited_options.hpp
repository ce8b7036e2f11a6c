#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mrjoin/io/input/bad_rows.hpp"

namespace mrjoin {

// Messages call these by their names on the command line.
struct DelimitedOptions {
  // One or more bytes. Default: whichever of comma, tab, semicolon, bar and \x01 the header uses.
  std::string delimiter{};
  // Without a header or `columns`, the first row sets the columns: column1, column2 and so on.
  bool header = true;
  // Names that the header is known to hold. With them it is found below a title, and its delimiter
  // among several candidates. Without a header, the names of all columns.
  std::vector<std::string> columns{};
  // If false, a quote is a byte like any other.
  bool quotes = true;
  // Inside quotes, this byte makes the next one data, as in Spark's \".
  std::optional<char> escape{};
  // Rows end in a delimiter, as TPC-H's do. A header that does needs no option.
  bool trailing_delimiter{};
  // Lines that start with this are passed over.
  std::string comment{};
  // So many lines at the top of each file are passed over.
  std::size_t skip_lines{};
  // Texts that are null, as an empty field and `\N` are. Naming any also says that `NULL` is a
  // value, unless it is among them.
  std::vector<std::string> nulls{};
  // A name that iconv knows, to convert from. Default: bytes pass through.
  std::string encoding{};
  BadRows bad_rows = BadRows::error;
  // Parts may have different columns. The input has them all, and they are empty where a part lacks
  // them.
  bool union_columns{};
  // The names of all columns, in place of those in the header, which is passed over.
  std::vector<std::string> names{};
  // So many lines that are not blank are passed over at the end of each file.
  std::size_t skip_footer{};
  // `escape` works outside quotes too, as MySQL writes it, and with t, n, r or 0 gives that byte.
  // A field that is one of `nulls` before that is empty.
  bool escape_unquoted{};
  // The first line is the header, even if it looks like a row, a comment or a title.
  bool force_header{};
  // Quotes are quotes, even where they enclose what looks like several rows.
  bool force_quotes{};
};

}  // namespace mrjoin

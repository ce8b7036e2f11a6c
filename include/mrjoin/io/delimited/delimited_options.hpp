#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "mrjoin/io/input/bad_rows.hpp"

namespace mrjoin {

// How delimited text is read.
struct DelimitedOptions {
  // The delimiter has one or more bytes. Default: whichever of comma, tab, semicolon, bar and \x01
  // the header uses.
  std::string delimiter{};
  // Without a header or `columns`, the first row sets the columns: column1, column2 and so on.
  bool header = true;
  // Names that the header is known to hold. They help to find it below a title, and to choose among
  // several possible delimiters. Without a header, they name all columns.
  std::vector<std::string> columns{};
  // If false, a quote is a byte like any other.
  bool quotes = true;
  // Inside quotes, this byte makes the next one data, as in Spark's \".
  std::optional<char> escape{};
  // True if rows end in a delimiter, as TPC-H's do. It is not needed if the header does too.
  bool trailing_delimiter{};
  // Lines that start with this text are skipped.
  std::string comment{};
  // The number of lines to skip at the top of each file.
  std::size_t skip_lines{};
  // Texts that are null, as an empty field and `\N` are. Naming any also says that `NULL` is a
  // value, unless it is among them.
  std::vector<std::string> nulls{};
  // The encoding to convert from, by a name that iconv knows. Default: bytes pass through.
  std::string encoding{};
  BadRows bad_rows = BadRows::error;
  // If true, parts may have different columns. The input has them all, and they are null where a
  // part lacks them.
  bool union_columns{};
  // The names of all columns. They replace those in the header, which is skipped.
  std::vector<std::string> names{};
  // The number of lines to skip at the end of each file. Blank lines do not count.
  std::size_t skip_footer{};
  // If true, `escape` works outside quotes too, as MySQL writes it, and before t, n, r or 0 it
  // gives a tab, LF, CR or zero byte. A field that is one of `nulls` before unescaping is null.
  bool escape_unquoted{};
  // If true, the first line is the header, even if it looks like a row, a comment or a title.
  bool force_header{};
  // If true, a quoted field is accepted even where it encloses what looks like several rows.
  bool force_quotes{};
};

}  // namespace mrjoin

// The names of output files, and what they say of the content.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/platform/paths.hpp"

namespace mrjoin::detail {

inline Error not_empty_error(std::string_view directory, std::string_view content) {
  return Error{message("refusing to write to ", printable(directory),
                       ": the directory is not empty (it holds ", in_quotes(content), ")")};
}

inline std::string part_name(char phase, std::size_t part) {
  std::string number = std::to_string(part);
  number.insert(0, 5 - std::min<std::size_t>(5, number.size()), '0');
  return std::string("part-") + phase + '-' + number;
}

inline bool names_compression(std::string_view path) {
  return path.ends_with(".gz") || path.ends_with(".zst");
}

// Returns the extension in lower case, and with its dot. That of x.csv.gz is ".csv".
inline std::string content_extension(std::string_view path) {
  if (names_compression(path)) path = path.substr(0, path.rfind('.'));
  std::string extension(path.substr(std::min(path.rfind('.'), path.size())));
  for (char& letter : extension) letter = lower(letter);
  return extension;
}

// Returns the delimiter that a file's extension implies, or an empty string if it implies none.
inline std::string_view delimiter_named_by(std::string_view path) {
  const std::string extension = content_extension(path);
  return extension == ".csv" ? "," : extension == ".tsv" || extension == ".tab" ? "\t" : "";
}

// Returns true if the name promises something other than delimited text.
[[gnu::cold]] inline bool names_other_format(std::string_view path) {
  const std::string extension = content_extension(path);
  for (const std::string_view other :
       {".xlsx", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", ".arrow",
        ".feather", ".orc", ".avro", ".seq", ".gz", ".zst", ".bz2", ".xz", ".zip", ".lz4"}) {
    if (extension == other) return true;
  }
  return false;
}

// Throws if the name promises another format. It is for an output that is delimited text only
// because no format was given.
[[gnu::cold]] inline void refuse_name_of_other_format(
    std::string_view path,
    std::string_view remedy = "a format, such as JsonLinesFormat{} or TextFormat{}") {
  if (!names_other_format(path)) return;
  throw UsageError(message(printable(path),
                           " would hold delimited text, unlike what its name says; "
                           "end the name in .csv, or say what to write with ",
                           remedy));
}

}  // namespace mrjoin::detail

// Gives a table join's rows to the program, by writing them as CSV and reading that back.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/io/scanner/dialect.hpp"
#include "mrjoin/mapreduce/output.hpp"

namespace mrjoin::detail {

inline TextOutput as_csv(const Target& target) { return {target, {{.delimiter = ","}, {}}}; }

// Reads what was written to `as_csv`.
class FieldsDecoder {
 public:
  using Item = std::vector<std::string>;

  // Takes a row from the front of `piece`. The result is valid until the next call.
  Item& operator()(std::string_view& piece) {
    std::size_t count = 0;
    for (bool more = true; more; ++count) {
      if (count == fields_.size()) fields_.emplace_back();
      std::size_t end = 0;
      if (piece[0] == '"') {
        end = past_quoted(piece, 0, piece.size(), dialect_);
        unquoted_.clear();
        unescape(piece.substr(1, end - 2), dialect_, unquoted_);
        fields_[count] = unquoted_.view();
      } else {
        while (piece[end] != ',' && piece[end] != '\n') ++end;
        fields_[count] = piece.substr(0, end);
      }
      more = piece[end] == ',';
      piece.remove_prefix(end + 1);
    }
    fields_.resize(count);
    return fields_;
  }

 private:
  Dialect dialect_;
  ByteBuffer unquoted_;
  Item fields_;
};

}  // namespace mrjoin::detail

#pragma once

#include <memory>
#include <string>
#include <utility>

#include "mrjoin/io/text/delimited_reader.hpp"

namespace mrjoin {

// CSV, TSV and their kin, quoted as RFC 4180 says. Its mapper gets a `Row`.
// `path` is a file, a pipe, "-" for standard input, a glob, or a directory of parts.
class Delimited {
 public:
  using Item = Row;

  explicit Delimited(std::string path, DelimitedOptions options = {})
      : path_(std::move(path)), options_(std::move(options)) {}

 private:
  friend struct detail::Access;

  auto open(detail::Environment& environment) const {
    detail::check_delimiter(options_.delimiter);
    return std::make_shared<detail::DelimitedReader>(environment, path_, options_);
  }

  std::string path_;
  DelimitedOptions options_;
};

}  // namespace mrjoin

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/text/text_cursor.hpp"

namespace mrjoin {

struct LinesOptions {
  // Hand on empty lines and lines of spaces too, rather than counting them as `blank_rows`.
  bool keep_blank{};
  // A name that iconv knows, to convert from. Default: bytes pass through.
  std::string encoding{};
};

namespace detail {

class LinesReader : public Reader {
 public:
  LinesReader(Environment& environment, const std::string& path, const LinesOptions& options)
      : keep_blank_(options.keep_blank),
        files_(environment, path, options.encoding, *skipped(),
               [&environment](Window& window, const TextFile& file, const TextFile* /*first*/) {
                 const TopLines past_mark(window, file.name, environment.resources().record_limit);
                 return Layout{.dialect = {.quotes = false},
                               .columns = Columns::numbered(1),
                               .data_offset = window.offset()};
               }) {}

  std::size_t splits() const { return files_.splits().splits(); }
  std::uint64_t size_hint() const { return files_.size_hint(); }
  Upstream upstream() const { return files_.upstream(); }

  template <class Visitor>
  void read(Task& task, Visitor& visitor) {
    TextCursor cursor(files_, task);
    std::uint64_t blank = 0;
    cursor.read(visitor, [&] {
      cursor.for_each_row([&](const std::uint32_t* bounds, std::size_t /*fields*/) {
        const std::string_view line(cursor.text() + bounds[0], bounds[1] - bounds[0] - 1);
        if (keep_blank_ || !is_blank(line, cursor.layout().dialect)) {
          visitor(line);
        } else {
          ++blank;
        }
      });
    });
    skipped()->add_blank(task.environment(), blank);
  }

 private:
  bool keep_blank_;
  TextFiles files_;
};

}  // namespace detail

// Text, a line at a time. Its mapper gets a view without the line end, valid until `map` returns.
// `path` is as for `Delimited`.
class Lines {
 public:
  using Item = std::string_view;

  explicit Lines(std::string path, LinesOptions options = {})
      : path_(std::move(path)), options_(std::move(options)) {}

 private:
  friend struct detail::Access;

  auto open(detail::Environment& environment) const {
    return std::make_shared<detail::LinesReader>(environment, path_, options_);
  }

  std::string path_;
  LinesOptions options_;
};

}  // namespace mrjoin

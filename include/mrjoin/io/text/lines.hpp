#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/io/files/input_location.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/text/text_chunk.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

struct LinesOptions {
  // If true, the mapper gets empty lines and lines of spaces, which are then not `blank_rows`.
  bool keep_blank{};
  // The encoding to convert from, by a name that iconv knows. Default: bytes pass through.
  std::string encoding{};
  // What happens to a line that its mapper rejects. `pad` acts as `error`.
  BadRows bad_rows = BadRows::error;
};

namespace detail {

struct LineBatch : TextChunk {
  bool keep_blank = false;
};

}  // namespace detail

// An input of lines of text. Its mapper gets a view without the line end, valid until `map`
// returns. `path` is as for `Delimited`.
class Lines {
 public:
  using Item = std::string_view;

  explicit Lines(Path path, LinesOptions options = {})
      : location_{std::move(path)}, options_(std::move(options)) {}

  // A descriptor or a stream is read once, from its current position, and is left open.
  explicit Lines(int descriptor, LinesOptions options = {})
      : location_(detail::InputLocation::of_descriptor(descriptor)), options_(std::move(options)) {}
  template <detail::InputStream Stream>
  explicit Lines(Stream& stream, LinesOptions options = {})
      : location_(detail::InputLocation::of_stream(stream)), options_(std::move(options)) {}

  std::string name() const { return location_.name(); }
  bool is_read_once() const { return location_.is_open(); }
  MRJOIN_ON_DEMAND std::unique_ptr<formats::Reader> open(formats::InputContext& context) const;

  using Batch = detail::LineBatch;
  template <class Visit>
  [[gnu::always_inline]] static void for_each(Batch& batch, formats::ReadTask& /*task*/,
                                              Visit&& visit) {
    batch.for_each_row([&](const std::uint32_t* bounds, std::size_t /*fields*/) {
      const std::string_view line(batch.text + bounds[0], bounds[1] - bounds[0] - 1);
      const auto is_space = [](char byte) { return byte == ' ' || byte == '\t'; };
      if (batch.keep_blank || !std::all_of(line.begin(), line.end(), is_space)) {
        visit(line);
      } else {
        ++batch.blank_rows;
      }
    });
  }

 private:
  detail::InputLocation location_;
  LinesOptions options_;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/text/lines-inl.hpp"
#endif

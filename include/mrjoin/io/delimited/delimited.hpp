#pragma once

#include <memory>
#include <string>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/io/delimited/delimited_options.hpp"
#include "mrjoin/io/delimited/row_loop.hpp"
#include "mrjoin/io/files/input_location.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

// An input of CSV, TSV or similar text, quoted as RFC 4180 says. Its mapper gets a `Row`. `path` is
// a file, a pipe, "-" for standard input, a glob, or a directory of parts.
class Delimited {
 public:
  using Item = Row;

  explicit Delimited(Path path);
  explicit Delimited(Path path, DelimitedOptions options);

  // A descriptor or a stream is read once, from its current position, and is left open.
  explicit Delimited(int descriptor, DelimitedOptions options = {})
      : location_(detail::InputLocation::of_descriptor(descriptor)), options_(std::move(options)) {}
  template <detail::InputStream Stream>
  explicit Delimited(Stream& stream, DelimitedOptions options = {})
      : location_(detail::InputLocation::of_stream(stream)), options_(std::move(options)) {}

  // The special members are compiled with the engine, since a pipeline copies and moves its inputs
  // several times.
  Delimited(const Delimited&);
  Delimited(Delimited&&) noexcept;
  Delimited& operator=(const Delimited&) = default;
  Delimited& operator=(Delimited&&) noexcept = default;
  ~Delimited();

  std::string name() const { return location_.name(); }
  bool is_read_once() const { return location_.is_open(); }
  std::unique_ptr<formats::Reader> open(formats::InputContext& context) const;

  using Batch = detail::RowBatch;
  template <class Visit>
  [[gnu::always_inline]] static void for_each(Batch& batch, formats::ReadTask& /*task*/,
                                              Visit&& visit) {
    detail::RowLoop::for_each(batch, visit);
  }

 private:
  friend detail::TextKeys text_keys_of(const Delimited& format) {
    using enum detail::Nullness;
    return {null, format.options_.nulls.empty() ? doubtful : value};
  }

  detail::InputLocation location_;
  DelimitedOptions options_;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/delimited/delimited-inl.hpp"
#endif

// One file of a text input.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "mrjoin/io/files/byte_streams.hpp"
#include "mrjoin/io/text/layout.hpp"
#include "mrjoin/io/text/split_relay.hpp"

namespace mrjoin::detail {

// A file that is being read. A large plain one is read in many splits, and so is a large stream
// that is the whole input. Any other is one split.
struct TextFile {
  InputFile input;
  std::string name;
  std::shared_ptr<const Layout> layout{};  // set once its top has been read
  // Null if the worker that has read its top reads the rest too.
  std::unique_ptr<SplitRelay> relay{};
  bool is_read_by_offset = false;  // and not as a stream
};

// How to read the top of an input's files.
struct TopReader {
  std::string encoding;
  // It gets the first file of the input that has columns, if any yet. Workers call it at once.
  std::function<Layout(Window&, const TextFile&, const TextFile* first)> inspect;
  std::size_t footer_lines = 0;
  InputSide side{};
};

}  // namespace mrjoin::detail

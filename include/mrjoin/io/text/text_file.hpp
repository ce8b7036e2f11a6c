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
  // This is null if the worker that has read the file's top reads the rest too.
  std::unique_ptr<SplitRelay> relay{};
  bool is_read_by_offset = false;  // false if it is read as a stream
  std::size_t split_size = 0;      // set if it is read by offset
};

// How to read the top of an input's files.
struct TopReader {
  std::string encoding;
  // Returns a file's layout. `first` is the input's first file that has columns, or null if none
  // has been found yet. Workers call it concurrently.
  std::function<Layout(Window&, const TextFile&, const TextFile* first)> inspect;
  std::size_t footer_lines = 0;
  InputSide side{};
};

}  // namespace mrjoin::detail

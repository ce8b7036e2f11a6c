// What a compression format must provide. The headers under compression/ implement it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/platform/file_system.hpp"

namespace mrjoin {
namespace detail {

using Deadline = std::chrono::steady_clock::time_point;

// Bytes that are read once, from first to last.
class ByteStream : public Interface {
 public:
  // Fills the front of `to`, which is not empty. Returns 0 only at the end.
  virtual std::size_t read(std::span<char> to) = 0;
  // Waits until there is something for `read`, or returns false if that takes until the deadline.
  virtual bool ready_by(Deadline /*deadline*/) { return true; }
};

using ByteStreamPtr = std::unique_ptr<ByteStream>;

// A file of several files. Any worker may open any of them.
class Archive : public Interface {
 public:
  struct Member {
    std::string name;  // with slashes; that of a folder ends in one
    std::uint64_t size;
    std::uint64_t offset;  // in the archive
  };

  // Returns its members as a folder with the path `root`. The second number of each one's id is its
  // offset.
  virtual std::unique_ptr<FileSystem> files(const std::string& root) = 0;
  // `name` is for messages.
  virtual ByteStreamPtr open(std::uint64_t offset, std::uint64_t size, const std::string& name) = 0;
};

// Fills `to`, unless the file ends first.
using ReadAt = std::function<std::size_t(std::uint64_t offset, std::span<char> to)>;

struct CompressionFormat {
  std::string_view name;
  // Appends one complete stream. Streams laid end to end read as one, so workers compress apart.
  // Null for a format that is only read.
  void (*compress)(std::string_view bytes, ByteBuffer& to);
  // Damaged or cut data is an InputError that names `file`.
  ByteStreamPtr (*decompress)(ByteStreamPtr compressed, const std::string& file);
  // Only for a format of archives. It gives null for a file that is none.
  std::shared_ptr<Archive> (*open_archive)(ReadAt read, std::uint64_t size,
                                           const std::string& file) = nullptr;
};

}  // namespace detail

// A format such as `mrjoin::gzip`, from one of the headers under compression/.
using Compression = const detail::CompressionFormat*;

}  // namespace mrjoin

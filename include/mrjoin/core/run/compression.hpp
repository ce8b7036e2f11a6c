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
  // Waits until `read` would not block. Returns false if the deadline passes first.
  virtual bool ready_by(Deadline /*deadline*/) { return true; }
};

using ByteStreamPtr = std::unique_ptr<ByteStream>;

// A file that holds several files, such as a zip. Any worker may open any of them.
class Archive : public Interface {
 public:
  struct Member {
    std::string name;  // a path with slashes; a folder's ends in one
    std::uint64_t size;
    std::uint64_t offset;  // in the archive
  };

  // Returns the members as a file system whose top folder has the path `root`. The second number of
  // each file's id is its offset.
  virtual std::unique_ptr<FileSystem> files(const std::string& root) = 0;
  // Opens the member at `offset`, whose unpacked size is `size`. `name` is for messages.
  virtual ByteStreamPtr open(std::uint64_t offset, std::uint64_t size, const std::string& name) = 0;
};

// Fills `to` from an offset of a file, unless the file ends first. Returns the bytes read.
using ReadAt = std::function<std::size_t(std::uint64_t offset, std::span<char> to)>;

struct CompressionFormat {
  std::string_view name;
  // Appends one complete stream. Concatenated streams read as one, so workers can compress
  // independently. It is null for a format that is only read.
  void (*compress)(std::string_view bytes, ByteBuffer& to);
  // Returns the decompressed stream. Damaged or truncated data is an InputError that names `file`.
  ByteStreamPtr (*decompress)(ByteStreamPtr compressed, const std::string& file);
  // This is set only for an archive format. It returns null if the file is not such an archive.
  std::shared_ptr<Archive> (*open_archive)(ReadAt read, std::uint64_t size,
                                           const std::string& file) = nullptr;
};

}  // namespace detail

// A format such as `mrjoin::gzip`, from one of the headers under compression/.
using Compression = const detail::CompressionFormat*;

}  // namespace mrjoin

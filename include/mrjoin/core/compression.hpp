// What a compression format must provide. The headers under compression/ implement it.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "mrjoin/core/buffer.hpp"

namespace mrjoin {
namespace detail {

using Deadline = std::chrono::steady_clock::time_point;

// Bytes that are read once, from first to last.
class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  // Fills the front of `to`, which is not empty. Returns 0 only at the end.
  virtual std::size_t read(std::span<char> to) = 0;
  // Waits until there is something for `read`, or returns false if that takes until the deadline.
  virtual bool ready_by(Deadline /*deadline*/) { return true; }
};

using ByteStreamPtr = std::unique_ptr<ByteStream>;

struct CompressionFormat {
  std::string_view name;
  // Appends one complete stream. Streams laid end to end read as one, so workers compress apart.
  void (*compress)(std::string_view bytes, ByteBuffer& to);
  // Damaged or cut data is an InputError that names `file`.
  ByteStreamPtr (*decompress)(ByteStreamPtr compressed, const std::string& file);
};

}  // namespace detail

// A format such as `mrjoin::gzip`, from one of the headers under compression/.
using Compression = const detail::CompressionFormat*;

}  // namespace mrjoin

// The bytes between this program and the Java bridge, which are the same for both engines.
//
// A task sends frames: a kind, and bytes after their size. For each `more` or `read` it is sent one
// block after its size, or the size `no_block`. Numbers are big-endian, as Java has them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "mrjoin/io/files/byte_streams.hpp"
#include "mrjoin/io/files/window.hpp"
#include "mrjoin/io/sequence_file/wire.hpp"

namespace mrjoin::detail {

// These match NativeTask.java. A kind that is not negative is the number of a reducer.
enum class Frame : std::int32_t {  // NOLINT(performance-enum-size)
  more = -1,
  alive = -2,    // some work was done; a float says how much of it
  part = -3,     // the name of a file to commit with the task, which ends any earlier one
  data = -4,     // bytes of it
  note = -5,     // for the driver
  failure = -6,  // likewise
  counter = -7,  // 8 bytes of an amount, and a name
  read = -8,     // 8 bytes of an offset, 4 of a size, 1 that asks for unpacking, and a path
  append = -9,   // a name after its size, and bytes for that file among the messages; none close it
};

inline constexpr std::uint32_t no_block = UINT32_MAX;

inline void put_size(ByteBuffer& to, std::size_t size) {
  if (size > INT32_MAX) throw Error("a record over 2 GiB cannot cross a cluster");
  put_int32(to, size);
}

inline void put_sized(ByteBuffer& to, std::string_view bytes) {
  put_size(to, bytes.size());
  to.append(bytes);
}

// Reads what `put_sized` wrote.
class SizedReader {
 public:
  // With no bytes to read `ahead`, the other side may wait for an answer after each block.
  explicit SizedReader(ByteStreamPtr stream, std::size_t ahead = 0) : ahead_(ahead) {
    window_.open(std::move(stream));
  }

  // Returns the next block, which is valid until the next call. Returns nothing at the end of the
  // stream, or for `no_block`.
  std::optional<std::string_view> next() {
    if (!hold(1)) return std::nullopt;
    const std::uint32_t size = reverse_bytes(load<std::uint32_t>(take(4).data()));
    return size == no_block ? std::nullopt : std::optional(take(size));
  }

  // Returns whether the stream itself has ended.
  bool at_end() const { return window_.at_end(); }

 private:
  bool hold(std::size_t size) {
    if (window_.size() - taken_ >= size) return true;
    window_.drop(std::exchange(taken_, 0));
    return window_.fill(size, size + ahead_);
  }

  std::string_view take(std::size_t size) {
    if (!hold(size)) throw Error("the engine's stream ended in the middle of a block");
    return window_.view().substr(std::exchange(taken_, taken_ + size), size);
  }

  std::size_t ahead_;
  Window window_;
  std::size_t taken_ = 0;
};

}  // namespace mrjoin::detail

// The bytes between this program and the Java bridge, which are the same for both engines.
//
// A task sends frames: a kind, and bytes after their size. For each `more` it is sent one block
// after its size, or the size `no_block`. Numbers are big-endian, as Java has them.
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
  alive = -2,    // some work was done; a float says how much of a reducer's
  part = -3,     // the name of the task's part file
  data = -4,     // bytes of it
  note = -5,     // for the driver
  failure = -6,  // likewise
  counter = -7,  // 8 bytes of an amount, and a name
};

inline constexpr std::uint32_t no_block = UINT32_MAX;

// A block for a reducer starts with the number of a dataset, whose page follows, or one of these.
inline constexpr std::uint32_t passing_note = UINT32_MAX;      // for the first reducer to hand on
inline constexpr std::uint32_t sign_of_life = UINT32_MAX - 1;  // for the others to count

inline void put_size(ByteBuffer& to, std::size_t size) {
  if (size > INT32_MAX) throw Error("a record over 2 GiB cannot cross a cluster");
  put_int32(to, size);
}

inline void put_sized(ByteBuffer& to, std::string_view bytes) {
  put_size(to, bytes.size());
  to.append(bytes);
}

// Reads what `put_sized` wrote, and never further, so the other side may wait for an answer.
class SizedReader {
 public:
  explicit SizedReader(ByteStreamPtr stream) { window_.open(std::move(stream)); }

  // Returns the next block, which is valid until the next call. Returns nothing at the end of the
  // stream, or for `no_block`.
  std::optional<std::string_view> next() {
    window_.drop(window_.size());
    if (!window_.fill(1)) return std::nullopt;
    require(4);
    const std::uint32_t size = reverse_bytes(load<std::uint32_t>(window_.view().data()));
    if (size == no_block) return std::nullopt;
    require(4 + std::size_t{size});
    return window_.view().substr(4);
  }

  // Returns whether the stream itself has ended.
  bool at_end() const { return window_.at_end(); }

 private:
  void require(std::size_t size) {
    if (!window_.fill(size)) throw Error("the engine's stream ended in the middle of a block");
  }

  Window window_;
};

}  // namespace mrjoin::detail

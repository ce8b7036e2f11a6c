// Hadoop's framing of Snappy and LZ4, which is neither library's own. A stream is a series of
// groups. A group is its uncompressed size, and then the compressed chunks that add up to that
// size, each preceded by its stored size.
//
// A `Raw` wraps the library's block functions: `name`, `bound(size)`, `compress(from, to)`, which
// returns the size, and `decompress(from, to)`, which returns the size if the block is valid and
// fits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/compression/packed_stream.hpp"
#include "mrjoin/io/sequence_file/wire.hpp"

namespace mrjoin::detail {

template <class Raw>
void compress_framed(std::string_view bytes, ByteBuffer& to) {
  constexpr std::size_t most = 64 * kib;  // Hadoop refuses a chunk larger than its buffer
  do {
    const std::string_view chunk = bytes.substr(0, most);
    bytes.remove_prefix(chunk.size());
    put_int32(to, chunk.size());
    if (chunk.empty()) break;
    const std::size_t bound = Raw::bound(chunk.size());
    char* room = to.room(4 + bound);
    const std::size_t size = Raw::compress(chunk, {room + 4, bound});
    put_int32(to, size);
    to.set_end(room + 4 + size);
  } while (!bytes.empty());
}

template <class Raw>
class FramedStream final : public PackedStream {
 public:
  FramedStream(ByteStreamPtr packed, std::string file)
      : PackedStream(std::move(packed), std::move(file), Raw::name) {}

  std::size_t read(std::span<char> to) override {
    while (taken_ == chunk_.size()) {
      while (left_in_group_ == 0) {
        if (input().empty()) return 0;
        left_in_group_ = take_size();
      }
      read_chunk();
    }
    const std::size_t count = chunk_.view().copy(to.data(), to.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  // Hadoop's chunks are at most its codec buffer: 256 KiB, unless it was configured otherwise.
  static constexpr std::size_t largest_chunk = 16 * mib;

  std::string_view take(std::size_t count) {
    const std::string_view bytes = input(count).substr(0, count);
    if (bytes.size() < count) cut_short();
    consume(count);
    return bytes;
  }

  std::size_t take_size() { return reverse_bytes(load<std::uint32_t>(take(4).data())); }

  void read_chunk() {
    const std::size_t stored = take_size();
    if (stored > Raw::bound(largest_chunk)) damaged("a chunk claims an absurd size");
    const std::size_t most = std::min(left_in_group_, largest_chunk);
    chunk_.clear();
    taken_ = 0;
    char* room = chunk_.room(most);
    const std::optional<std::size_t> size = Raw::decompress(take(stored), {room, most});
    if (!size) damaged("a chunk does not decode");
    chunk_.set_end(room + *size);
    left_in_group_ -= *size;
  }

  ByteBuffer chunk_;
  std::size_t taken_ = 0;
  std::size_t left_in_group_ = 0;
};

template <class Raw>
inline constexpr CompressionFormat framed_format{Raw::name, compress_framed<Raw>,
                                                 open_packed<FramedStream<Raw>>};

}  // namespace mrjoin::detail

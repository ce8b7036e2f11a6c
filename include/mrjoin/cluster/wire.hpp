// The bytes between a task and its engine, which are the same for both engines.
//
// A map task reads the bytes of its split. All else is frames, as in Hadoop Streaming's rawbytes:
// a key and a value, each after its size. A key is a reducer's, or one of the words below.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "mrjoin/cluster/pack.hpp"
#include "mrjoin/core/source.hpp"
#include "mrjoin/io/byte_streams.hpp"
#include "mrjoin/io/sequence_file/wire.hpp"
#include "mrjoin/io/window.hpp"

namespace mrjoin::detail {

namespace frame_key {
inline constexpr std::string_view note = "note";  // for the driver
// Hadoop has no way to carry these three, so its tasks write them to files.
inline constexpr std::string_view part = "part";  // the name of the task's part file
inline constexpr std::string_view data = "data";  // whole lines of it
inline constexpr std::string_view fail = "fail";
}  // namespace frame_key

// A value in the shuffle starts with the number of a dataset, whose page follows, or one of these.
inline constexpr std::uint32_t passing_note = UINT32_MAX;  // for the first reducer to hand on
inline constexpr std::uint32_t wake_up = UINT32_MAX - 1;   // Hadoop ignores a reducer with no input

// Four digits in base 31, which Hadoop's own hash, 31^4 plus their value, sends to that reducer.
inline std::string reducer_key(std::size_t reducer, std::size_t reducers) {
  constexpr std::size_t base = 31;
  constexpr std::size_t offset = base * base * base * base;
  std::size_t value = (reducer + reducers - offset % reducers) % reducers;
  std::string key(4, '\0');
  for (std::size_t i = key.size(); i-- > 0; value /= base) key[i] = static_cast<char>(value % base);
  return key;
}

inline void put_sized(ByteBuffer& to, std::string_view bytes) {
  if (bytes.size() > INT32_MAX) throw Error("a record over 2 GiB cannot cross a cluster");
  put_int32(to, bytes.size());
  to.append(bytes);
}

// Reads what `put_sized` wrote.
class SizedReader {
 public:
  explicit SizedReader(ByteStreamPtr stream) { window_.open(std::move(stream)); }

  // Valid until the next call. Nothing at the end.
  std::optional<std::string_view> next() {
    window_.drop(window_.size());
    if (!window_.fill(1)) return std::nullopt;
    require(4);
    require(4 + std::size_t{reverse_bytes(load<std::uint32_t>(window_.view().data()))});
    return window_.view().substr(4);
  }

 private:
  void require(std::size_t size) {
    if (!window_.fill(size)) throw Error("the engine's stream ended in the middle of a frame");
  }

  Window window_;
};

inline std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += hex(byte);
  return text;
}

// Passes over the spaces that Hadoop prints between bytes.
inline std::string from_hex(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at + 2 <= text.size(); at += text[at] == ' ' ? 1U : 2U) {
    std::uint8_t byte = 0;
    if (std::from_chars(&text[at], &text[at] + 2, byte, 16).ec == std::errc()) {
      bytes += static_cast<char>(byte);
    }
  }
  return bytes;
}

}  // namespace mrjoin::detail

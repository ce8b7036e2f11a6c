// The layout of a lookup file, which docs/lookups.md describes. A `LookupTable` has its ordered
// index in the same form. Nothing here can change without a new version.
//
//   | magic | version | records | index by key | index by position | splits | description |
//   | checksums | footer |
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/io/input/nulls.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail::prepared {

inline constexpr std::uint64_t version = 1;
inline constexpr std::uint64_t first_record = 24;
inline constexpr std::uint64_t block_bytes = 4096;  // each has a checksum
inline constexpr std::size_t fence_step = 16;       // every such entry's prefix is also a fence

[[gnu::always_inline]] inline std::uint64_t mix(std::uint64_t word) {
  const UInt128 product = UInt128{word} * 0x9e3779b97f4a7c15;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

[[gnu::always_inline]] inline std::uint64_t hash(std::string_view bytes, std::uint64_t seed = 0) {
  std::uint64_t state = mix(mix(~seed) + bytes.size());
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    state = mix(state ^ load<std::uint64_t>(bytes.data()));
  }
  return mix(mix(state ^ load_short(bytes)));
}

// Four lanes take the words in turn, so that their multiplications overlap.
inline std::uint64_t checksum_of(std::string_view block, std::uint64_t number) {
  std::array<std::uint64_t, 4> lanes{1, 2, 3, 4};
  for (; block.size() >= sizeof lanes; block.remove_prefix(sizeof lanes)) {
    const auto next = [&](std::size_t lane) MRJOIN_INLINED {
      return mix(lanes[lane] ^ load<std::uint64_t>(block.data() + 8 * lane));
    };
    lanes = {next(0), next(1), next(2), next(3)};
  }
  return hash(block, hash({reinterpret_cast<const char*>(lanes.data()), sizeof lanes}, number));
}

// Returns the slot at which the search for a hash starts. Homes ascend with their hashes.
[[gnu::always_inline]] inline std::uint64_t home_of(std::uint64_t hash, std::uint64_t homes) {
  return static_cast<std::uint64_t>(UInt128{hash} * homes >> 64U);
}

// An empty slot is 0. Any other has the offset of a key's only record, or of a group's trailer:
//
//   | the hash's low 15 bits | is a group (1) | offset (48) |
inline constexpr std::uint64_t group_bit = std::uint64_t{1} << 48U;
inline std::uint64_t tag_of(std::uint64_t hash) { return hash << 49U; }
inline std::uint64_t offset_in(std::uint64_t slot) { return slot & (group_bit - 1); }

// A group has an entry for each row, and then a trailer: an entry whose `prefix` is their number.
struct Entry {
  std::uint64_t prefix;  // of the row's position
  std::uint64_t record;
};

// The offsets of an index's sections.
struct Index {
  std::uint64_t entries = 0;
  std::uint64_t fences = 0;  // only in the index by position
  std::uint64_t nodes = 0;   // an `EndNode` for each entry, if the keys end in intervals
  std::uint64_t slots = 0;
  std::uint64_t homes = 0;  // the number of slots that a search may start at, or 0 for no index
};

struct Footer {
  std::uint64_t rows = 0;
  std::uint64_t null_keys = 0;
  Index by_key{};
  Index by_position{};
  std::uint64_t splits = 0;  // the offsets of some records, and then of the last one's end
  std::uint64_t description = 0;
  std::uint64_t checksums = 0;
  std::uint64_t own_checksum = 0;
};

inline std::uint64_t checksum_of(const Footer& footer) {
  return hash({reinterpret_cast<const char*>(&footer), offsetof(Footer, own_checksum)});
}

struct Description {
  std::string key_type{};
  std::string value_type{};
  bool has_doubtful_keys = false;  // a key is spelled NULL, which may be a null or a name
  TextKeys text_keys{};
  // These are only for a table, whose values are lines of CSV.
  std::vector<std::string> columns{};
  std::vector<std::string> nulls{};
  std::string delimiter{};
  bool has_header = false;
  std::vector<std::uint64_t> notated{};  // the columns that had a time format or a decimal comma
};

// A value starts with a row id, whose split is 0 and whose count is the row's number in the input.
[[gnu::always_inline]] inline std::uint64_t number_of(std::string_view value) {
  const std::string_view count = row_id_of(value.data()).substr(3);
  std::uint64_t number = 0;
  for (const char byte : count) number = number << 8U | static_cast<std::uint8_t>(byte);
  return number;
}

}  // namespace mrjoin::detail::prepared

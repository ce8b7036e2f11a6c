// A row id says where in its input a row is: in which split, and after how many of that worker's
// rows. Each number has the count of its bytes before it, so ids are short and order as their bytes
// do:
//
//   | size | split, big-endian | size | count, big-endian |
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/core/bytes.hpp"

namespace mrjoin::detail {

inline constexpr std::size_t longest_row_id = 2 * (1 + sizeof(std::uint64_t));

// Numbers the rows that one worker reads.
class RowIdWriter {
 public:
  // Writes the next id, for which `to` must have `longest_row_id` bytes. Returns its end.
  [[gnu::always_inline]] char* write(char* to, std::size_t split) {
    return write_number(write_number(to, split), count_++);
  }

 private:
  [[gnu::always_inline]] static char* write_number(char* to, std::uint64_t number) {
    const auto size = static_cast<unsigned>(71 - std::countl_zero(number | 1U)) / 8;
    *to = static_cast<char>(size);
    store(to + 1, reverse_bytes(number << (64 - 8 * size)));
    return to + 1 + size;
  }

  std::uint64_t count_ = 0;
};

// Returns the id at the front of a value.
[[gnu::always_inline]] inline std::string_view row_id_of(const char* value) {
  const std::size_t split_size = 1U + load<std::uint8_t>(value);
  return {value, split_size + 1 + load<std::uint8_t>(value + split_size)};
}

[[gnu::always_inline]] inline std::string_view without_row_id(std::string_view value) {
  value.remove_prefix(row_id_of(value.data()).size());
  return value;
}

}  // namespace mrjoin::detail

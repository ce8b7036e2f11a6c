// Reads and writes decimal digits eight at a time. A branch for each digit would be mispredicted
// wherever the numbers of a column differ in length.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/core/bytes.hpp"

namespace mrjoin::detail {

inline constexpr std::uint64_t eight_zeros = 0x3030303030303030;

// Returns true if each byte is from 0 to 9.
[[gnu::always_inline]] inline bool are_digits(std::uint64_t bytes) {
  return ((bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080) == 0;
}

// Parses the first `count` bytes of a word, from one to eight. Returns false if one is no digit.
[[gnu::always_inline]] inline bool parse_word(std::uint64_t word, std::size_t count,
                                              std::uint32_t& value) {
  std::uint64_t digits = (word ^ eight_zeros) << (64 - 8 * count);
  if (!are_digits(digits)) return false;
  digits = (digits * 10 + (digits >> 8U)) & 0x00ff00ff00ff00ff;
  digits = (digits * 100 + (digits >> 16U)) & 0x0000ffff0000ffff;
  value = static_cast<std::uint32_t>(digits * 10000 + (digits >> 32U));
  return true;
}

// Parses up to eight digits and nothing else, as most keys are.
[[gnu::always_inline]] inline bool parse_short_digits(std::string_view text, std::uint32_t& value) {
  return !text.empty() && text.size() <= 8 && parse_word(load_short(text), text.size(), value);
}

// Parses up to 16 digits and nothing else.
[[gnu::always_inline]] inline bool parse_digits(std::string_view text, std::uint64_t& value) {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  const std::size_t high_size = text.size() > 8 ? text.size() - 8 : 0;
  if (high_size > 0 && !parse_short_digits({text.data(), high_size}, high)) return false;
  if (!parse_short_digits({text.data() + high_size, text.size() - high_size}, low)) return false;
  value = std::uint64_t{high} * 100'000'000 + low;
  return true;
}

inline constexpr std::size_t longest_number = 20;

// Returns the eight digits of a number below 10^8, each as a byte from 0 to 9.
[[gnu::always_inline]] inline std::uint64_t eight_digits_of(std::uint64_t number) {
  // Each step halves the groups of digits, by a multiplication in place of a division.
  std::uint64_t digits = number / 10000 | number % 10000 << 32U;
  std::uint64_t high = (digits * 10486 >> 20U) & 0x0000007f0000007f;
  digits = high | (digits - 100 * high) << 16U;
  high = (digits * 103 >> 10U) & 0x000f000f000f000f;
  return high | (digits - 10 * high) << 8U;
}

[[gnu::always_inline]] inline char* write_short_digits(char* to, std::uint64_t number) {
  const std::uint64_t digits = eight_digits_of(number);
  const int zeros = std::countr_zero(digits | std::uint64_t{1} << 56U) / 8;
  store(to, (digits | eight_zeros) >> (8 * zeros));
  return to + 8 - zeros;
}

inline constexpr std::uint64_t least_of_nine_digits = 100'000'000;

[[gnu::noinline]] inline char* write_long_digits(char* to, std::uint64_t number) {
  const auto write_last_eight = [&to](std::uint64_t part) {
    store(to, eight_digits_of(part % least_of_nine_digits) | eight_zeros);
    to += 8;
  };
  const std::uint64_t front = number / least_of_nine_digits;
  if (front < least_of_nine_digits) {
    to = write_short_digits(to, front);
  } else {
    to = write_short_digits(to, front / least_of_nine_digits);
    write_last_eight(front);
  }
  write_last_eight(number);
  return to;
}

// Writes a number, and returns its end. `to` must have room for `longest_number` bytes.
[[gnu::always_inline]] inline char* write_digits(char* to, std::uint64_t number) {
  return number < least_of_nine_digits ? write_short_digits(to, number)
                                       : write_long_digits(to, number);
}

// Writes a minus sign if the number needs one, moves `to` past that, and returns its magnitude.
[[gnu::always_inline]] inline std::uint64_t write_sign(char*& to, std::int64_t number) {
  *to = '-';
  to += number < 0 ? 1 : 0;
  return number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number);
}

}  // namespace mrjoin::detail

// A position is a value by which a table join orders rows, encoded as bytes that order as the
// values do. Each is a number: a time is its seconds since 1970. Up to 15 digits fit the first
// word, which is all that most comparisons read.
//
//   | 1 | exponent + 2047 (12) | first 15 digits (50) | more (1) |  any more digits, and a 0 byte
//
// Zero is the first bit alone, and infinity has all bits but the last. A negative number has all
// its bytes inverted.
#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/table/keys/decimal.hpp"

namespace mrjoin::detail {

class Position {
 public:
  // The limit for an exponent, as in 1e2047.
  static constexpr std::int64_t most_exponent = 2047;

  static bool is_in_range(const Decimal& number) {
    const std::int64_t exponent = number.exponent() - 1;
    return number.digits().empty() || (exponent >= -most_exponent && exponent <= most_exponent);
  }

  // The number must be in range.
  static void append(const Decimal& number, ByteBuffer& to) {
    MRJOIN_ASSERT(is_in_range(number));
    const std::string_view digits = number.digits();
    if (digits.empty()) return to.append_raw(reverse_bytes(sign_bit));
    const std::string_view front = digits.substr(0, word_digits);
    std::uint64_t value = 0;
    parse_digits(front, value);
    const std::size_t start = to.size();
    const bool more = digits.size() > word_digits;
    to.append_raw(reverse_bytes(
        word_of(number.exponent(), value * powers_of_ten.at(word_digits - front.size()), more)));
    if (more) {
      to.append(digits.substr(word_digits));
      to.append_raw('\0');
    }
    for (char* byte = to.data() + start; number.is_negative() && byte != to.end(); ++byte) {
      *byte = static_cast<char>(~*byte);
    }
  }

  static void append_infinity(bool is_negative, ByteBuffer& to) {
    to.append_raw(reverse_bytes(is_negative ? ~infinity : infinity));
  }

  // These two are fast paths for the commonest values. They return false for any other.
  [[gnu::always_inline]] static bool append_short_integer(std::string_view text, ByteBuffer& to) {
    std::uint64_t value = 0;
    if (text.size() > word_digits || !parse_digits(text, value) || text[0] == '0') return false;
    to.append_raw(reverse_bytes(
        word_of(std::ssize(text), value * powers_of_ten[word_digits - text.size()], false)));
    return true;
  }
  static bool append_recent_time(DaysAndNanoseconds time, ByteBuffer& to) {
    // From 2001 to 2286, the seconds have ten digits.
    if (time.days < 11'575 || time.days >= 115'740 || time.nanoseconds % 10'000 != 0) return false;
    const std::int64_t digits =
        time.days * (nanoseconds_per_day / 10'000) + time.nanoseconds / 10'000;
    to.append_raw(reverse_bytes(word_of(10, static_cast<std::uint64_t>(digits), false)));
    return true;
  }

  // Returns the position at the start of the bytes.
  static std::string_view first_of(std::string_view bytes) {
    const auto word = reverse_bytes(load<std::uint64_t>(bytes.data()));
    const bool is_negative = word < sign_bit;
    if (((word & 1U) != 0) == is_negative) return {bytes.data(), 8};
    return bytes.substr(0, bytes.find(is_negative ? '\xff' : '\0', 8) + 1);
  }

  static bool is_infinite(std::string_view position) {
    const auto word = reverse_bytes(load<std::uint64_t>(position.data()));
    return word == infinity || word == ~infinity;
  }

  // Returns the position's number. If the position is infinite, only the sign means anything.
  static Decimal decode(std::string_view position) {
    const auto stored = reverse_bytes(load<std::uint64_t>(position.data()));
    const bool is_negative = stored < sign_bit;
    const std::uint64_t word = (is_negative ? ~stored : stored) - sign_bit;
    std::array<char, word_digits> front{};
    std::to_chars(front.data(), front.data() + front.size(), word << 13U >> 14U);
    const std::int64_t exponent = static_cast<std::int64_t>(word >> 51U) - most_exponent;
    Decimal number;
    if (position.size() == 8) {
      number.assign(is_negative, {front.data(), word == 0 ? 0 : word_digits}, exponent);
      return number;
    }
    std::string digits(front.data(), word_digits);
    for (const char byte : position.substr(8, position.size() - 9)) {
      digits += static_cast<char>(is_negative ? ~byte : byte);
    }
    number.assign(is_negative, digits, exponent);
    return number;
  }

 private:
  static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t infinity = UINT64_MAX - 1;
  static constexpr std::size_t word_digits = 15;
  static constexpr auto powers_of_ten = [] {
    std::array<std::uint64_t, word_digits> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers.at(i) = 10 * powers.at(i - 1);
    return powers;
  }();

  static std::uint64_t word_of(std::int64_t exponent, std::uint64_t digits, bool more) {
    return sign_bit | static_cast<std::uint64_t>(exponent + most_exponent) << 51U | digits << 1U |
           (more ? 1U : 0U);
  }
};

}  // namespace mrjoin::detail

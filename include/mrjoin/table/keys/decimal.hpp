// Numbers of any length, compared exactly.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/io/values/digits.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// This is an object and not a function, so that algorithms inline it.
inline constexpr auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };

class Decimal {
 public:
  // Returns true if `append_canonical` would give this very text. Most keys thus need no parsing.
  [[gnu::always_inline]] static bool is_canonical_integer(std::string_view text) {
    if (std::uint64_t value = 0; parse_digits(text, value)) return text[0] != '0';
    return !text.empty() && text.size() <= most_plain_digits && text[0] != '0' &&
           std::all_of(text.begin(), text.end(), is_digit);
  }

  // Parses an optional sign, digits with an optional point, and an optional exponent of at most
  // `exponent_digits` digits. Returns false for any other text.
  bool parse(std::string_view text, std::size_t exponent_digits = 9) {
    if (text.empty() || text[0] > '9') return false;  // most words fail here
    negative_ = take_sign(text);
    const std::string_view whole = take_digits(text);
    const std::string_view fraction = take(text, ".") ? take_digits(text) : "";
    if (whole.empty() && fraction.empty()) return false;
    const std::optional<std::int64_t> power =
        take(text, "eE") ? take_exponent(text, exponent_digits) : 0;
    if (!power || !text.empty()) return false;
    digits_.assign(whole).append(fraction);
    const std::size_t leading = std::min(digits_.find_first_not_of('0'), digits_.size());
    digits_.erase(0, leading);
    digits_.erase(digits_.find_last_not_of('0') + 1);
    exponent_ =
        *power + static_cast<std::int64_t>(whole.size()) - static_cast<std::int64_t>(leading);
    return true;
  }

  // The number is 0.digits times ten to the exponent. The digits neither start nor end with 0.
  bool is_negative() const { return negative_; }
  std::string_view digits() const { return digits_; }
  std::int64_t exponent() const { return exponent_; }

  void assign(bool is_negative, std::string_view digits, std::int64_t exponent) {
    negative_ = is_negative;
    digits_ = digits.substr(0, digits.find_last_not_of('0') + 1);
    exponent_ = exponent;
  }

  // Sets the number to `count` times ten to the `power`.
  void assign_scaled(bool is_negative, UInt128 count, std::int64_t power) {
    std::array<char, 40> text{};
    char* first = text.data() + text.size();
    for (; count > UINT64_MAX; count /= 10) *--first = static_cast<char>('0' + count % 10);
    for (auto rest = static_cast<std::uint64_t>(count); rest > 0; rest /= 10) {
      *--first = static_cast<char>('0' + rest % 10);
    }
    const std::string_view digits(first, text.data() + text.size());
    assign(is_negative, digits, power + std::ssize(digits));
  }

  // Returns the absolute value times ten to the `power`, truncated, and modulo 2 to the 128th.
  UInt128 scaled(std::int64_t power) const {
    UInt128 count = 0;
    for (std::size_t i = 0; std::cmp_less(i, exponent_ + power); ++i) {
      count = 10 * count + (i < digits_.size() ? static_cast<unsigned>(digits_[i] - '0') : 0U);
    }
    return count;
  }

  // Appends text that is the same for equal numbers, and that people can read.
  void append_canonical(ByteBuffer& to) const {
    constexpr std::string_view zeros = "000000000000000000000000000000";
    const std::string_view digits = digits_;
    if (digits.empty()) return to.append("0");
    if (negative_) to.append("-");
    if (exponent_ > 0 && exponent_ <= std::int64_t{most_plain_digits}) {
      const auto whole = static_cast<std::size_t>(exponent_);
      to.append(digits.substr(0, whole));
      to.append(digits.size() > whole ? "." : zeros.substr(0, whole - digits.size()));
      to.append(digits.substr(std::min(whole, digits.size())));
    } else {
      const bool plain = exponent_ <= 0 && exponent_ > -std::int64_t{most_plain_digits};
      to.append("0.");
      if (plain) to.append(zeros.substr(0, static_cast<std::size_t>(-exponent_)));
      to.append(digits);
      if (!plain) to.append("e" + std::to_string(exponent_));
    }
  }

  // Appends bytes that order as the numbers do. No number's bytes are a prefix of another's.
  void append_ordered(ByteBuffer& to) const {
    to.append_raw(digits_.empty() ? '\2' : negative_ ? '\1' : '\3');
    if (digits_.empty()) return;
    const std::size_t start = to.size();
    to.append_raw(reverse_bytes(static_cast<std::uint64_t>(exponent_) ^ std::uint64_t{1} << 63U));
    to.append(digits_);
    to.append_raw('\0');
    if (!negative_) return;
    for (char* byte = to.data() + start; byte != to.data() + to.size(); ++byte) {
      *byte = static_cast<char>(~*byte);
    }
  }

 private:
  static constexpr std::size_t most_plain_digits = 30;

  static bool take(std::string_view& text, std::string_view any_of) {
    const bool found = !text.empty() && any_of.find(text[0]) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  }

  static bool take_sign(std::string_view& text) { return !take(text, "+") && take(text, "-"); }

  static std::string_view take_digits(std::string_view& text) {
    const std::string_view digits(text.begin(),
                                  std::find_if_not(text.begin(), text.end(), is_digit));
    text.remove_prefix(digits.size());
    return digits;
  }

  static std::optional<std::int64_t> take_exponent(std::string_view& text,
                                                   std::size_t most_digits) {
    const bool negative = take_sign(text);
    const std::string_view digits = take_digits(text);
    if (digits.empty() || digits.size() > most_digits) return std::nullopt;
    std::int64_t value = 0;
    for (const char digit : digits) value = 10 * value + (digit - '0');
    return negative ? -value : value;
  }

  bool negative_ = false;
  std::string digits_;
  std::int64_t exponent_ = 0;
};

struct WeightedNumber {
  std::int64_t weight;
  const Decimal& number;
};

// Returns true if the weighted sum is above zero. It is computed exactly, digit by digit.
inline bool is_sum_positive(std::initializer_list<WeightedNumber> terms) {
  const auto lowest_power = [](const Decimal& number) {
    return number.exponent() - std::ssize(number.digits());
  };
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;
  for (const auto& [weight, number] : terms) {
    if (number.digits().empty()) continue;
    lowest = std::min(lowest, lowest_power(number));
    highest = std::max(highest, number.exponent());
  }
  // Digits are added from the highest down. The lower ones can add less than the sum of the
  // weights, so the sign is settled once the sum reaches that.
  std::int64_t bound = 0;
  for (const auto& [weight, number] : terms) bound += weight < 0 ? -weight : weight;
  std::int64_t sum = 0;
  for (std::int64_t power = highest; power > lowest && sum < bound && sum > -bound; --power) {
    sum *= 10;
    for (const auto& [weight, number] : terms) {
      if (number.digits().empty() || power > number.exponent() || power <= lowest_power(number)) {
        continue;
      }
      const int digit = number.digits()[static_cast<std::size_t>(number.exponent() - power)] - '0';
      sum += weight * (number.is_negative() ? -digit : digit);
    }
  }
  return sum > 0;
}

}  // namespace mrjoin::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/table/keys/decimal.hpp"
#include "mrjoin/table/table_settings.hpp"

namespace mrjoin::detail {

struct UnicodeRules {
  // Returns the text in normal form C, which lies in `memory`, or nothing if it is not UTF-8.
  std::optional<std::string_view> (*normalize)(std::string_view text, bool fold_case,
                                               Buffer& memory);
};

// Makes texts equal that a `KeyComparison` counts as equal.
class TextCleaner {
 public:
  explicit TextCleaner(KeyComparison comparison, UnicodeKeys unicode = nullptr)
      : comparison_(comparison), unicode_(unicode) {}

  // Returns nothing if the text should be a number or UTF-8, and is not. The result is valid until
  // the next call.
  [[gnu::always_inline]] std::optional<std::string_view> operator()(std::string_view text) {
    if (comparison_.trim) text = trim(text);
    if (comparison_.numeric && !text.empty()) return as_number(text);
    if (unicode_ != nullptr && !is_ascii(text)) {
      return unicode_->normalize(text, comparison_.ignore_case, normal_);
    }
    return comparison_.ignore_case ? in_lower_case(text) : text;
  }

 private:
  std::optional<std::string_view> as_number(std::string_view text) {
    if (Decimal::is_canonical_integer(text)) return text;
    if (!number_.parse(trim(text))) return std::nullopt;
    cleaned_.clear();
    number_.append_canonical(cleaned_);
    return cleaned_.view();
  }

  // Converts eight bytes at a time. Returns `text` itself if nothing changes.
  std::string_view in_lower_case(std::string_view text) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    cleaned_.clear();
    char* const to = cleaned_.room(text.size() + 8);
    std::uint64_t any_upper = 0;
    const auto convert = [&](std::uint64_t word, std::size_t at) {
      const std::uint64_t low = word & ones * 0x7f;
      const std::uint64_t upper =
          (low + ones * (0x80 - 'A')) & ~(low + ones * (0x7f - 'Z')) & ~word & ones * 0x80;
      any_upper |= upper;
      store(to + at, word | upper >> 2U);
    };
    std::size_t at = 0;
    for (; at + 8 <= text.size(); at += 8) convert(load<std::uint64_t>(text.data() + at), at);
    convert(load_short(text.substr(at)), at);
    return any_upper == 0 ? text : std::string_view(to, text.size());
  }

  KeyComparison comparison_;
  UnicodeKeys unicode_;
  ByteBuffer cleaned_;
  Buffer normal_;
  Decimal number_;
};

}  // namespace mrjoin::detail

// The one rule for what a null is.
//
// Parquet, Arrow and JSON have nulls of their own, and an empty string there is a value. In
// delimited text a null is an empty field, `\N`, or a text that the user names. A quoted empty
// field is an empty string, except as a key.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/text_filter.hpp"

namespace mrjoin::detail {

// What a field means as a key, or as a part of one. A key has the highest value of its parts.
enum class Nullness : std::uint8_t {
  value,
  doubtful,  // spelled as `null_word`, which may be a real name as well
  null,
};

inline constexpr std::string_view null_word = "NULL";

// What the strings in a key of `keyed` mean. That depends on the inputs that the items came from.
struct TextKeys {
  void add(TextKeys other) {
    empty = std::max(empty, other.empty);
    spelled_null = std::max(spelled_null, other.spelled_null);
  }

  Nullness empty = Nullness::value;
  Nullness spelled_null = Nullness::value;  // of `null_word`
};

// The text of a null that has no bytes in its file. Its address tells it from an empty string.
inline constexpr char null_view_byte = '\0';
inline constexpr std::string_view null_view(&null_view_byte, &null_view_byte);

// The texts, besides the empty one, that are null in one input.
class NullTexts {
 public:
  NullTexts() = default;
  NullTexts(std::vector<std::string> named, bool is_delimited)
      : texts_(std::move(named)),
        named_(texts_.size()),
        doubts_null_word_(is_delimited && texts_.empty()) {
    if (is_delimited) texts_.emplace_back("\\N");
    for (const std::string& text : texts_) filter_.add(text);
    if (doubts_null_word_) filter_.add(null_word);
  }

  [[gnu::always_inline]] bool holds(std::string_view text) const {
    return !text.empty() && filter_.may_hold(text) && search(text);
  }

  // Returns true if `null_word` is ambiguous: the text is delimited, and the user has named no
  // null.
  bool doubts_null_word() const { return doubts_null_word_; }

  // Returns the texts that the user named as nulls.
  std::span<const std::string> named() const { return {texts_.data(), named_}; }

  // Returns a filter that passes every text that may be null or doubtful.
  const TextFilter& filter() const { return filter_; }

 private:
  [[gnu::noinline]] bool search(std::string_view text) const {
    for (const std::string& each : texts_) {
      if (each == text) return true;
    }
    return false;
  }

  std::vector<std::string> texts_;
  std::size_t named_ = 0;
  bool doubts_null_word_ = false;
  TextFilter filter_;
};

}  // namespace mrjoin::detail

// Warns of keys that almost match. They compare as bytes, so a near miss would otherwise go unseen.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/join/running_join.hpp"
#include "mrjoin/table/keys/key_bytes.hpp"
#include "mrjoin/table/keys/text_cleaner.hpp"

namespace mrjoin::detail {

// Derives warnings from the sampled unmatched keys of one join.
class NearMisses {
 public:
  NearMisses(const RunningJoin& state, KeyForm form, UnicodeKeys unicode)
      : form_(form), unicode_(unicode) {
    for (const JoinSide side : both_sides) {
      const SideTally tally = state.tally(side);
      for (std::size_t i = 0; i < tally.sample_count; ++i) {
        if (!tally.samples.at(i).is_whole) continue;
        for_each_key_column(tally.samples.at(i).bytes, form,
                            [&](std::string_view column) { columns_[side].emplace_back(column); });
      }
    }
  }

  // `left_is_file` is false if that side is the result of another join.
  std::vector<std::string> warnings(const UpstreamJoin& report, bool left_is_file) const {
    std::vector<std::string> found;
    const auto is_padded = [](std::string_view column) { return trim(column) != column; };
    if (const std::string* key = find_on_either(is_padded)) {
      found.push_back(message("the unmatched key ", in_quotes(*key), " has spaces around it; ",
                              Option::trim, " ignores them"));
    }
    for (const JoinSide side : both_sides) {
      const std::string* key = find(side, is_not_utf8);
      const auto is_beyond_ascii = [](std::string_view column) { return !is_ascii(column); };
      if (key == nullptr || find(other(side), is_not_utf8) || !find(other(side), is_beyond_ascii)) {
        continue;
      }
      const InputSide input = side == JoinSide::right ? InputSide::right : InputSide::left;
      const bool is_one_file = side == JoinSide::right || left_is_file;
      found.push_back(
          message("the unmatched ", name_of(side), " key ", in_quotes(*key),
                  " is not UTF-8, as those of the other side are; name its file's encoding, as in ",
                  SideOption{input, Option::encoding}, " CP1252",
                  is_one_file ? ""
                              : message(", or for an earlier join's right table ",
                                        SideOption{InputSide::right, Option::encoding})));
    }
    if (const std::string* key = unicode_ == nullptr ? find_on_either(has_loose_accent) : nullptr) {
      found.push_back(message("the unmatched key ", in_quotes(*key),
                              " has an accent as a character of its own; with ", Option::unicode,
                              " it equals the accented letter"));
    }
    if (!form_.has_positions && report.left.matched + report.right.matched == 0 &&
        report.left.rows > 0 && report.right.rows > 0) {
      found.push_back(message("no keys matched; are these the right columns? ", hint(),
                              Option::diagnose, " tries each way of comparing them"));
    }
    return found;
  }

 private:
  static bool is_not_utf8(std::string_view text) { return !is_utf8(text); }

  // Returns true if the text has a combining accent. It finds most of U+0300 to U+036F.
  static bool has_loose_accent(std::string_view text) {
    return text.find('\xcc') != text.npos && is_utf8(text);
  }

  const std::string* find(JoinSide side, bool (*test)(std::string_view)) const {
    const auto found = std::find_if(columns_[side].begin(), columns_[side].end(), test);
    return found == columns_[side].end() ? nullptr : &*found;
  }

  const std::string* find_on_either(bool (*test)(std::string_view)) const {
    const std::string* const left = find(JoinSide::left, test);
    return left != nullptr ? left : find(JoinSide::right, test);
  }

  // Returns true if that comparison would refuse no sampled column, and would make one of each side
  // equal that now differ.
  bool would_match(KeyComparison comparison) const {
    TextCleaner clean_left(comparison);
    TextCleaner clean_right(comparison);
    bool found = false;
    for (std::size_t i = 0; i < columns_.left.size(); ++i) {
      for (std::size_t j = 0; j < columns_.right.size(); ++j) {
        const std::optional<std::string_view> left = clean_left(columns_.left[i]);
        const std::optional<std::string_view> right = clean_right(columns_.right[j]);
        if (!left || !right) return false;
        found |= i % form_.columns == j % form_.columns && left == right &&
                 columns_.left[i] != columns_.right[j];
      }
    }
    return found;
  }

  std::string hint() const {
    if (would_match({.numeric = true})) {
      return message(Option::numeric, " compares them by value, and ");
    }
    if (would_match({.ignore_case = true})) {
      return message(Option::ignore_case, " ignores their letter case, and ");
    }
    return {};
  }

  KeyForm form_;
  UnicodeKeys unicode_;
  Sides<std::vector<std::string>> columns_;  // those of all samples, one key after another
};

}  // namespace mrjoin::detail

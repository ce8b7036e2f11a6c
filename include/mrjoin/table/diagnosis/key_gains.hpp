// The other ways of comparing keys, and how many more rows each would match.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/join/hash/join_table.hpp"
#include "mrjoin/join/kind.hpp"
#include "mrjoin/join/running_join.hpp"
#include "mrjoin/table/keys/key_bytes.hpp"
#include "mrjoin/table/keys/text_cleaner.hpp"

namespace mrjoin::detail {

// A key as it is now, and how many rows of each side have it.
struct Spelling {
  std::string_view key;
  Sides<std::uint64_t> rows;
};

// A hash that is equal for keys that are alike, and by chance for a few others.
using Likeness = std::uint32_t;

// The spellings of a likeness are compared pairwise, so their number is limited.
inline constexpr std::size_t most_alike = 64;

// Takes a hash table whose records have a likeness as their key and a spelling as their value, and
// calls `visit` with the spellings of each likeness. Returns false as soon as one has too many.
template <class Visit>
bool for_each_likeness(const JoinTable& table, Visit visit) {
  std::array<Spelling, most_alike> alike;
  for (JoinTable::Entry& slot : table.slots()) {
    if (slot == 0) continue;
    std::size_t count = 0;
    for (const JoinTable::Entry entry : table.records_in(&slot)) {
      const Record record = stored::read(JoinTable::address_of(entry));
      std::size_t i = 0;
      while (i < count && !equal_bytes(alike[i].key, record.value)) ++i;
      if (i == most_alike) return false;
      if (i == count) alike[count++] = {record.value, {}};
      ++alike[i].rows[JoinSide{record.tag}];
    }
    visit(std::span<const Spelling>(alike.data(), count));
  }
  return true;
}

struct KeyVariant {
  std::string options;
  KeyComparison comparison;  // what it adds to the comparison in use
};

inline std::vector<KeyVariant> key_variants(KeyComparison used) {
  std::vector<KeyVariant> variants;
  if (!used.numeric) {
    if (!used.trim) variants.push_back({message(Option::trim.flag), {.trim = true}});
    if (!used.ignore_case) {
      variants.push_back({message(Option::ignore_case.flag), {.ignore_case = true}});
    }
    if (!used.trim && !used.ignore_case) {
      variants.push_back({message(Option::trim.flag, " ", Option::ignore_case.flag),
                          {.trim = true, .ignore_case = true}});
    }
    variants.push_back({message(Option::numeric.flag), {.numeric = true}});
  }
  if (!used.nulls_equal) {
    variants.push_back({message(Option::nulls_equal.flag), {.nulls_equal = true}});
  }
  return variants;
}

// Counts the rows that one variant would gain. It takes one group at a time: the keys that the
// variant makes equal.
class GainCounter {
 public:
  GainCounter(const KeyVariant& variant, std::size_t columns, bool nulls_equal)
      : variant_(variant),
        columns_(columns),
        nulls_equal_(nulls_equal),
        cleaner_(variant.comparison),
        cleaned_(columns) {}

  // Returns the key under the variant, valid until the next call, or nothing if it cannot gain.
  std::optional<std::string_view> clean(std::string_view key) {
    bool valid = true;
    cleaned_.clear();
    for_each_key_column(key, columns_, [&](std::string_view column) {
      const std::optional<std::string_view> text = cleaner_(column);
      valid &= text.has_value();
      cleaned_.add(text.value_or(column));
    });
    const bool may_gain = variant_.comparison.nulls_equal
                              ? cleaned_.has_null()
                              : valid && (nulls_equal_ || !cleaned_.has_null());
    return may_gain ? std::optional(cleaned_.view()) : std::nullopt;
  }

  // Counts all the groups among these spellings. No key outside them may be like one of them.
  void count(std::span<const Spelling> alike) {
    std::uint64_t pending = 0;
    forms_.clear();
    std::array<std::size_t, most_alike + 1> starts;  // NOLINT(*-member-init)
    for (std::size_t i = 0; i < alike.size(); ++i) {
      starts[i] = forms_.size();
      if (const auto form = clean(alike[i].key)) {
        forms_.append(*form);
        pending |= std::uint64_t{1} << i;
      }
    }
    starts[alike.size()] = forms_.size();
    const auto form_of = [&](int i) {
      const auto at = static_cast<std::size_t>(i);
      return std::string_view(forms_.data() + starts[at], starts[at + 1] - starts[at]);
    };
    while (pending != 0) {
      const std::string_view form = form_of(std::countr_zero(pending));
      for (std::uint64_t rest = pending; rest != 0; rest &= rest - 1) {
        const int i = std::countr_zero(rest);
        if (!equal_bytes(form_of(i), form)) continue;
        add(alike[static_cast<std::size_t>(i)]);
        pending ^= std::uint64_t{1} << i;
      }
      end_group();
    }
  }

  // Call this once for each spelling of a group, and then `end_group`.
  void add(const Spelling& spelling) {
    const bool matched =
        spelling.rows.left > 0 && spelling.rows.right > 0 && !variant_.comparison.nulls_equal;
    for (const JoinSide side : both_sides) {
      if (spelling.rows[side] == 0) continue;
      Rows& rows = group_[side];
      if (!rows.any ||
          (!matched && (rows.unmatched == 0 || spelling.key < example_[side].view()))) {
        example_[side].clear();
        example_[side].append(spelling.key);
      }
      rows.any = true;
      rows.unmatched += matched ? 0 : spelling.rows[side];
    }
  }

  void end_group() {
    const auto [left, right] = std::exchange(group_, {});
    if (!left.any || !right.any || left.unmatched + right.unmatched == 0) return;
    rows_.left += left.unmatched;
    rows_.right += right.unmatched;
    add_example(example_.left.view(), example_.right.view());
  }

  void merge(const GainCounter& other) {
    for (const JoinSide side : both_sides) rows_[side] += other.rows_[side];
    for (const auto& [left, right] : other.examples_) add_example(left, right);
  }

  KeyDiagnosis result() const {
    KeyDiagnosis gain{variant_.options, rows_.left, rows_.right};
    for (const auto& [left, right] : examples_) {
      gain.examples.push_back(message(in_quotes(table_key_text(left, columns_)), " with ",
                                      in_quotes(table_key_text(right, columns_))));
    }
    return gain;
  }

 private:
  struct Rows {
    bool any = false;
    std::uint64_t unmatched = 0;
  };

  // Keeps the least examples, so that they do not depend on how the work was divided.
  void add_example(std::string_view left, std::string_view right) {
    auto at = examples_.end();
    while (at != examples_.begin() && left < std::prev(at)->left) --at;
    if (at == examples_.end() && examples_.size() == SideTally::most_samples) return;
    examples_.insert(at, {std::string(left), std::string(right)});
    examples_.resize(std::min(examples_.size(), SideTally::most_samples));
  }

  const KeyVariant& variant_;
  std::size_t columns_;
  bool nulls_equal_;
  TextCleaner cleaner_;
  KeyBytes cleaned_;
  ByteBuffer forms_;
  Sides<Rows> group_;
  // A key of the group from each side: an unmatched one, if there is any.
  Sides<ByteBuffer> example_;
  Sides<std::uint64_t> rows_;
  std::vector<Sides<std::string>> examples_;
};

}  // namespace mrjoin::detail

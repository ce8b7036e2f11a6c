// The names of a table's columns.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/messages/message.hpp"

namespace mrjoin::detail {

// Drops spaces, tabs and U+00A0 from both ends.
inline std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  const auto is_plain = [](char byte) { return byte > ' ' && byte < '\x7f'; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  while (text.starts_with(' ') || text.starts_with('\t') || text.starts_with(no_break_space)) {
    text.remove_prefix(text[0] == no_break_space[0] ? 2 : 1);
  }
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(no_break_space)) {
    text.remove_suffix(text.back() == no_break_space[1] ? 2 : 1);
  }
  return text;
}

inline char lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

// Compares two texts, ignoring surrounding spaces and the case of ASCII letters.
inline bool loosely_equal(std::string_view a, std::string_view b) {
  a = trim(a);
  b = trim(b);
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower(x) == lower(y); });
}

// Returns the same text for all names that are `loosely_equal`.
inline std::string loose_form(std::string_view name) {
  std::string text(trim(name));
  for (char& byte : text) byte = lower(byte);
  return text;
}

// Returns true if a struct's member may stand for the column: the names differ only in case,
// spaces, `_` and `-`.
bool fits(std::string_view member, std::string_view column);
bool any_fits(std::span<const std::string> names, std::string_view name);

// The columns that a member may stand for: those of exactly its name, or else those that it fits.
struct FittingNames {
  // Returns a message for a member that has no column, or several.
  std::string why_not(std::string_view member, const std::vector<std::string>& columns) const {
    return message(count == 0 ? "no column" : "more than one column", " fits the member ",
                   in_quotes(member), "; the columns are ", listed(columns), " (see rename)");
  }

  std::size_t count = 0;
  std::size_t position = 0;  // of the last
};

// `name_of(position)` gives a column's name.
template <class NameOf>
FittingNames find_fitting(std::string_view member, std::size_t columns, NameOf name_of) {
  FittingNames exact;
  FittingNames loose;
  for (std::size_t column = 0; column < columns; ++column) {
    if (name_of(column) == member) exact = {exact.count + 1, column};
    if (fits(member, name_of(column))) loose = {loose.count + 1, column};
  }
  return exact.count > 0 ? exact : loose;
}

class Columns {
 public:
  explicit Columns(std::vector<std::string> names = {});

  // Returns columns named column1, column2, and so on.
  static Columns numbered(std::size_t count);

  const std::vector<std::string>& names() const { return names_; }
  std::vector<std::string> take_names() && { return std::move(names_); }
  std::size_t size() const { return names_.size(); }

  // Returns the one column of that name: exactly, or else ignoring case and surrounding spaces.
  // Returns nothing if there is none, or several.
  [[gnu::always_inline]] std::optional<std::size_t> find(std::string_view name) const {
    const std::size_t column = position(name);
    return column < repeated ? std::optional(column) : std::nullopt;
  }

  // Finds a column as `find` does, but returns at least `size()` on failure. An optional would
  // stall a mapper's loop.
  [[gnu::always_inline]] std::size_t position(std::string_view name) const {
    const ShortName& known = short_names_[hash_bytes(name) % short_names_.size()];
    if (known.is(name)) [[likely]] {
      return known.column;
    }
    return search(name);
  }

  bool mentions(std::string_view name) const { return loose_slots_[loose_slot_of(name)] != vacant; }

  // Returns true if several columns have that name, ignoring case and surrounding spaces.
  bool has_variants_of(std::string_view name) const {
    const std::uint32_t slot = loose_slots_[loose_slot_of(name)];
    return slot != vacant && slot >= repeated;
  }

  // Returns a message that says why `find` found nothing.
  std::string why_not(std::string_view name) const;

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;
  static constexpr std::uint32_t repeated = 1U << 31U;

  // A name of up to 16 bytes. For a literal, the compiler works out its slot and what that must
  // hold, so a mapper finds its column with a comparison or two.
  struct ShortName {
    static constexpr std::size_t longest = 16;

    [[gnu::always_inline]] bool is(std::string_view name) const {
      if (name.size() > longest || name.size() != size) return false;
      return name.size() < 8 ? load<std::uint64_t>(bytes.data()) == load_short(name)
                             : equal_ends<std::uint64_t>(bytes.data(), name.data(), name.size());
    }

    std::array<char, longest> bytes{};
    std::uint32_t size = vacant;
    std::uint32_t column = vacant;
  };

  std::size_t search(std::string_view name) const;
  std::size_t slot_of(std::string_view name) const;
  std::size_t loose_slot_of(std::string_view name) const;

  std::vector<std::string> names_;
  // Two hash tables, by exact and by loose name. A slot holds the first column with a name, plus
  // `repeated` if a later column has that name too.
  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> loose_slots_;
  std::array<ShortName, 64> short_names_{};  // each slot has the first name that hashes to it
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/text/columns-inl.hpp"
#endif

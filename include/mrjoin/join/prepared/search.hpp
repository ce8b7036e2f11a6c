// Finds one key's partners in the index by position, with no join.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/join/inexact/partner_search.hpp"
#include "mrjoin/join/prepared/image.hpp"

namespace mrjoin::detail::prepared {

// The part of a `PartnerSearch`'s rows that only reads the image.
struct OrderedRows {
  [[gnu::always_inline]] std::uint64_t low_prefix(std::size_t row) const {
    return image.low_prefix(row);
  }
  [[gnu::always_inline]] EndNode node(std::size_t row) const { return image.node(row); }
  [[gnu::always_inline]] Record record(std::size_t row) const {
    return image.record(image.record_of(row));
  }

  // Pairs and settles a left row that can match.
  template <class Search>
  [[gnu::always_inline]] void join(const Record& left, const KeyParts& key, const KeyLayout& layout,
                                   Search& search) const {
    const RowRange group = image.find_group(key.group, layout);
    search.join(left, key, group,
                search.boundary(key, group, image.rows_near(group, high_prefix(key))));
  }

  const Image& image;
};

// It stands in for both the rows and the writer of a semi join, and notes each row that is marked.
struct Finder : OrderedRows {
  void mark(std::size_t row, RowMark /*bit*/) { found.add(image.record_of(row)); }
  static bool is_marked(std::size_t /*row*/, RowMark /*bit*/) { return false; }
  Record result(std::size_t row) const { return record(row); }

  static JoinKind kind() { return JoinKind::left_semi; }
  static bool has_predicate() { return false; }
  static bool accepts(const Record& /*left*/, const Record& /*right*/) { return true; }
  static void add_pair(std::string_view /*key*/, std::string_view /*left*/,
                       std::string_view /*right*/) {}
  static void settle(const Record& /*left*/, bool /*matched*/) {}

  FoundRows found{};
};

// Returns the partners in the order of the input.
[[gnu::always_inline]] inline FoundRows find_partners(const Image& image, const InexactRule& rule,
                                                      const KeyParts& key) {
  Finder finder{{image}};
  PartnerSearch<Finder, Finder> search(rule, finder, finder);
  finder.join({}, key, *rule.layout, search);
  std::sort(finder.found.listed.begin(), finder.found.listed.end());
  return std::move(finder.found);
}

}  // namespace mrjoin::detail::prepared

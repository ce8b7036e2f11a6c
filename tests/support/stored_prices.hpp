// The rows of tests/data/prices.version-1.lookup.
#pragma once

#include <algorithm>
#include <cstdint>
#include <mrjoin/lookup_file.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace test {

struct Price {
  std::string item;
  std::int32_t from;
  std::int32_t to;
  double euros;

  bool operator==(const Price&) const = default;
};

using PriceKey = std::tuple<std::string, mrjoin::KeyInterval<std::int32_t>>;
using PriceFile = mrjoin::LookupFile<PriceKey, Price>;

inline PriceKey key_of(const Price& price) {
  return {price.item, mrjoin::KeyInterval<std::int32_t>::closed(price.from, price.to)};
}

// Some keys repeat, some intervals overlap, and one is reversed.
inline std::vector<Price> prices() {
  std::vector<Price> all{{"nut", 5, 1, 0}};
  for (std::int32_t i = 0; i < 40; ++i) {
    all.push_back(
        {i % 3 == 0 ? "bolt" : "a hinge of brass", i % 30 * 10, i % 30 * 10 + 25, i / 4.0});
  }
  return all;
}

// Returns false if the file gives any wrong answer.
inline bool has_the_prices(const PriceFile& file) {
  const std::vector<Price> all = prices();
  bool is_right = file.size() == all.size();
  for (const Price& sought : all) {
    std::vector<Price> equal;
    std::vector<Price> containing;
    for (const Price& price : all) {
      if (key_of(price) == key_of(sought)) equal.push_back(price);
      if (price.item == sought.item && price.from <= sought.to && sought.to <= price.to) {
        containing.push_back(price);
      }
    }
    is_right &= std::ranges::equal(file.find(key_of(sought)), equal) &&
                std::ranges::equal(file.find_containing({sought.item, sought.to}), containing);
  }
  return is_right;
}

}  // namespace test

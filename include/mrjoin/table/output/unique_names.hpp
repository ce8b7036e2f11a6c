#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "mrjoin/core/messages/error.hpp"

namespace mrjoin::detail {

// Adds `suffix` to each name from `first` on, until no name before it is the same. Spreadsheets
// save unused columns without a name, and they stay so.
//
// A name is a stem and some number of suffixes, and can only clash with those of the same stem. So
// each of those groups is looked at alone, in time that is no more than its names are long.
inline void make_unique_from(std::size_t first, std::vector<std::string>& names,
                             std::string_view suffix, std::size_t most_bytes) {
  struct Name {
    std::uint32_t index;
    std::uint32_t stem_size;
  };
  std::vector<Name> by_stem;
  by_stem.reserve(names.size());
  std::size_t bytes = 0;
  for (std::uint32_t index = 0; index < names.size(); ++index) {
    std::string_view stem = names[index];
    bytes += stem.size() + 1;
    if (stem.empty()) continue;
    while (stem.ends_with(suffix)) stem.remove_suffix(suffix.size());
    by_stem.push_back({index, static_cast<std::uint32_t>(stem.size())});
  }
  const auto stem = [&](Name name) {
    return std::string_view(names[name.index]).substr(0, name.stem_size);
  };
  std::sort(by_stem.begin(), by_stem.end(), [&](Name a, Name b) {
    return std::tuple(stem(a), a.index) < std::tuple(stem(b), b.index);
  });
  std::vector<bool> taken;  // by the number of suffixes
  for (std::size_t i = 0; i < by_stem.size(); ++i) {
    const Name name = by_stem[i];
    if (i == 0 || stem(name) != stem(by_stem[i - 1])) taken.clear();
    std::string& text = names[name.index];
    std::size_t suffixes = (text.size() - name.stem_size) / suffix.size();
    for (; name.index >= first && suffixes < taken.size() && taken[suffixes]; ++suffixes) {
      text += suffix;
      bytes += suffix.size();
      if (bytes <= most_bytes) continue;
      throw Error(message("so many columns are named ", in_quotes(stem(name)),
                          " that their suffixes make the header longer than ",
                          readable_size(most_bytes),
                          ", the limit for a row; rename them, or use a shorter ", Option::suffix));
    }
    taken.resize(std::max(taken.size(), suffixes + 1));
    taken[suffixes] = true;
  }
}

}  // namespace mrjoin::detail

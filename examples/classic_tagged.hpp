// The mappers and the reducer of Hadoop's reduce-side join, which its semi join uses too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace classic {

using Side = mrjoin::Tagged<std::string, std::string>;  // small, big
using SmallFile = mrjoin::SequenceFile<mrjoin::Nothing, std::string_view>;

// The values are s1|k|s2.
struct SmallMapper : mrjoin::Mapper<SmallFile::Item, std::string, Side> {
  static void map(const SmallFile::Item& item, Context& context) {
    const std::string line(item.second);
    if (std::count(line.begin(), line.end(), '|') != 2) context.reject("expected s1|k|s2");
    const std::size_t first = line.find('|');
    const std::size_t last = line.rfind('|');
    context.write(line.substr(first + 1, last - first - 1),
                  Side::as<0>(line.substr(0, first) + '#' + line.substr(last + 1)));
  }
};

// k|b1|b2
struct BigMapper : mrjoin::Mapper<mrjoin::Row, std::string, Side> {
  static void map(const mrjoin::Row& row, Context& context) {
    context.write(row[0], Side::as<1>(row.get<std::string>(1) + '#' + row.get<std::string>(2)));
  }
};

struct Pair : mrjoin::Reducer<std::string, Side, std::string, std::string> {
  static void reduce(const std::string& key, Values& values, Context& context) {
    for (const std::string& small : values.tagged<0>()) {
      for (const std::string& big : values.tagged<1>()) {
        context.write(key, (small + '#').append(big));
      }
    }
  }
};

inline mrjoin::Delimited big_file(std::string path) {
  return mrjoin::Delimited(std::move(path), {.delimiter = "|", .header = false});
}

}  // namespace classic

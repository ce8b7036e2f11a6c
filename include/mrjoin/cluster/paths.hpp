// Names of files as Hadoop's file systems have them, which Spark uses too.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/core/message.hpp"

namespace mrjoin::detail {

// To those file systems every path is a glob. This one matches only `path`.
inline std::string literal(std::string_view path) {
  std::string glob;
  for (const char byte : path) {
    if (std::string_view("\\*?[]{}").find(byte) != std::string_view::npos) glob += '\\';
    glob += byte;
  }
  return glob;
}

// A listing spells a name as the user did, and a task is told all of it. What both end in is the
// name without scheme, host or leading dots, and with a slash before it.
inline std::string path_of_uri(std::string_view name) {
  if (const std::size_t colon = name.find(":/"); colon < name.find('/')) {
    name.remove_prefix(colon + 1);
    if (name.starts_with("//")) name.remove_prefix(std::min(name.find('/', 2), name.size()));
  }
  const std::string path = message(name.starts_with('/') ? "" : "/", name);
  const std::size_t dots = path.rfind("/../");
  return dots == std::string::npos ? path : path.substr(dots + 3);
}

// The files of several inputs, as long as a task can tell from a name which input it is of.
class DistinctFiles {
 public:
  // Returns false, and adds none, if one might be mistaken for a file that it has.
  bool add(const std::vector<ClusterFile>& files) {
    std::set<std::string> paths;
    std::set<std::string> suffixes;
    for (const ClusterFile& file : files) {
      const std::string path = path_of_uri(file.name);
      if (suffixes_.contains(path)) return false;
      for (std::size_t at = 0; at != std::string::npos; at = path.find('/', at + 1)) {
        if (paths_.contains(*suffixes.insert(path.substr(at)).first)) return false;
      }
      paths.insert(path);
    }
    paths_.merge(paths);
    suffixes_.merge(suffixes);
    return true;
  }

 private:
  std::set<std::string> paths_;
  std::set<std::string> suffixes_;  // of the paths, from each slash on
};

}  // namespace mrjoin::detail

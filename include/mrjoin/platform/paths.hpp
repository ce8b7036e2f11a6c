// Takes paths apart and puts them together, and names temporary files.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "mrjoin/platform/system.hpp"
#ifdef _WIN32
#include "mrjoin/platform/windows/names.hpp"
#else
#include "mrjoin/platform/posix/names.hpp"
#endif

namespace mrjoin::detail {

inline std::string path_in(std::string_view folder, std::string_view name) {
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

inline std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return ".";
  return path.substr(0, std::max(slash, platform::root_size(path)));
}

inline std::string last_name_in(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string without_last_slashes(const std::string& path) {
  return path.substr(0, std::max(path.find_last_not_of('/') + 1, platform::root_size(path)));
}

inline constexpr std::string_view hidden_prefix = ".mrjoin-";

// Returns a unique file name. It is hidden, so listings of a folder of part files skip it.
inline std::string hidden_name() {
  return std::string(hidden_prefix) + std::to_string(platform::random_bits());
}

// Returns such a name in the folder that `path` is in.
inline std::string hidden_beside(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1) + hidden_name();
}

}  // namespace mrjoin::detail

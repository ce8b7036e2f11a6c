// Paths and directories.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/error.hpp"
#include "mrjoin/platform/names.hpp"

namespace mrjoin::detail {

inline std::string path_in(std::string_view folder, std::string_view name) {
  return message(folder, folder.ends_with('/') ? "" : "/", name);
}

inline std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

// The names in a directory, sorted.
inline std::vector<std::string> list_folder(const std::string& folder) {
  std::optional<std::vector<std::string>> names = platform::list_folder(folder);
  if (!names) throw IoError("list", folder, errno);
  std::sort(names->begin(), names->end());
  return std::move(*names);
}

}  // namespace mrjoin::detail

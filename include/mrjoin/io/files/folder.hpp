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

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/platform/names.hpp"

namespace mrjoin::detail {

inline std::string path_in(std::string_view folder, std::string_view name) {
  return message(folder, folder.ends_with('/') ? "" : "/", name);
}

inline std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

// A heap sort is a third as much to compile as std::sort, and fast enough for names of files.
inline void sort_names(std::vector<std::string>& names) {
  std::make_heap(names.begin(), names.end());
  std::sort_heap(names.begin(), names.end());
}

// The names in a directory, sorted.
inline std::vector<std::string> list_folder(const std::string& folder) {
  std::optional<std::vector<std::string>> names = platform::list_folder(folder);
  if (!names) throw IoError("list", folder, errno);
  sort_names(*names);
  return std::move(*names);
}

}  // namespace mrjoin::detail

// Paths and directories, without <filesystem>, which adds a second to every user's build.
#pragma once

#include <dirent.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/error.hpp"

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
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> directory(::opendir(folder.c_str()), close);
  if (!directory) throw IoError("list", folder, errno);
  std::vector<std::string> names;
  errno = 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream
  for (const dirent* entry = nullptr; (entry = ::readdir(directory.get())) != nullptr; errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) throw IoError("list", folder, errno);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace mrjoin::detail

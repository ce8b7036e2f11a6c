// Lists and examines the folders of a `FileSystem`. Failures throw.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "mrjoin/io/files/file.hpp"
#include "mrjoin/platform/file_system.hpp"

namespace mrjoin::detail {

// A heap sort is a third as much to compile as std::sort, and fast enough for names of files.
[[gnu::cold]] inline void sort_names(std::vector<std::string>& names) {
  std::make_heap(names.begin(), names.end());
  std::sort_heap(names.begin(), names.end());
}

// Returns the names in a folder, sorted.
inline std::vector<std::string> list_folder(FileSystem& files, const std::string& folder) {
  std::error_code error;
  std::vector<std::string> names = files.list(folder, error);
  throw_if(error, "list", folder);
  sort_names(names);
  return names;
}

// Returns nullopt if the path does not exist, and throws on any other error.
inline std::optional<FileInfo> find_info(FileSystem& files, const std::string& path) {
  std::error_code error;
  const FileInfo info = files.info(path, error);
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) {
    return std::nullopt;
  }
  throw_if(error, "open", path);
  return info;
}

}  // namespace mrjoin::detail

// The functions that need <filesystem>. They are apart so that few programs have to compile it.
#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include "mrjoin/platform/posix/descriptor.hpp"

namespace mrjoin::detail::platform {

inline std::string absolute_path(const std::string& path) {
  return std::filesystem::absolute(path);
}

// The copy gets the same permissions.
inline std::error_code copy_file(const std::string& from, const std::string& to) {
  std::error_code error;
  std::filesystem::copy_file(from, to, error);
  return error;
}

inline std::error_code make_private_folder(const std::string& path) {
  return error_of(::mkdir(path.c_str(), 0700));
}

// Removes as much as it can, and reports nothing.
inline void remove_tree(const std::string& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

}  // namespace mrjoin::detail::platform

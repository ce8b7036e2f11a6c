// What takes <filesystem>, which few programs should have to compile.
#pragma once

#include <filesystem>
#include <string>
#include <system_error>

namespace mrjoin::detail::platform {

inline std::string absolute_path(const std::string& path) {
  return std::filesystem::absolute(path);
}

// With its permissions. Returns 0, or the errno that says why it failed.
inline int copy_file(const std::string& from, const std::string& to) {
  std::error_code error;
  std::filesystem::copy_file(from, to, error);
  return error.value();
}

// As far as it can.
inline void remove_tree(const std::string& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

}  // namespace mrjoin::detail::platform

// Follows the symbolic links from an output's path.
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/io/files/folder.hpp"

namespace mrjoin::detail {

// Returns `path` and each name that its symbolic links lead to. The last one need not exist.
inline std::vector<std::string> link_chain(FileSystem& files, std::string path) {
  constexpr std::size_t most_links = 40;
  std::vector<std::string> chain;
  while (chain.size() < most_links) {
    chain.push_back(path);
    const std::string target = files.link_target(path);
    if (target.empty()) return chain;
    path = platform::root_size(target) > 0 ? target : path_in(folder_of(path), target);
  }
  throw IoError("create", path, std::errc::too_many_symbolic_link_levels);
}

inline std::string follow_links(FileSystem& files, std::string path) {
  return link_chain(files, std::move(path)).back();
}

// Returns where an output of that name is made. It refuses a forbidden name now, rather than at the
// final rename.
inline std::string place_of_output(FileSystem& files, const std::string& name) {
  std::string path = follow_links(files, name);
  const std::string last = last_name_in(path);
  if (const std::size_t at = last.find_first_of(platform::forbidden_in_names); at != last.npos) {
    throw IoError(
        "create", name, std::make_error_code(std::errc::invalid_argument),
        message(", as this system allows no ", in_quotes(last.substr(at, 1)), " in a name"));
  }
  return path;
}

// Returns true if writing one file or directory would replace the other, even if it does not exist
// yet.
inline bool name_same_file(FileSystem& files, std::string a, std::string b) {
  a = follow_links(files, std::move(a));
  b = follow_links(files, std::move(b));
  if (const auto file = try_info(files, a); file && file->kind > FileInfo::folder) return false;
  const auto first = try_info(files, folder_of(a));
  const auto second = try_info(files, folder_of(b));
  return platform::is_same_name(last_name_in(a), last_name_in(b)) && first && second &&
         first->id == second->id;
}

// Returns true if the path is below the folder. Neither need exist yet.
inline bool is_inside(FileSystem& files, std::string path, const std::string& folder) {
  for (std::string above = folder_of(path); above != path; above = folder_of(path)) {
    if (name_same_file(files, above, folder)) return true;
    if (last_name_in(above) == "..") break;
    path = std::move(above);
  }
  return false;
}

struct NamedDescriptor {
  int number = 0;
  bool is_own = false;  // rather than another process's
};

// Returns the descriptor that a path such as /dev/stderr, /dev/fd/3 or /proc/1/fd/1 names, if any.
inline std::optional<NamedDescriptor> named_descriptor(FileSystem& files, const std::string& path) {
  for (const std::string& link : link_chain(files, path)) {
    const char* end = link.data() + link.size();
    int number = 0;
    const auto parsed = std::from_chars(link.data() + (link.rfind('/') + 1), end, number);
    if (parsed.ec != std::errc() || parsed.ptr != end) continue;
    const std::string folder = files.real_path(folder_of(link));
    if (folder == "/dev/fd") return NamedDescriptor{number, true};
    if (folder.starts_with("/proc/") && folder.ends_with("/fd")) {
      return NamedDescriptor{number, folder.starts_with(files.real_path("/proc/self") + '/')};
    }
  }
  return std::nullopt;
}

}  // namespace mrjoin::detail

// What an output's name leads to.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/environment.hpp"
#include "mrjoin/core/folder.hpp"

namespace mrjoin::detail {

// `path`, and each name that its symbolic links lead to, whether or not anything is at the last.
inline std::vector<std::string> link_chain(std::string path) {
  constexpr std::size_t most_links = 40;
  std::array<char, PATH_MAX> buffer{};
  std::vector<std::string> chain;
  while (chain.size() < most_links) {
    chain.push_back(path);
    const ssize_t size = ::readlink(path.c_str(), buffer.data(), buffer.size());
    if (size < 0) return chain;
    const std::string_view target(buffer.data(), static_cast<std::size_t>(size));
    path = target.starts_with('/') ? std::string(target) : path_in(folder_of(path), target);
  }
  throw IoError("create", path, ELOOP);
}

inline std::string follow_links(std::string path) { return link_chain(std::move(path)).back(); }

// Whether writing one file would replace the other, even if it does not exist yet.
inline bool name_same_file(std::string a, std::string b) {
  a = follow_links(std::move(a));
  b = follow_links(std::move(b));
  struct stat first{};
  struct stat second{};
  if (::stat(a.c_str(), &first) == 0 && !S_ISREG(first.st_mode)) return false;
  return a.substr(a.rfind('/') + 1) == b.substr(b.rfind('/') + 1) &&
         ::stat(folder_of(a).c_str(), &first) == 0 && ::stat(folder_of(b).c_str(), &second) == 0 &&
         same_file(first, second);
}

// Empty if there is no such file.
inline std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  return ::realpath(path.c_str(), buffer.data()) != nullptr ? buffer.data() : "";
}

struct NamedDescriptor {
  int number = 0;
  bool is_own = false;  // rather than another process's
};

// For a name such as /dev/stderr, /dev/fd/3 or /proc/1/fd/1.
inline std::optional<NamedDescriptor> named_descriptor(const std::string& path) {
  for (const std::string& link : link_chain(path)) {
    const char* end = link.data() + link.size();
    int number = 0;
    const auto parsed = std::from_chars(link.data() + (link.rfind('/') + 1), end, number);
    if (parsed.ec != std::errc() || parsed.ptr != end) continue;
    const std::string folder = real_path(folder_of(link));
    if (folder == "/dev/fd") return NamedDescriptor{number, true};
    if (folder.starts_with("/proc/") && folder.ends_with("/fd")) {
      return NamedDescriptor{number, folder.starts_with(real_path("/proc/self") + '/')};
    }
  }
  return std::nullopt;
}

}  // namespace mrjoin::detail

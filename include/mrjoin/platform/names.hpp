// Folders, links and patterns, without <filesystem>, which adds a second to every build.
#pragma once

#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mrjoin::detail::platform {

// Much less to compile than a std::unique_ptr with a deleter of its own.
template <class Action>
class AtScopeEnd {
 public:
  explicit AtScopeEnd(Action action) : action_(action) {}
  AtScopeEnd(const AtScopeEnd&) = delete;
  AtScopeEnd& operator=(const AtScopeEnd&) = delete;
  ~AtScopeEnd() { action_(); }

 private:
  Action action_;
};

// In no order, and without "." and "..". On failure, errno says why.
inline std::optional<std::vector<std::string>> list_folder(const std::string& folder) {
  DIR* const directory = ::opendir(folder.c_str());
  if (directory == nullptr) return std::nullopt;
  const AtScopeEnd close([directory] {
    const int error = errno;
    ::closedir(directory);
    errno = error;
  });
  std::vector<std::string> names;
  errno = 0;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream
  for (const dirent* entry = nullptr; (entry = ::readdir(directory)) != nullptr; errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back() = name;
  }
  if (errno != 0) return std::nullopt;
  return names;
}

// Matches one name as a shell does. Only a dot in the pattern matches a dot at the name's start.
inline bool matches_pattern(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

// Empty if it is no symbolic link.
inline std::string link_target(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  const ssize_t size = ::readlink(path.c_str(), buffer.data(), buffer.size());
  return {buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

// Empty if there is no such file.
inline std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  return ::realpath(path.c_str(), buffer.data()) != nullptr ? buffer.data() : "";
}

}  // namespace mrjoin::detail::platform

// Paths, patterns, and names for temporary files.
#pragma once

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/random.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/vfs.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/platform/descriptor.hpp"

namespace mrjoin::detail {

inline std::string path_in(std::string_view folder, std::string_view name) {
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

inline std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

// Matches one name as a shell does. Only a dot in the pattern matches a dot at the name's start.
inline bool matches_pattern(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

inline std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  if (::getentropy(&bits, sizeof bits) == 0) return bits;
  throw std::system_error(platform::last_error(), "cannot read random bytes");
}

inline constexpr std::string_view hidden_prefix = ".mrjoin-";

// Returns a unique file name. It is hidden, so listings of a folder of part files skip it.
inline std::string hidden_name() {
  return std::string(hidden_prefix) + std::to_string(random_bits());
}

// Returns such a name in the folder that `path` is in.
inline std::string hidden_beside(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1) + hidden_name();
}

namespace platform {

// Returns an empty string if the variable is not set.
inline std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we set none
  return value != nullptr ? value : "";
}

inline std::error_code check_writable(const std::string& path) {
  return error_of(::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));
}

inline std::string default_temp_folder() {
  if (std::string folder = environment_variable("TMPDIR"); !folder.empty()) return folder;
#ifdef __linux__
  // Spilling to a folder that is itself in memory would free nothing.
  constexpr std::uint32_t tmpfs = 0x01021994;
  constexpr std::uint32_t ramfs = 0x858458f6;
  struct statfs system{};
  const auto type = static_cast<std::uint32_t>(::statfs("/tmp", &system) == 0 ? system.f_type : 0);
  if ((type == tmpfs || type == ramfs) && !check_writable("/var/tmp")) return "/var/tmp";
#endif
  return "/tmp";
}

}  // namespace platform
}  // namespace mrjoin::detail

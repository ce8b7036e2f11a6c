// What POSIX says of names: patterns, random ones, and the folder for temporary files.
#pragma once

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/random.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/vfs.h>
#endif

#include <cstdint>
#include <cstdlib>
#include <string>
#include <system_error>

#include "mrjoin/platform/posix/descriptor.hpp"

namespace mrjoin::detail::platform {

// Returns true if both names would lead to one file in any folder.
inline bool is_same_name(const std::string& a, const std::string& b) { return a == b; }

// Matches one name as a shell does. Only a dot in the pattern matches a dot at the name's start.
inline bool matches_pattern(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

inline std::uint64_t random_bits() {
  std::uint64_t bits = 0;
  if (::getentropy(&bits, sizeof bits) == 0) return bits;
  throw std::system_error(last_error(), "cannot read random bytes");
}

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

}  // namespace mrjoin::detail::platform

// What differs between operating systems, as far as it can be said without their headers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace mrjoin::detail::platform {

#ifdef _WIN32

inline constexpr std::string_view forbidden_in_names = "\"*/:<>?\\|";
inline constexpr std::string_view forbidden_at_name_end = ". ";

inline bool has_drive(std::string_view path) {
  return path.size() >= 2 && path[1] == ':' && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z';
}

// Returns the length of "/" or "C:/" at the start of a path, or 0 if it has neither.
inline std::size_t root_size(std::string_view path) {
  if (has_drive(path) && path.substr(2).starts_with('/')) return 3;
  return path.starts_with('/') ? 1 : 0;
}

// Respells a path so that only a forward slash separates its names.
inline void use_forward_slashes(std::string& path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  // Every path gets the prefix for long names when it goes to the system.
  if (path.starts_with("//?/UNC/")) path.erase(2, 6);
  if (path.starts_with("//?/") && has_drive(std::string_view(path).substr(4))) path.erase(0, 4);
  if (has_drive(path) && root_size(path) == 0) path.insert(2, "./");
}

#else

// Tasks of Hadoop and Spark need child processes and named pipes.
#define MRJOIN_HAS_POSIX_PROCESSES

inline constexpr std::string_view forbidden_in_names = "/";
inline constexpr std::string_view forbidden_at_name_end{};

inline std::size_t root_size(std::string_view path) { return path.starts_with('/') ? 1 : 0; }
inline void use_forward_slashes(std::string& /*path*/) {}

#endif

// GCC for Windows aligns the stack to 16 bytes, yet may spill wider vectors with aligned moves.
#if defined(_WIN32) && !defined(__clang__)
inline constexpr bool can_spill_wide_vectors = false;
#else
inline constexpr bool can_spill_wide_vectors = true;
#endif

}  // namespace mrjoin::detail::platform

// What it takes for a new file to stand in for an earlier one.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/platform/files.hpp"

namespace mrjoin::detail::platform {

// In a sticky folder, such as /tmp, a file is for its owner or the folder's to replace.
inline bool is_held_by_sticky_folder([[maybe_unused]] const std::string& path,
                                     const FileStatus& file, const FileStatus& folder) {
  if ((folder.mode & S_ISVTX) == 0 || folder.owner == ::geteuid() || file.owner == ::geteuid()) {
    return false;
  }
#ifdef O_NOATIME
  // This flag takes the same privilege as overriding that rule does.
  const int probe = ::open(path.c_str(), O_WRONLY | O_NOATIME | O_CLOEXEC);
  if (probe < 0) return errno == EPERM;
  ::close(probe);
  return false;
#else
  return ::geteuid() != 0;
#endif
}

struct Obstacle {
  std::string_view cause;
  int error;
};

// What would keep a rename from replacing the file at `path`, which is no link.
inline std::optional<Obstacle> obstacle_to_replacing(const std::string& path,
                                                     const FileStatus& file,
                                                     const std::string& folder) {
#ifdef STATX_ATTR_MOUNT_ROOT
  if (struct statx more{}; ::statx(AT_FDCWD, path.c_str(), 0, 0, &more) == 0) {
    if ((more.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
      return {{"it is a mount point; mount its folder, or redirect standard output to it", EBUSY}};
    }
    if ((more.stx_attributes & STATX_ATTR_APPEND) != 0) return {{"it is append-only", EPERM}};
  }
#endif
  if (!may_write(folder)) return {{"its folder cannot be written", errno}};
  if (is_held_by_sticky_folder(path, file, status_of(folder).value_or(FileStatus{}))) {
    return {{"another user owns it, and its folder is sticky", EPERM}};
  }
  return std::nullopt;
}

// Gives `file` the access control list of `earlier`, and drops any that came from its folder.
// Returns false if they still differ. A list speaks of the file's group, so it needs the same one.
inline bool copy_access_list([[maybe_unused]] int file, [[maybe_unused]] const std::string& earlier,
                             [[maybe_unused]] bool same_group) {
#ifdef __linux__
  constexpr const char* attribute = "system.posix_acl_access";
  const auto is_absent = [] { return errno == ENODATA || errno == ENOTSUP; };
  std::string list(std::size_t{64} << 10U, '\0');  // the most that an attribute holds
  const ssize_t size = ::getxattr(earlier.c_str(), attribute, list.data(), list.size());
  if (size < 0) return is_absent() && (::fremovexattr(file, attribute) == 0 || is_absent());
  return same_group &&
         ::fsetxattr(file, attribute, list.data(), static_cast<std::size_t>(size), 0) == 0;
#else
  return true;
#endif
}

// `file` starts out private. It gets the owner, group and permissions of the earlier file as far
// as this process may give them, and at no step can anyone new read it.
inline void inherit_access(int file, const std::string& path, const FileStatus& earlier) {
  constexpr auto unchanged_owner = static_cast<uid_t>(-1);
  constexpr auto unchanged_group = static_cast<gid_t>(-1);
  struct stat made{};
  const bool same_group = (::fstat(file, &made) == 0 && made.st_gid == earlier.group) ||
                          ::fchown(file, unchanged_owner, earlier.group) == 0;
  mode_t mode = earlier.mode & 0777U;
  if (!same_group) {
    // People move between the group and the others, so each gets only what both had.
    const mode_t both = mode & (mode >> 3U) & 07U;
    mode = static_cast<mode_t>((mode & 0700U) | (both * 011U));
  }
  if (!copy_access_list(file, path, same_group)) mode &= 0700U;
  ::fchmod(file, mode);
  // Last, since the rest is for the owner to do.
  [[maybe_unused]] const int given = ::fchown(file, earlier.owner, unchanged_group);
}

}  // namespace mrjoin::detail::platform

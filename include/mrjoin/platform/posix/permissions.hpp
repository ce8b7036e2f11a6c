// Checks that a file can be replaced, and gives its permissions to the replacement.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>
#include <system_error>

#include "mrjoin/platform/paths.hpp"

namespace mrjoin::detail::platform {

// Returns true if a sticky folder, such as /tmp, forbids replacing the file. There, only the owner
// of the file or of the folder may do so.
inline bool is_held_by_sticky_folder(const std::string& path, const struct stat& file) {
  struct stat folder{};
  if (::stat(folder_of(path).c_str(), &folder) != 0 || (folder.st_mode & S_ISVTX) == 0 ||
      folder.st_uid == ::geteuid() || file.st_uid == ::geteuid()) {
    return false;
  }
#ifdef O_NOATIME
  // O_NOATIME needs the same privilege as overriding that rule does.
  const int probe = ::open(path.c_str(), O_WRONLY | O_NOATIME | O_CLOEXEC);
  if (probe < 0) return errno == EPERM;
  ::close(probe);
  return false;
#else
  return ::geteuid() != 0;
#endif
}

// The error category of the reasons why a rename could not replace a file.
class Obstacles final : public std::error_category {
 public:
  enum Cause : std::uint8_t { mount_point = 1, append_only, read_only_folder, sticky_folder };

  static std::error_code code(Cause cause) {
    static const Obstacles category;
    return {cause, category};
  }

  const char* name() const noexcept override { return "mrjoin.replace"; }

  std::string message(int cause) const override {
    return cause == mount_point
               ? "it is a mount point; mount its folder, or redirect standard output to it"
           : cause == append_only      ? "it is append-only"
           : cause == read_only_folder ? "its folder cannot be written"
                                       : "another user owns it, and its folder is sticky";
  }

  std::error_condition default_error_condition(int cause) const noexcept override {
    return cause == mount_point        ? std::errc::device_or_resource_busy
           : cause == read_only_folder ? std::errc::permission_denied
                                       : std::errc::operation_not_permitted;
  }
};

// Returns what would keep a new file from replacing the one at `path`, which must not be a link.
inline std::error_code obstacle_to_replacing(const std::string& path, const struct stat& file) {
  if (const std::error_code error = check_writable(path)) return error;
#ifdef STATX_ATTR_MOUNT_ROOT
  if (struct statx more{}; ::statx(AT_FDCWD, path.c_str(), 0, 0, &more) == 0) {
    if ((more.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) {
      return Obstacles::code(Obstacles::mount_point);
    }
    if ((more.stx_attributes & STATX_ATTR_APPEND) != 0) {
      return Obstacles::code(Obstacles::append_only);
    }
  }
#endif
  if (check_writable(folder_of(path))) return Obstacles::code(Obstacles::read_only_folder);
  return is_held_by_sticky_folder(path, file) ? Obstacles::code(Obstacles::sticky_folder)
                                              : std::error_code();
}

// Gives `file` the access control list of `earlier`, and drops any that came from its folder.
// Returns false if they still differ. A list refers to the file's group, so it is copied only if
// both files have the same group.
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

// Gives `file`, which starts out private, the owner, group and permissions of the earlier file, as
// far as this process may. At no step can anyone read it who could not read the earlier file.
inline void inherit_access(int file, const std::string& path, const struct stat& earlier) {
  constexpr auto unchanged_owner = static_cast<uid_t>(-1);
  constexpr auto unchanged_group = static_cast<gid_t>(-1);
  struct stat made{};
  const bool same_group = (::fstat(file, &made) == 0 && made.st_gid == earlier.st_gid) ||
                          ::fchown(file, unchanged_owner, earlier.st_gid) == 0;
  mode_t mode = earlier.st_mode & 0777U;
  if (!same_group) {
    // Users move between "group" and "others", so each class gets only the rights that both had.
    const mode_t both = mode & (mode >> 3U) & 07U;
    mode = static_cast<mode_t>((mode & 0700U) | (both * 011U));
  }
  if (!copy_access_list(file, path, same_group)) mode &= 0700U;
  ::fchmod(file, mode);
  // The owner changes last, since only the owner may make the other changes.
  [[maybe_unused]] const int given = ::fchown(file, earlier.st_uid, unchanged_group);
}

}  // namespace mrjoin::detail::platform

// The calls on files and descriptors. Where one fails, errno says why.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/vfs.h>
#endif

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace mrjoin::detail::platform {

// What no two files share.
using FileId = std::pair<dev_t, ino_t>;

struct FileStatus {
  FileId id{};
  std::uint64_t size = 0;
  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;

  bool is_regular() const { return S_ISREG(mode); }
  bool is_folder() const { return S_ISDIR(mode); }
  bool is_pipe() const { return S_ISFIFO(mode); }
  bool is_socket() const { return S_ISSOCK(mode); }

  // These two describe what is not a file of this machine.
  static FileStatus of_file(std::uint64_t bytes) { return {.size = bytes, .mode = S_IFREG}; }
  static FileStatus of_folder() { return {.mode = S_IFDIR}; }
};

inline FileStatus status_from(const struct stat& status) {
  return {{status.st_dev, status.st_ino},
          static_cast<std::uint64_t>(status.st_size),
          status.st_mode,
          status.st_uid,
          status.st_gid};
}

inline std::optional<FileStatus> status_of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status_from(status)) : std::nullopt;
}

inline std::optional<FileStatus> status_of(int file) {
  struct stat status{};
  return ::fstat(file, &status) == 0 ? std::optional(status_from(status)) : std::nullopt;
}

inline bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

inline bool may_write(const std::string& path) {
  return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
}

// Whether the folder is on a tmpfs or a ramfs.
inline bool is_in_memory([[maybe_unused]] const char* folder) {
#ifdef __linux__
  constexpr std::uint32_t tmpfs = 0x01021994;
  constexpr std::uint32_t ramfs = 0x858458f6;
  struct statfs system{};
  const auto type = static_cast<std::uint32_t>(::statfs(folder, &system) == 0 ? system.f_type : 0);
  return type == tmpfs || type == ramfs;
#else
  return false;
#endif
}

// The flags for a file that has no name, where the system has such files.
#ifdef O_TMPFILE
inline constexpr std::optional<int> unnamed_file_flags = O_TMPFILE | O_RDWR;
#else
inline constexpr std::optional<int> unnamed_file_flags;
#endif

// These return what the POSIX calls do.

inline int open(const char* path, int flags, mode_t mode) { return ::open(path, flags, mode); }

inline ssize_t read(int file, std::span<char> to, std::optional<off_t> offset) {
  return offset ? ::pread(file, to.data(), to.size(), *offset) : ::read(file, to.data(), to.size());
}

inline ssize_t write(int file, std::string_view bytes, std::optional<off_t> offset) {
  return offset ? ::pwrite(file, bytes.data(), bytes.size(), *offset)
                : ::write(file, bytes.data(), bytes.size());
}

inline int sync(int file) {
#ifdef F_FULLFSYNC
  // On macOS, fsync leaves the data in the drive's cache. Not every file system can do more.
  if (::fcntl(file, F_FULLFSYNC) == 0) return 0;
  if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return -1;
#endif
  return ::fsync(file);
}

inline int close(int file) { return ::close(file); }
inline int make_folder(const char* path, mode_t mode) { return ::mkdir(path, mode); }
inline int make_named_pipe(const char* path, mode_t mode) { return ::mkfifo(path, mode); }
inline int rename(const char* from, const char* to) { return std::rename(from, to); }
inline int link(const char* from, const char* to) {
  return ::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}
inline int remove_file(const std::string& path) { return ::unlink(path.c_str()); }
inline int remove_folder(const std::string& path) { return ::rmdir(path.c_str()); }
inline off_t position(int file) { return ::lseek(file, 0, SEEK_CUR); }

inline bool is_open_for_writing(int file) {
  const int flags = ::fcntl(file, F_GETFL);
  return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

inline bool closes_on_exec(int file) { return ::fcntl(file, F_GETFD) == FD_CLOEXEC; }

enum class Transfer : std::uint8_t { read, write };

// Whether the file can be used so without blocking, or has ended, within that time.
inline bool is_ready(int file, Transfer transfer, std::chrono::milliseconds patience) {
  pollfd request{file, static_cast<short>(transfer == Transfer::read ? POLLIN : POLLOUT), 0};
  return ::poll(&request, 1, static_cast<int>(patience.count())) > 0;
}

}  // namespace mrjoin::detail::platform

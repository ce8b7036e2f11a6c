#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <optional>
#include <span>
#include <string_view>

namespace mrjoin {

// The one seam to the operating system: every call that moves or commits data goes through it, so
// that a test can fill the disk or cut a read short. Each member behaves as the POSIX call of its
// name, `errno` included, and is called from several threads at once.
class System {
 public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  virtual int open(const char* path, int flags, mode_t mode) { return ::open(path, flags, mode); }

  // With an offset these are pread and pwrite.
  virtual ssize_t read(int file, std::span<char> to, std::optional<off_t> offset) {
    return offset ? ::pread(file, to.data(), to.size(), *offset)
                  : ::read(file, to.data(), to.size());
  }
  virtual ssize_t write(int file, std::string_view bytes, std::optional<off_t> offset) {
    return offset ? ::pwrite(file, bytes.data(), bytes.size(), *offset)
                  : ::write(file, bytes.data(), bytes.size());
  }

  virtual int fsync(int file) { return ::fsync(file); }
  virtual int close(int file) { return ::close(file); }
  virtual int mkdir(const char* path, mode_t mode) { return ::mkdir(path, mode); }
  virtual int rename(const char* from, const char* to) { return std::rename(from, to); }
  virtual int link(const char* from, const char* to) {
    return ::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
  }
};

}  // namespace mrjoin

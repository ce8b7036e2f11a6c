#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/platform/files.hpp"

namespace mrjoin {

// Every call that moves or commits data goes through it, so
// that a test can fill the disk or cut a read short. Each member behaves as the POSIX call of its
// name, `errno` included, and is called from several threads at once.
class System : public detail::Interface {
 public:
  virtual int open(const char* path, int flags, mode_t mode) {
    return detail::platform::open(path, flags, mode);
  }

  // With an offset these are pread and pwrite.
  virtual ssize_t read(int file, std::span<char> to, std::optional<off_t> offset) {
    return detail::platform::read(file, to, offset);
  }
  virtual ssize_t write(int file, std::string_view bytes, std::optional<off_t> offset) {
    return detail::platform::write(file, bytes, offset);
  }

  virtual int fsync(int file) { return detail::platform::sync(file); }
  virtual int close(int file) { return detail::platform::close(file); }
  virtual int mkdir(const char* path, mode_t mode) {
    return detail::platform::make_folder(path, mode);
  }
  virtual int rename(const char* from, const char* to) {
    return detail::platform::rename(from, to);
  }
  virtual int link(const char* from, const char* to) { return detail::platform::link(from, to); }
};

}  // namespace mrjoin

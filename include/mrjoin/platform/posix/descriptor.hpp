// A POSIX file descriptor: an open file, pipe or device of this machine.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include "mrjoin/platform/file_system.hpp"
#include "mrjoin/platform/streams.hpp"

namespace mrjoin::detail::platform {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

// Returns the error of a POSIX call whose result is negative on failure.
inline std::error_code error_of(long result) {
  return result < 0 ? last_error() : std::error_code();
}

// Repeats a POSIX call that a signal has interrupted. Returns 0 and sets `error` if it fails.
template <class Call>
std::size_t retried(std::error_code& error, Call call) {
  long result = call();
  while (result < 0 && errno == EINTR) result = call();
  error = error_of(result);
  return error ? 0 : static_cast<std::size_t>(result);
}

inline FileInfo info_from(const struct stat& status) {
  const mode_t mode = status.st_mode;
  return {S_ISREG(mode)    ? FileInfo::file
          : S_ISDIR(mode)  ? FileInfo::folder
          : S_ISFIFO(mode) ? FileInfo::pipe
          : S_ISSOCK(mode) ? FileInfo::socket
                           : FileInfo::device,
          static_cast<std::uint64_t>(status.st_size),
          {static_cast<std::uint64_t>(status.st_dev), status.st_ino}};
}

class Descriptor {
 public:
  // The destructor closes an owned descriptor, and leaves a borrowed one open.
  static Descriptor owning(int number) { return {number, true}; }
  static Descriptor borrowing(int number) { return {number, false}; }

  static Descriptor open(const std::string& path, int flags, mode_t mode, std::error_code& error) {
    const std::size_t number =
        retried(error, [&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); });
    return {static_cast<int>(number), !error};
  }

  static Descriptor open(const std::string& path, StreamMode mode, std::error_code& error) {
    const int flags = mode == StreamMode::read     ? O_RDONLY | O_NONBLOCK
                      : mode == StreamMode::write  ? O_WRONLY | O_NONBLOCK
                      : mode == StreamMode::append ? O_WRONLY | O_CREAT | O_APPEND
                                                   : O_RDWR;
    return open(path, flags, 0666, error);
  }

  Descriptor(Descriptor&& other) noexcept
      : number_(other.number_), is_owned_(std::exchange(other.is_owned_, false)) {}
  ~Descriptor() { std::ignore = close(); }

  int number() const { return number_; }

  FileInfo info(std::error_code& error) const {
    struct stat status{};
    error = error_of(::fstat(number_, &status));
    return info_from(status);
  }

  // `read` and `write` work at the descriptor's current position.
  std::size_t read(std::span<char> to, std::error_code& error) const {
    return retried(error, [&] { return ::read(number_, to.data(), to.size()); });
  }
  std::size_t write(std::string_view bytes, std::error_code& error) const {
    return retried(error, [&] { return ::write(number_, bytes.data(), bytes.size()); });
  }

  // Writes as `write` does, unless it has to wait and `gives_up()`, which it asks at each
  // `interval`, returns true.
  std::size_t write_unless(auto gives_up, std::chrono::milliseconds interval,
                           std::string_view bytes, std::error_code& error) const {
    while (!can_write(interval)) {
      if (gives_up()) return 0;
    }
    return write(bytes.substr(0, PIPE_BUF), error);  // a pipe that is ready takes that much at once
  }

  std::int64_t position() const { return ::lseek(number_, 0, SEEK_CUR); }

  // These wait up to `patience`, and return true once a read or a write would not block.
  bool can_read(std::chrono::milliseconds patience) const { return polls(POLLIN, patience); }
  bool can_write(std::chrono::milliseconds patience) const { return polls(POLLOUT, patience); }

  bool is_open_for_writing() const {
    const int flags = ::fcntl(number_, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
  }

  bool closes_on_exec() const { return ::fcntl(number_, F_GETFD) == FD_CLOEXEC; }

  std::error_code sync() const {
#ifdef F_FULLFSYNC
    // On macOS, fsync leaves the data in the drive's cache. Not every file system can do more.
    if (::fcntl(number_, F_FULLFSYNC) == 0) return {};
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return last_error();
#endif
    return error_of(::fsync(number_));
  }

  std::error_code close() {
    return error_of(std::exchange(is_owned_, false) ? ::close(number_) : 0);
  }

 private:
  Descriptor(int number, bool is_owned) : number_(number), is_owned_(is_owned) {}

  bool polls(short event, std::chrono::milliseconds patience) const {
    pollfd request{number_, event, 0};
    return ::poll(&request, 1, static_cast<int>(patience.count())) > 0;
  }

  int number_;
  bool is_owned_;
};

}  // namespace mrjoin::detail::platform

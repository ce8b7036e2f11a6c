// An output that gets rows as they come: an open descriptor, a device or a named pipe.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/file.hpp"
#include "mrjoin/io/output/destination.hpp"

namespace mrjoin::detail {

class StreamDestination final : public Destination {
 public:
  StreamDestination(Environment& environment, File file) : file_(std::move(file)) {
    struct stat status{};
    if (::fstat(file_.descriptor(), &status) != 0) throw IoError("write", file_.name(), errno);
    environment.declare_output(status, file_.name());
    may_stall_ =
        (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) && environment.may_be_stopped();
    durable_ = S_ISREG(status.st_mode) && environment.options().durable;
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    file_.write(piece, may_stall_);
  }
  void prepare() override {
    if (durable_) file_.sync();
  }
  void commit() override { file_.close(); }
  bool is_live() const override { return true; }

 private:
  File file_;
  bool may_stall_ = false;
  bool durable_ = false;
};

// A named pipe cannot be opened until it has a reader, and none will come if it is an input too.
// So a thread waits for the reader while the run opens its inputs. Even a run that fails waits,
// or else a late reader would wait for ever.
class PipeDestination final : public Destination {
 public:
  PipeDestination(Environment& environment, const std::string& path, const struct stat& status)
      : environment_(environment) {
    environment.declare_output(status, path);
    if (::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
      throw IoError("write", path, errno);
    }
    // Deferred only if no thread can start.
    opening_ = std::async(std::launch::async | std::launch::deferred,
                          [&environment, path, status] { return open(environment, path, status); });
  }
  ~PipeDestination() override {
    if (opening_.valid()) opening_.wait();
  }

  void write(std::size_t part, std::string_view piece) override { stream().write(part, piece); }
  void commit() override { stream().commit(); }
  bool is_live() const override { return true; }

 private:
  static File open(Environment& environment, const std::string& path, const struct stat& status) {
    while (!environment.is_refused_output(status)) {
      if (auto file = File::try_open(environment, path, O_WRONLY | O_NONBLOCK, path)) {
        return std::move(*file);
      }
      if (errno != ENXIO) throw IoError("write", path, errno);
#ifdef __cpp_lib_jthread
      if (environment.options().stop.stop_requested()) break;
#endif
      ::poll(nullptr, 0, stop_poll_milliseconds);
    }
    throw Cancelled();
  }

  StreamDestination& stream() {
    if (!stream_) stream_.emplace(environment_, opening_.get());
    return *stream_;
  }

  Environment& environment_;
  std::future<File> opening_;
  std::optional<StreamDestination> stream_;
};

// The descriptor stays open.
inline std::unique_ptr<Destination> open_descriptor(Environment& environment, int descriptor,
                                                    const std::string& name) {
  const int flags = ::fcntl(descriptor, F_GETFL);
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) throw IoError("write", name, EBADF);
  return std::make_unique<StreamDestination>(environment,
                                             File(environment, descriptor, name, false));
}

inline std::unique_ptr<Destination> open_standard_output(Environment& environment) {
  return open_descriptor(environment, STDOUT_FILENO, "standard output");
}

// Opens what is there, and writes after anything that it holds.
inline std::unique_ptr<Destination> open_stream(Environment& environment, const std::string& path,
                                                const struct stat& status) {
  if (S_ISFIFO(status.st_mode)) return std::make_unique<PipeDestination>(environment, path, status);
  const int flags = O_WRONLY | (S_ISREG(status.st_mode) ? O_APPEND : O_NONBLOCK);
  std::optional<File> file = File::try_open(environment, path, flags, path);
  if (!file) throw IoError("write", path, errno);
  return std::make_unique<StreamDestination>(environment, std::move(*file));
}

}  // namespace mrjoin::detail

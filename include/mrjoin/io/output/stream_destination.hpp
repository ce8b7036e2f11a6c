// An output that gets rows as they come: an open descriptor, a device or a named pipe.
#pragma once

#include <cerrno>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

class StreamDestination final : public Destination {
 public:
  StreamDestination(Environment& environment, File file) : file_(std::move(file)) {
    const std::optional<platform::FileStatus> status = file_.status();
    if (!status) throw IoError("write", file_.name(), errno);
    environment.declare_output(*status, file_.name());
    may_stall_ = (status->is_pipe() || status->is_socket()) && environment.may_be_stopped();
    durable_ = status->is_regular() && environment.options().durable;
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
template <OnDemand...>
class PipeDestination final : public Destination {
 public:
  PipeDestination(Environment& environment, std::string path, const platform::FileStatus& status)
      : environment_(environment), path_(std::move(path)), status_(status) {
    environment.declare_output(status, path_);
    if (!platform::may_write(path_)) throw IoError("write", path_, errno);
    // If no thread can start, the first write does the waiting.
    static_cast<void>(opener_.start([this] { await_reader(); }));
  }

  void write(std::size_t part, std::string_view piece) override { stream().write(part, piece); }
  void commit() override { stream().commit(); }
  bool is_live() const override { return true; }

 private:
  void await_reader() noexcept try {
    while (!environment_.is_refused_output(status_) && !environment_.is_stopped()) {
      if (auto file = File::try_open(environment_, path_, O_WRONLY | O_NONBLOCK, path_)) {
        stream_.emplace(environment_, std::move(*file));
        return;
      }
      if (errno != ENXIO) throw IoError("write", path_, errno);
      platform::sleep_for(stop_poll_time);
    }
    throw Cancelled();
  } catch (...) {
    failure_ = std::current_exception();
  }

  StreamDestination& stream() {
    opener_.join();
    if (!stream_ && !failure_) await_reader();
    if (failure_) std::rethrow_exception(failure_);
    return *stream_;
  }

  Environment& environment_;
  std::string path_;
  platform::FileStatus status_;
  std::optional<StreamDestination> stream_;
  std::exception_ptr failure_;
  platform::Threads opener_;  // last, so that it is joined first
};

// The descriptor stays open.
inline std::unique_ptr<Destination> open_descriptor(Environment& environment, int descriptor,
                                                    const std::string& name) {
  if (!platform::is_open_for_writing(descriptor)) throw IoError("write", name, EBADF);
  return unique_as<Destination, StreamDestination>(environment,
                                                   File(environment, descriptor, name, false));
}

inline std::unique_ptr<Destination> open_standard_output(Environment& environment) {
  return open_descriptor(environment, STDOUT_FILENO, "standard output");
}

// Opens what is there, and writes after anything that it holds.
template <OnDemand...>
std::unique_ptr<Destination> open_stream(Environment& environment, const std::string& path,
                                         const platform::FileStatus& status) {
  if (status.is_pipe()) return unique_as<Destination, PipeDestination<>>(environment, path, status);
  const int flags = O_WRONLY | (status.is_regular() ? O_APPEND : O_NONBLOCK);
  std::optional<File> file = File::try_open(environment, path, flags, path);
  if (!file) throw IoError("write", path, errno);
  return unique_as<Destination, StreamDestination>(environment, std::move(*file));
}

}  // namespace mrjoin::detail

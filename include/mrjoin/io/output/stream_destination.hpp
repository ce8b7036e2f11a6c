// An output that gets rows as they come: an open descriptor, a device or a named pipe.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/files/pipe.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

class StreamDestination final : public Destination {
 public:
  StreamDestination(Environment& environment, Pipe pipe) : pipe_(std::move(pipe)) {
    std::error_code error;
    const FileInfo info = pipe_.descriptor().info(error);
    throw_if(error, "write", pipe_.name());
    environment.declare_output(info, pipe_.name());
    may_stall_ = (info.kind == FileInfo::pipe || info.kind == FileInfo::socket) &&
                 environment.may_be_stopped();
    durable_ = info.kind == FileInfo::file && environment.options().durable;
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    pipe_.write(piece, may_stall_);
  }
  void prepare() override {
    if (durable_) throw_if(pipe_.descriptor().sync(), "flush", pipe_.name());
  }
  void commit() override { pipe_.close(); }
  bool is_live() const override { return true; }

 private:
  Pipe pipe_;
  bool may_stall_ = false;
  bool durable_ = false;
};

// A named pipe cannot be opened until it has a reader, and none will come if it is an input too.
// So a thread waits for the reader while the run opens its inputs. Even a run that fails waits,
// or else a late reader would wait for ever.
template <OnDemand...>
class PipeDestination final : public Destination {
 public:
  PipeDestination(Environment& environment, std::string path, const FileInfo& info)
      : environment_(environment), path_(std::move(path)), info_(info) {
    environment.declare_output(info, path_);
    throw_if(platform::check_writable(path_), "write", path_);
    // If no thread can start, the first write does the waiting.
    std::ignore = opener_.start([this] { await_reader(); });
  }

  void write(std::size_t part, std::string_view piece) override { stream().write(part, piece); }
  void commit() override { stream().commit(); }
  bool is_live() const override { return true; }

 private:
  void await_reader() noexcept try {
    while (!environment_.is_refused_output(info_) && !environment_.is_stopped()) {
      std::error_code error;
      if (Descriptor pipe = Descriptor::open(path_, StreamMode::write, error); !error) {
        stream_.emplace(environment_, Pipe(environment_, std::move(pipe), path_));
        return;
      }
      if (error != std::errc::no_such_device_or_address) throw IoError("write", path_, error);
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
  FileInfo info_;
  std::optional<StreamDestination> stream_;
  std::exception_ptr failure_;
  platform::Threads opener_;  // last, so that it is joined first
};

// Returns a destination that writes to the caller's descriptor, and leaves it open.
inline std::unique_ptr<Destination> open_descriptor(Environment& environment, int descriptor,
                                                    const std::string& name) {
  if (!Descriptor::borrowing(descriptor).is_open_for_writing()) {
    throw IoError("write", name, std::errc::bad_file_descriptor);
  }
  return unique_as<Destination, StreamDestination>(
      environment, Pipe(environment, Descriptor::borrowing(descriptor), name));
}

inline std::unique_ptr<Destination> open_standard_output(Environment& environment) {
  return open_descriptor(environment, platform::standard_output, "standard output");
}

// Opens an existing pipe, device or file, and writes after anything that it holds.
template <OnDemand...>
std::unique_ptr<Destination> open_stream(Environment& environment, const std::string& path,
                                         const FileInfo& info) {
  if (info.kind == FileInfo::pipe) {
    return unique_as<Destination, PipeDestination<>>(environment, path, info);
  }
  const StreamMode mode = info.kind == FileInfo::file ? StreamMode::append : StreamMode::write;
  return unique_as<Destination, StreamDestination>(environment,
                                                   Pipe::open(environment, path, mode));
}

}  // namespace mrjoin::detail

// A descriptor that is read or written in order: a pipe, a device, or standard input or output.
// A worker that waits for one notices when the run is stopped.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/platform/descriptor.hpp"

namespace mrjoin::detail {

using platform::Descriptor;
using platform::StreamMode;

class Pipe {
 public:
  // `name` is what messages call the pipe.
  Pipe(const Environment& environment, Descriptor descriptor, std::string name)
      : environment_(environment), descriptor_(std::move(descriptor)), name_(std::move(name)) {}

  static Pipe open(const Environment& environment, const std::string& path, StreamMode mode) {
    std::error_code error;
    Descriptor descriptor = Descriptor::open(path, mode, error);
    throw_if(error, mode == StreamMode::read ? "open" : "write", path);
    return {environment, std::move(descriptor), path};
  }

  const Descriptor& descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

  // Waits for bytes, and reads those that have arrived. Returns 0 only at the end.
  std::size_t read(std::span<char> to) const {
    while (true) {
      await(&Descriptor::can_read);
      std::error_code error;
      const std::size_t count = descriptor_.read(to, error);
      if (!would_block(error, "read")) return count;
    }
  }

  // Writes all the bytes. With `may_stall`, a stop takes effect even if nobody reads them.
  void write(std::string_view bytes, bool may_stall = false) const {
    const auto is_stopped = [this] { return environment_.is_stopped(); };
    while (!bytes.empty()) {
      if (may_stall) environment_.check_stop();
      std::error_code error;
      bytes.remove_prefix(may_stall
                              ? descriptor_.write_unless(is_stopped, stop_poll_time, bytes, error)
                              : descriptor_.write(bytes, error));
      if (would_block(error, "write")) await(&Descriptor::can_write);
    }
  }

  void close() { throw_if(descriptor_.close(), "close", name_); }

 private:
  // Returns true if the error is EAGAIN, and throws any other error.
  bool would_block(std::error_code error, std::string_view action) const {
    if (error != std::errc::resource_unavailable_try_again) throw_if(error, action, name_);
    return static_cast<bool>(error);
  }

  void await(bool (Descriptor::*is_ready)(std::chrono::milliseconds) const) const {
    do {
      environment_.check_stop();
    } while (!(descriptor_.*is_ready)(stop_poll_time));
  }

  const Environment& environment_;
  Descriptor descriptor_;
  std::string name_;
};

}  // namespace mrjoin::detail

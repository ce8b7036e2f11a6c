// A stream of Windows. It goes past the C library's descriptor, so it is always binary.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "mrjoin/platform/streams.hpp"
#include "mrjoin/platform/windows/handle.hpp"

namespace mrjoin::detail::platform {

// Windows cannot poll a pipe. So while a watchdog lives, a timer asks `gives_up()` at each
// interval, and if so cancels the read or write in which the watchdog's thread is blocked.
template <class GivesUp>
class Watchdog {
 public:
  Watchdog(std::chrono::milliseconds interval, GivesUp gives_up) : gives_up_(std::move(gives_up)) {
    const auto period = static_cast<win32::Dword>(interval.count());
    win32::create_timer(&timer_, nullptr, check, this, period, period, 0);
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { win32::delete_timer(nullptr, timer_, win32::invalid_handle()); }  // and waits

 private:
  static constexpr win32::Dword right_to_cancel = 1;

  static void check(void* watchdog, unsigned char /*is_timer*/) {
    const auto& self = *static_cast<const Watchdog*>(watchdog);
    if (self.gives_up_()) win32::cancel_blocked_io(self.thread_.get());
  }

  GivesUp gives_up_;
  OwnedHandle thread_{win32::open_thread(right_to_cancel, 0, win32::current_thread_id())};
  win32::Handle timer_ = nullptr;
};

// It has the members of the POSIX `Descriptor`, which explains them.
class Descriptor {
 public:
  static Descriptor borrowing(int number) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return {reinterpret_cast<win32::Handle>(win32::handle_of_descriptor(number)), nullptr};
  }

  static Descriptor open(const std::string& path, StreamMode mode, std::error_code& error) {
    const win32::Dword access = mode == StreamMode::read    ? win32::read_access
                                : mode == StreamMode::write ? win32::write_access
                                                            : win32::append_access;
    OwnedHandle owned = open_handle(system_path(path), {access}, error);
    const win32::Handle handle = owned.get();
    return {handle, std::move(owned)};
  }

  FileInfo info(std::error_code& error) const {
    const FileInfo info = info_of(handle_, error);
    if (!error || win32::file_type(handle_) == 0) return info;
    // Wine cannot describe a file that a Linux shell has opened, but it serves as a stream.
    error.clear();
    return info_of_stream(false, reinterpret_cast<std::uintptr_t>(handle_));
  }

  std::size_t read(std::span<char> to, std::error_code& error) const {
    win32::Dword count = 0;
    win32::set_last_error(0);
    error =
        error_of(win32::read_file(handle_, to.data(), transfer_size(to.size()), &count, nullptr));
    if (error == std::errc::broken_pipe) {
      error.clear();  // the writer has finished
    } else if (count == 0 &&
               (win32::last_error() == win32::aborted || (!error && waiting_bytes()))) {
      // Neither Ctrl-C at a console nor an empty write to a pipe is the end.
      error = std::make_error_code(std::errc::resource_unavailable_try_again);
    }
    return count;
  }

  std::size_t write(std::string_view bytes, std::error_code& error) const {
    win32::Dword count = 0;
    error = error_of(
        win32::write_file(handle_, bytes.data(), transfer_size(bytes.size()), &count, nullptr));
    return count;
  }

  std::size_t write_unless(auto gives_up, std::chrono::milliseconds interval,
                           std::string_view bytes, std::error_code& error) const {
    const Watchdog watchdog(interval, gives_up);
    const std::size_t count = write(bytes, error);
    if (error == error_from(win32::aborted) && gives_up()) error.clear();
    return count;
  }

  std::int64_t position() const {
    constexpr win32::Dword from_here = 1;
    std::int64_t at = -1;
    win32::seek(handle_, 0, &at, from_here);
    return at;
  }

  bool can_read(std::chrono::milliseconds patience) const {
    if (!is_empty_pipe()) return true;
    const Watchdog watchdog(patience, [] { return true; });
    char none = 0;
    win32::Dword count = 0;
    win32::read_file(handle_, &none, 0, &count, nullptr);  // blocks until there are bytes
    return !is_empty_pipe();
  }
  // NOLINTNEXTLINE(*-to-static): it is called through a pointer to a member
  bool can_write(std::chrono::milliseconds /*patience*/) const { return true; }

  // Windows does not tell how a handle was opened. A write to one for reading fails.
  bool is_open_for_writing() const { return win32::file_type(handle_) != 0; }
  static bool closes_on_exec() { return false; }

  std::error_code sync() const { return error_of(win32::flush_file(handle_)); }
  std::error_code close() { return close_now(owned_); }

 private:
  Descriptor(win32::Handle handle, OwnedHandle owned) : handle_(handle), owned_(std::move(owned)) {}

  // Returns nullopt unless this is a pipe that may bring more.
  std::optional<win32::Dword> waiting_bytes() const {
    win32::Dword count = 0;
    if (win32::peek_pipe(handle_, nullptr, 0, nullptr, &count, nullptr) == 0) return std::nullopt;
    return count;
  }

  bool is_empty_pipe() const { return waiting_bytes() == 0U; }

  win32::Handle handle_;
  OwnedHandle owned_;  // null if the handle is borrowed
};

}  // namespace mrjoin::detail::platform

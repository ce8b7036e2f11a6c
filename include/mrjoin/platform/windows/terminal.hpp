// It has what the POSIX header of this name has, which explains it.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>
#include <version>
#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

#include "mrjoin/platform/windows/text.hpp"

namespace mrjoin::detail::platform {

// The C library's arguments have lost what the system's code page lacks, so they are read again.
// Those that the program has made up stay.
inline std::vector<std::string> arguments_of(int argc, char** argv) {
  const auto is_same = [](std::string_view a, std::string_view b) { return a == b; };
  if (__argv == nullptr || !std::equal(argv, argv + argc, __argv, __argv + __argc, is_same)) {
    return {argv, argv + argc};
  }
  const std::unique_ptr<wchar_t*, void* (*)(void*)> words(
      win32::split_command_line(win32::command_line(), &argc), win32::local_free);
  std::vector<std::string> arguments;
  for (int i = 0; words && i < argc; ++i) arguments.push_back(to_utf8(words.get()[i]));
  return arguments;
}

inline bool is_terminal(int descriptor) {
  win32::Dword mode = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto handle = reinterpret_cast<win32::Handle>(win32::handle_of_descriptor(descriptor));
  return win32::console_mode(handle, &mode) != 0;
}

// No status says that the reader has seen enough, so the command ends as one that is done.
inline void end_for_broken_pipe() {}

// Makes the console show UTF-8 while it lives.
class CommandStreams {
 public:
  CommandStreams() { win32::set_console_page(win32::utf8_page); }
  CommandStreams(const CommandStreams&) = delete;
  CommandStreams& operator=(const CommandStreams&) = delete;
  ~CommandStreams() { win32::set_console_page(page_before_); }

 private:
  win32::Dword page_before_ = win32::console_page();
};

#ifdef __cpp_lib_jthread

class Interruption {
 public:
  Interruption() { win32::set_control_handler(handle, 1); }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  ~Interruption() {
    constexpr win32::Dword ended_by_control_c = 0xC000013A;
    if (stop.stop_requested()) win32::exit_process(ended_by_control_c);
  }

  static std::stop_token token() { return stop.get_token(); }

 private:
  // Windows calls it on a new thread. If the console is being closed, the process ends as soon as
  // this returns, so the first call never does.
  static win32::Bool handle(win32::Dword /*event*/) {
    if (!stop.request_stop()) return 0;  // a second Ctrl-C ends the process at once
    win32::sleep(UINT32_MAX);
    return 1;
  }

  static inline std::stop_source stop;  // a handler takes no argument of ours
};

#endif

}  // namespace mrjoin::detail::platform

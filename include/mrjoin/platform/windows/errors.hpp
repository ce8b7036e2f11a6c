// The errors of Windows, as the `std::errc` that the rest of mrjoin knows where there is one.
#pragma once

#include <array>
#include <string>
#include <system_error>

#include "mrjoin/platform/windows/text.hpp"

namespace mrjoin::detail::platform {

class WindowsErrors final : public std::error_category {
 public:
  const char* name() const noexcept override { return "mrjoin.windows"; }

  std::string message(int error) const override {
    if (error == win32::sharing_violation) {
      return "a program has it open, or has it mapped as a LookupFile does; close it there, or use "
             "another name";
    }
    constexpr win32::Dword from_system_on_one_line = 0x12ff;
    std::array<wchar_t, 512> words{};
    win32::format_message(from_system_on_one_line, nullptr, static_cast<win32::Dword>(error), 0,
                          words.data(), words.size(), nullptr);
    const std::string text = to_utf8(words.data());
    return text.substr(0, text.find_last_not_of(". ") + 1) + " (error " + std::to_string(error) +
           ')';
  }

  std::error_condition default_error_condition(int error) const noexcept override {
    if (error == win32::sharing_violation) return std::errc::device_or_resource_busy;
    // No file can have such a name, so it may be a glob.
    if (error == win32::invalid_name) return std::errc::no_such_file_or_directory;
    return {error, *this};
  }
};

inline std::error_code error_from(win32::Dword error) {
  using std::errc;
  switch (error) {
    case win32::file_not_found:
    case win32::path_not_found:
      return make_error_code(errc::no_such_file_or_directory);
    case win32::access_denied:
      return make_error_code(errc::permission_denied);
    case win32::bad_handle:
      return make_error_code(errc::bad_file_descriptor);
    case win32::file_exists:
    case win32::already_exists:
      return make_error_code(errc::file_exists);
    case win32::broken_pipe:
    case win32::pipe_closing:
    case win32::pipe_not_connected:
      return make_error_code(errc::broken_pipe);
    case win32::disk_full:
      return make_error_code(errc::no_space_on_device);
    case win32::pipe_busy:
      return make_error_code(errc::no_such_device_or_address);
    case win32::not_a_folder:
      return make_error_code(errc::not_a_directory);
    default:
      static const WindowsErrors category;
      return {static_cast<int>(error), category};
  }
}

inline std::error_code last_error() { return error_from(win32::last_error()); }

// Returns the error of a call whose result is zero on failure.
inline std::error_code error_of(win32::Bool result) {
  return result == 0 ? last_error() : std::error_code();
}

}  // namespace mrjoin::detail::platform

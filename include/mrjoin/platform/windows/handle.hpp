// A handle of Windows, and what can be asked of any file, pipe or device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <system_error>

#include "mrjoin/platform/file_system.hpp"
#include "mrjoin/platform/windows/errors.hpp"

namespace mrjoin::detail::platform {

struct HandleCloser {
  void operator()(win32::Handle handle) const { win32::close_handle(handle); }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;

inline std::error_code close_now(OwnedHandle& handle) {
  return error_of(handle ? win32::close_handle(handle.release()) : 1);
}

struct Opening {
  win32::Dword access = 0;
  win32::Dword sharing = win32::share_all;
  win32::Dword creation = win32::open_existing;
  win32::Dword flags = 0;
  void* security = nullptr;  // of a new file; by default its folder's
};

// Takes a `system_path`.
inline OwnedHandle open_handle(const std::wstring& path, const Opening& how,
                               std::error_code& error) {
  win32::SecurityAttributes security{sizeof security, how.security, 0};
  const win32::Handle handle = win32::create_file(path.c_str(), how.access, how.sharing, &security,
                                                  how.creation, how.flags, nullptr);
  error = handle == win32::invalid_handle() ? last_error() : std::error_code();
  return OwnedHandle(error ? nullptr : handle);
}

// Returns how many of `size` bytes one call may move.
inline win32::Dword transfer_size(std::size_t size) {
  return static_cast<win32::Dword>(std::min(size, std::size_t{16} << 20U));
}

// Pipes and devices have no ids, so each is known by its handle or its name.
inline FileInfo info_of_stream(bool is_pipe, std::uint64_t number) {
  return {is_pipe ? FileInfo::pipe : FileInfo::device, 0, {1, number}};
}

inline FileInfo info_of(win32::Handle handle, std::error_code& error) {
  const win32::Dword type = win32::file_type(handle);
  error = error_of(type != 0 ? 1 : 0);
  if (type != win32::disk_type) {
    return info_of_stream(type == win32::pipe_type, reinterpret_cast<std::uintptr_t>(handle));
  }
  win32::FileInformation file{};
  error = error_of(win32::file_information(handle, &file));
  const auto both = [](std::uint64_t high, win32::Dword low) { return high << 32U | low; };
  return {(file.attributes & win32::folder_attribute) != 0 ? FileInfo::folder : FileInfo::file,
          both(file.size_high, file.size_low),
          {both(1, file.volume), both(file.index_high, file.index_low)}};
}

}  // namespace mrjoin::detail::platform

#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/platform/windows/handle.hpp"

namespace mrjoin::detail::platform {

// A local file, mapped for reading. It has no bytes unless it is a regular one. While it lives, the
// file can be neither cut nor replaced.
class MappedFile {
 public:
  MappedFile(const std::string& path, std::error_code& error)
      : file_(open_handle(system_path(path),
                          {.access = win32::read_access, .flags = win32::may_be_folder}, error)) {
    if (!error) info_ = info_of(file_.get(), error);
    if (error || info_.kind != FileInfo::file || info_.size == 0) return;
    constexpr win32::Dword read_only_pages = 2;
    constexpr win32::Dword read_only_view = 4;
    const OwnedHandle mapping(
        win32::create_mapping(file_.get(), nullptr, read_only_pages, 0, 0, nullptr));
    const void* data = mapping ? win32::map_view(mapping.get(), read_only_view, 0, 0, 0) : nullptr;
    error = error_of(data != nullptr ? 1 : 0);
    if (!error) bytes_ = {static_cast<const char*>(data), info_.size};
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (!bytes_.empty()) win32::unmap_view(bytes_.data());
  }

  std::string_view bytes() const { return bytes_; }
  const FileInfo& info() const { return info_; }

 private:
  OwnedHandle file_;
  FileInfo info_{};
  std::string_view bytes_;
};

}  // namespace mrjoin::detail::platform

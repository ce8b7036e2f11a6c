#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/platform/posix/descriptor.hpp"

namespace mrjoin::detail::platform {

// A local file, mapped for reading. It has no bytes unless it is a regular one.
class MappedFile {
 public:
  MappedFile(const std::string& path, std::error_code& error) {
    const Descriptor file = Descriptor::open(path, StreamMode::read, error);
    if (!error) info_ = file.info(error);
    if (error || info_.kind != FileInfo::file || info_.size == 0) return;
    void* const data = ::mmap(nullptr, info_.size, PROT_READ, MAP_SHARED, file.number(), 0);
    if (data == MAP_FAILED) {
      error = last_error();
    } else {
      bytes_ = {static_cast<const char*>(data), info_.size};
    }
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }

  std::string_view bytes() const { return bytes_; }
  const FileInfo& info() const { return info_; }

 private:
  FileInfo info_{};
  std::string_view bytes_;
};

}  // namespace mrjoin::detail::platform

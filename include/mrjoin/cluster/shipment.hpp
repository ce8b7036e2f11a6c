// A local folder of the files that go to every task.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/core/compression.hpp"
#include "mrjoin/core/file.hpp"

namespace mrjoin::detail {

// Each function returns the file's path. Destroying it removes them all.
class Shipment {
 public:
  Shipment(Environment& environment, const std::string& name)
      : environment_(environment),
        folder_(std::filesystem::absolute(temp_folder(environment.options())) / name) {
    if (::mkdir(folder_.c_str(), 0700) != 0) throw IoError("create", folder_.string(), errno);
  }
  Shipment(const Shipment&) = delete;
  Shipment& operator=(const Shipment&) = delete;
  ~Shipment() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string folder() const { return folder_; }
  std::string path(const std::string& name) const { return folder_ / name; }

  std::string copy(const std::string& name, const std::string& from) const {
    std::error_code error;
    std::filesystem::copy_file(from, path(name), error);
    if (error) throw IoError("copy", from, error.value());
    return path(name);
  }

  std::string write(const std::string& name, std::string_view bytes) const {
    File file = create(name);
    file.write(bytes);
    file.close();
    return path(name);
  }

  std::string write(const std::string& name, ByteStream& stream) const {
    File file = create(name);
    std::string block(256 * kib, '\0');
    while (const std::size_t count = stream.read(block)) file.write({block.data(), count});
    file.close();
    return path(name);
  }

 private:
  File create(const std::string& name) const {
    return File::open(environment_, path(name), O_WRONLY | O_CREAT | O_EXCL, path(name));
  }

  Environment& environment_;
  std::filesystem::path folder_;
};

}  // namespace mrjoin::detail

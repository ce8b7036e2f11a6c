// A local folder of the files that go to every task.
#pragma once

#include <cerrno>
#include <cstddef>
#include <string>
#include <string_view>

#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/platform/file_trees.hpp"

namespace mrjoin::detail {

// A function that adds a file returns its name. Destroying it removes them all.
class Shipment {
 public:
  Shipment(Environment& environment, const std::string& name)
      : environment_(environment),
        folder_(path_in(platform::absolute_path(temp_folder(environment.options())), name)) {
    if (platform::make_folder(folder_.c_str(), 0700) != 0) throw IoError("create", folder_, errno);
  }
  Shipment(const Shipment&) = delete;
  Shipment& operator=(const Shipment&) = delete;
  ~Shipment() { platform::remove_tree(folder_); }

  std::string folder() const { return folder_; }
  std::string path(const std::string& name) const { return path_in(folder_, name); }

  std::string copy(const std::string& name, const std::string& from) const {
    if (const int error = platform::copy_file(from, path(name))) throw IoError("copy", from, error);
    return name;
  }

  std::string write(const std::string& name, std::string_view bytes) const {
    File file = create(name);
    file.write(bytes);
    file.close();
    return name;
  }

  std::string write(const std::string& name, ByteStream& stream) const {
    File file = create(name);
    std::string block(256 * kib, '\0');
    while (const std::size_t count = stream.read(block)) file.write({block.data(), count});
    file.close();
    return name;
  }

 private:
  File create(const std::string& name) const {
    return File::open(environment_, path(name), O_WRONLY | O_CREAT | O_EXCL, path(name));
  }

  Environment& environment_;
  std::string folder_;
};

}  // namespace mrjoin::detail

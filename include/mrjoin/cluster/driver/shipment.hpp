// A local folder of the files that go to every task.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/files/byte_streams.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/platform/posix/file_trees.hpp"

namespace mrjoin::detail {

// `copy` and `write` return the name of the file that they add. The destructor removes the folder.
class Shipment {
 public:
  Shipment(const Options& options, const std::string& name)
      : folder_(path_in(platform::absolute_path(temp_folder(options)), name)) {
    throw_if(platform::make_private_folder(folder_), "create", folder_);
  }
  Shipment(const Shipment&) = delete;
  Shipment& operator=(const Shipment&) = delete;
  ~Shipment() { platform::remove_tree(folder_); }

  std::string folder() const { return folder_; }
  std::string path(const std::string& name) const { return path_in(folder_, name); }

  // Has a file go to the tasks of every job from now on.
  void send_to_all(std::string name) { for_all_jobs_.push_back(std::move(name)); }
  const std::vector<std::string>& for_all_jobs() const { return for_all_jobs_; }

  std::string copy(const std::string& name, const std::string& from) const {
    throw_if(platform::copy_file(from, path(name)), "copy", from);
    return name;
  }

  std::string write(const std::string& name, std::string_view bytes) const {
    ViewStream stream(bytes);
    return write(name, stream);
  }

  std::string write(const std::string& name, ByteStream& stream) const {
    const File file(local_file_system(), path(name), OpenMode::write);
    std::string block(256 * kib, '\0');
    for (std::size_t at = 0, count = 0; (count = stream.read(block)) > 0; at += count) {
      file.write_at(at, {block.data(), count});
    }
    file.close();
    return name;
  }

 private:
  std::string folder_;
  std::vector<std::string> for_all_jobs_;
};

}  // namespace mrjoin::detail

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/platform/files.hpp"

namespace mrjoin::detail {

// Files in folders: this machine's, a cluster's or those inside an archive.
class FolderTree : public Interface {
 public:
  // Follows links. Returns nothing if the path does not exist, and throws if it cannot tell.
  virtual std::optional<platform::FileStatus> status(const std::string& path) = 0;

  // The names in a folder, sorted.
  virtual std::vector<std::string> list(const std::string& folder) = 0;

  // The folder's absolute path, with no links in it.
  virtual std::string real_path(const std::string& folder) { return folder; }

  virtual bool is_link(const std::string& /*path*/) { return false; }
};

}  // namespace mrjoin::detail

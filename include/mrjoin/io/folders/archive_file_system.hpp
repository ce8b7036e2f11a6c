#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/files/folder.hpp"

namespace mrjoin::detail {

// Shows an archive's members as a folder that has the archive's path.
class ArchiveFileSystem final : public FileSystem {
 public:
  ArchiveFileSystem(std::string root, std::vector<Archive::Member> members)
      : root_(std::move(root)), members_(std::move(members)) {
    std::sort(members_.begin(), members_.end(),
              [](const auto& a, const auto& b) { return a.name < b.name; });
    const auto twice = std::adjacent_find(
        members_.begin(), members_.end(),
        [](const auto& a, const auto& b) { return a.name == b.name && a.size + b.size > 0; });
    if (twice == members_.end()) return;
    throw InputError(root_, 0,
                     message("it has two files named ", in_quotes(twice->name),
                             "; unpack it, and name the folder"));
  }

  FileInfo info(const std::string& path, std::error_code& error) override {
    if (path.starts_with(root_ + '/')) {
      if (const Archive::Member* file = member(path)) {
        return {FileInfo::file, file->size, {0, file->offset}};
      }
      const std::string prefix = prefix_of(path);
      const auto first = first_from(prefix);
      if (first != members_.end() && first->name.starts_with(prefix)) return {FileInfo::folder};
    }
    if (path != root_) error = std::make_error_code(std::errc::no_such_file_or_directory);
    return {FileInfo::folder};
  }

  std::vector<std::string> list(const std::string& folder, std::error_code& /*error*/) override {
    const std::string prefix = prefix_of(folder);
    std::vector<std::string> names;
    bool in_folder = false;  // the last name is a folder's
    for (auto at = first_from(prefix); at != members_.end() && at->name.starts_with(prefix); ++at) {
      const std::string_view rest = std::string_view(at->name).substr(prefix.size());
      const std::string_view name = rest.substr(0, rest.find('/'));
      const bool is_known = name != rest && !names.empty() && names.back() == name && in_folder;
      if (!name.empty() && !is_known) names.emplace_back(name);
      in_folder = name != rest;
    }
    sort_names(names);
    if (std::adjacent_find(names.begin(), names.end()) == names.end()) return names;
    throw InputError(folder, 0, "a file and a folder in it have the same name");
  }

 private:
  // Returns null if no member has that path.
  const Archive::Member* member(const std::string& path) const {
    const std::string_view name = std::string_view(path).substr(root_.size() + 1);
    const auto found = first_from(name);
    return found != members_.end() && found->name == name ? &*found : nullptr;
  }

  // Returns the prefix that the names of a folder's members start with.
  std::string prefix_of(const std::string& folder) const {
    return (folder + '/').substr(root_.size() + 1);
  }

  std::vector<Archive::Member>::const_iterator first_from(std::string_view name) const {
    return std::partition_point(members_.begin(), members_.end(),
                                [&](const Archive::Member& each) { return each.name < name; });
  }

  std::string root_;
  std::vector<Archive::Member> members_;  // sorted by name
};

}  // namespace mrjoin::detail

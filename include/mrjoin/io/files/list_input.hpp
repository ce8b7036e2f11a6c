// From a path, a glob, a directory of parts or an archive to files.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/io/files/input_files.hpp"
#include "mrjoin/io/folders/archive_tree.hpp"
#include "mrjoin/io/folders/part_finder.hpp"

namespace mrjoin::detail {

inline std::optional<platform::FileStatus> status_of(const InputFile& file) {
  if (file.open_location != nullptr && file.open_location->stream != nullptr) {
    // Its address tells it from other streams.
    return platform::FileStatus{
        .id = {0, reinterpret_cast<std::uintptr_t>(file.open_location->stream)}};
  }
  return file.is_open() ? platform::status_of(file.descriptor()) : platform::status_of(file.path);
}

// Adds its status.
inline InputFile describe_input(Environment& environment, InputFile file) {
  const std::optional<platform::FileStatus> status = status_of(file);
  if (!status) throw IoError("open", file.name(), errno);
  environment.declare_input(*status, file.name(), file.is_open() || status->is_pipe());
  file.status = *status;
  return file;
}

class LocalTree final : public FolderTree {
 public:
  std::optional<platform::FileStatus> status(const std::string& path) override {
    const std::optional<platform::FileStatus> found = platform::status_of(path);
    if (!found && errno != ENOENT && errno != ENOTDIR) throw IoError("open", path, errno);
    return found;
  }
  std::vector<std::string> list(const std::string& folder) override { return list_folder(folder); }
  std::string real_path(const std::string& folder) override {
    const std::string real = platform::real_path(folder);
    return real.empty() ? folder : real;
  }
  bool is_link(const std::string& path) override { return !platform::link_target(path).empty(); }
};

class InputLister {
 public:
  explicit InputLister(Environment& environment) : environment_(environment) {}

  InputFiles list(const std::string& path) && {
    if (path == "-") return {describe_input(environment_, {path})};
    LocalTree tree;
    const auto add = [this](const PartFinder::Found& found) {
      environment_.declare_input(found.status, found.path, found.status.is_pipe());
      InputFile file = describe(found);
      if (!add_members(file)) files_.push_back(std::move(file));
    };
    PartFinder(tree, environment_, add).find(path);
    return std::move(files_);
  }

 private:
  // The files of one folder share its columns.
  InputFile describe(const PartFinder::Found& found) {
    if (found.columns.empty()) {
      columns_.reset();
    } else if (!columns_ || *columns_ != found.columns) {
      columns_ = shared<const FolderColumns>(found.columns);
    }
    return {
        .path = found.path, .is_part = found.is_part, .status = found.status, .folders = columns_};
  }

  // Returns false if the file is no archive. To save opening each, a part must be named as one.
  [[gnu::cold]] bool add_members(const InputFile& file) {
    const auto& formats = environment_.options().compressions;
    const auto format = std::find_if(formats.begin(), formats.end(), [](Compression each) {
      return each->open_archive != nullptr;
    });
    if (format == formats.end() || !file.is_regular()) return false;
    if (file.is_part && !file.path.ends_with(".zip") && !file.path.ends_with(".ZIP")) return false;
    const ReadAt read = [&environment = environment_, file](std::uint64_t offset,
                                                            std::span<char> to) {
      return file.open(environment).read_at(offset, to);
    };
    const std::shared_ptr<Archive> archive =
        (*format)->open_archive(read, file.size(), file.name());
    if (!archive) return false;

    ArchiveTree tree(file.path, archive->list());
    const std::size_t files_before = files_.size();
    const auto add = [&](const PartFinder::Found& found) {
      InputFile& part = files_.emplace_back(describe(found));
      part.archive = archive;
      part.member = tree.member(found.path)->offset;
    };
    PartFinder(tree, environment_, add).find(file.path, file.folder_columns());
    if (files_.size() == files_before + 1) files_.back().is_part = file.is_part;
    return true;
  }

  Environment& environment_;
  InputFiles files_;
  std::shared_ptr<const FolderColumns> columns_;  // of the last file
};

inline InputFiles list_input(Environment& environment, const std::string& path) {
  return InputLister(environment).list(path);
}

}  // namespace mrjoin::detail

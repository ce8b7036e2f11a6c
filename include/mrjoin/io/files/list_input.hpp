// Expands a path, a glob, a directory of part files or an archive into a list of files.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include "mrjoin/io/files/input_files.hpp"
#include "mrjoin/io/folders/part_finder.hpp"

namespace mrjoin::detail {

// Fills in the info of an input that is open already.
inline InputFile describe_open_input(Environment& environment, InputFile file) {
  if (file.open_location != nullptr && file.open_location->stream != nullptr) {
    // A stream's address tells it from other streams.
    file.info = {
        FileInfo::device, 0, {0, reinterpret_cast<std::uintptr_t>(file.open_location->stream)}};
  } else {
    std::error_code error;
    file.info = file.descriptor().info(error);
    throw_if(error, "open", file.name());
  }
  environment.declare_input(file.info, file.name(), true);
  return file;
}

class InputLister {
 public:
  explicit InputLister(Environment& environment) : environment_(environment) {}

  InputFiles list(const std::string& path) && {
    if (path == "-") return {describe_open_input(environment_, {path})};
    const auto add = [this](const PartFinder::Found& found) {
      environment_.declare_input(found.info, found.path, found.info.kind == FileInfo::pipe);
      InputFile file = describe(found);
      if (!add_members(file)) files_.push_back(std::move(file));
      return true;
    };
    PartFinder(environment_.files(), environment_, add).find(path);
    return std::move(files_);
  }

 private:
  // Consecutive files with the same folder columns share one copy of them.
  InputFile describe(const PartFinder::Found& found) {
    if (found.columns.empty()) {
      columns_.reset();
    } else if (!columns_ || *columns_ != found.columns) {
      columns_ = shared<const FolderColumns>(found.columns);
    }
    return {.path = found.path, .is_part = found.is_part, .info = found.info, .folders = columns_};
  }

  // Adds the members of an archive, or returns false if the file is not one. A part file counts
  // only if its name ends in .zip, which saves opening every part.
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

    const std::unique_ptr<FileSystem> members = archive->files(file.path);
    const std::size_t files_before = files_.size();
    const auto add = [&](const PartFinder::Found& found) {
      InputFile& part = files_.emplace_back(describe(found));
      part.archive = archive;
      part.member = found.info.id.second;
      return true;
    };
    PartFinder(*members, environment_, add).find(file.path, file.folder_columns());
    if (files_.size() == files_before + 1) files_.back().is_part = file.is_part;
    return true;
  }

  Environment& environment_;
  InputFiles files_;
  std::shared_ptr<const FolderColumns> columns_;  // those of the last file
};

}  // namespace mrjoin::detail

// The files of an input, and their splits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/io/files/input_location.hpp"
#include "mrjoin/io/input/origin.hpp"

namespace mrjoin::detail {

// Describes one file. It is small and holds no descriptor, so an input may have any number of them.
struct InputFile {
  std::string path{};
  bool is_part = false;  // found in a directory or by a glob, where an empty file is ordinary
  FileInfo info{};       // as of the time when it was listed
  // This is set if the program has opened the file. It outlives the run.
  const InputLocation* open_location = nullptr;

  std::shared_ptr<const FolderColumns> folders{};  // null if its folders give no columns

  // This is set for a file inside an archive, whose `info` has its unpacked size.
  std::shared_ptr<Archive> archive{};
  std::uint64_t member = 0;  // the file's offset in the archive

  bool is_standard_input() const { return path == "-"; }
  bool is_open() const { return open_location != nullptr || is_standard_input(); }
  platform::Descriptor descriptor() const {
    return platform::Descriptor::borrowing(open_location != nullptr ? *open_location->descriptor
                                                                    : platform::standard_input);
  }
  std::string name() const { return is_standard_input() ? "standard input" : path; }
  bool is_regular() const { return !is_open() && !archive && info.kind == FileInfo::file; }
  std::uint64_t size() const { return is_regular() ? info.size : unknown_size; }
  std::uint64_t size_hint() const { return archive ? info.size : size(); }

  FolderColumns folder_columns() const { return folders ? *folders : FolderColumns(); }

  File open(const Environment& environment) const { return open(environment.files()); }
  File open(FileSystem& files) const {
    MRJOIN_ASSERT(is_regular());
    File file(files, path, OpenMode::read);
    if (file.info().id != info.id) {
      throw InputError(path, 0, "the file was replaced while it was being read");
    }
    return file;
  }
};

// Throws unless both files get the same columns from their folders, in any order.
[[gnu::cold]] inline void require_same_folder_columns(const InputFile& file,
                                                      const InputFile& first) {
  const auto names_of = [](const InputFile& each) {
    std::vector<std::string> names;
    for (const auto& [name, value] : each.folder_columns()) names.push_back(name);
    sort_names(names);
    return names;
  };
  if (names_of(file) == names_of(first)) return;
  throw InputError(file.name(), 0,
                   message("its folders give other columns than those of ", printable(first.name()),
                           " (see ", Option::union_columns, ")"));
}

// This is a deque, since a vector holds its elements twice while it grows.
using InputFiles = std::deque<InputFile>;

// Numbers the splits of several files from 0.
class SplitMap {
 public:
  struct Position {
    std::size_t file;
    std::size_t split;  // within that file
  };

  void add_file(std::size_t splits) { starts_.push_back(starts_.back() + splits); }
  std::size_t splits() const { return starts_.back(); }
  std::size_t splits_of(std::size_t file) const { return starts_[file + 1] - starts_[file]; }

  Position locate(std::size_t split) const {
    const auto start = std::upper_bound(starts_.begin(), starts_.end(), split) - 1;
    return {static_cast<std::size_t>(start - starts_.begin()), split - *start};
  }

 private:
  std::vector<std::size_t> starts_{0};
};

}  // namespace mrjoin::detail

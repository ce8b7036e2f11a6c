#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "mrjoin/io/files/file_list.hpp"
#include "mrjoin/io/files/storage.hpp"

namespace mrjoin::detail {

// The `FileList` that `InputContext::files` returns. It holds no descriptor, and opens a file for
// each read, so there may be any number of files.
template <OnDemand...>
class ListedFiles final : public formats::FileList {
 public:
  ListedFiles(Storage& storage, const std::string& path, std::size_t unit)
      : system_(storage.input_files()), files_(storage.list_whole(path)) {
    if (unit == 0) throw UsageError("files cannot be split in units of no bytes");
    split_bytes_ = std::max<std::size_t>(storage.environment().resources().split / unit, 1) * unit;
    for (const InputFile& file : files_) {
      if (!file.is_regular()) {
        throw InputError(file.name(), 0,
                         "this format is read from regular files, not from a pipe or an archive");
      }
      splits_.add_file((file.size() + split_bytes_ - 1) / split_bytes_);
      total_bytes_ += file.size();
    }
  }

  std::size_t size() const override { return files_.size(); }
  std::string name(std::size_t file) const override { return files_.at(file).name(); }
  std::uint64_t bytes(std::size_t file) const override { return files_.at(file).size(); }
  std::uint64_t total_bytes() const override { return total_bytes_; }
  FolderColumns folder_columns(std::size_t file) const override {
    return files_.at(file).folder_columns();
  }

  std::size_t splits() const override { return splits_.splits(); }
  Split split(std::size_t number) const override {
    const auto [file, split] = splits_.locate(number);
    const std::uint64_t offset = split * split_bytes_;
    return {file, offset, std::min<std::size_t>(split_bytes_, bytes(file) - offset)};
  }

  void read(std::size_t file, std::uint64_t offset, std::span<char> to) const override {
    if (offset > bytes(file) || to.size() > bytes(file) - offset) {
      throw InputError(name(file), 0,
                       message("it is cut short: it has no byte ", offset + to.size()));
    }
    files_[file].open(system_).read_exactly(offset, to);
  }

 private:
  FileSystem& system_;
  InputFiles files_;
  std::size_t split_bytes_ = 0;
  SplitMap splits_;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace mrjoin::detail

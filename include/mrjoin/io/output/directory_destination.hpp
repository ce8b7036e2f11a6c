// A directory as Hadoop leaves it: part files, and `_SUCCESS` to say that they are complete.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/io/output/file_destination.hpp"
#include "mrjoin/io/output/file_names.hpp"

namespace mrjoin::detail {

// The files are made in a hidden directory. That becomes the output, or, if an empty directory is
// there already (which may be a mount point or someone's working directory), they move into it.
template <OnDemand...>
class DirectoryDestination final : public Destination {
 public:
  DirectoryDestination(Environment& environment, std::string path, std::string extension)
      : environment_(environment),
        files_(environment.files()),
        name_(std::move(path)),
        extension_(std::move(extension)) {
    path_ = follow_links(
        files_, name_.substr(0, std::max<std::size_t>(name_.find_last_not_of('/') + 1, 1)));
    existed_ = try_info(files_, path_).has_value();
    if (existed_) require_empty();
    staging_ = existed_ ? path_in(path_, hidden_name()) : hidden_beside(path_);
    throw_if(files_.make_folder(staging_), "create", name_);
  }

  ~DirectoryDestination() override {
    if (committed_) return;
    for (std::size_t i = 0; i <= parts_; ++i) {
      std::ignore = files_.remove(path_in(i < moved_ ? path_ : staging_, file_name(i)));
    }
    std::ignore = files_.remove(staging_);
  }

  void begin(std::string_view header, std::size_t parts, char phase) override {
    parts_ = parts;
    part_sizes_.resize(parts);
    phase_ = phase;
    for (std::size_t part = 0; part < parts; ++part) {
      environment_.check_stop();
      write(part, header);
    }
  }

  bool separates_parts() const override { return true; }

  // A file is open only while it is written, so that there may be any number of reducers.
  void write(std::size_t part, std::string_view piece) override {
    MRJOIN_ASSERT(part < parts_);
    const File file = open(part);
    file.write_at(part_sizes_[part], piece);
    part_sizes_[part] += piece.size();
    file.close();
  }

  void prepare() override {
    open(parts_).close();
    if (!environment_.options().durable) return;
    for (std::size_t i = 0; i <= parts_; ++i) open(i).sync();
    sync_folder(staging_);
  }

  void commit() override {
    if (existed_) {
      require_empty();
      for (; moved_ <= parts_; ++moved_) {
        rename(path_in(staging_, file_name(moved_)), path_in(path_, file_name(moved_)));
      }
      std::ignore = files_.remove(staging_);
    } else {
      rename(staging_, path_);
    }
    committed_ = true;
    if (environment_.options().durable) {
      sync_folder(existed_ ? path_ : folder_of(path_));
    }
  }

 private:
  void sync_folder(const std::string& folder) const {
    throw_if(files_.sync_folder(folder), "flush", folder);
  }

  void require_empty() const {
    for (const std::string& name : list_folder(files_, path_)) {
      if (name.starts_with(hidden_prefix)) continue;  // ours, or left by a process that was killed
      throw not_empty_error(name_, name);
    }
  }

  // Returns the name of a part file, or "_SUCCESS" for the number after the last part.
  std::string file_name(std::size_t file) const {
    return file < parts_ ? part_name(phase_, file) + extension_ : "_SUCCESS";
  }

  File open(std::size_t file) const {
    return {files_, path_in(staging_, file_name(file)), OpenMode::write,
            path_in(name_, file_name(file))};
  }

  void rename(const std::string& from, const std::string& to) const {
    throw_if(files_.rename(from, to), "create", name_);
  }

  Environment& environment_;
  FileSystem& files_;
  std::string name_;
  std::string extension_;
  std::string path_;
  std::string staging_;
  std::size_t parts_ = 0;
  std::vector<std::uint64_t> part_sizes_;
  char phase_ = 'm';
  std::size_t moved_ = 0;
  bool existed_ = false;
  bool committed_ = false;
};

}  // namespace mrjoin::detail

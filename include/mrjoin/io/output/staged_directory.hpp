// The base of outputs that are a directory, which appears whole and with a file named `_SUCCESS`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/io/output/file_names.hpp"
#include "mrjoin/io/output/links.hpp"

namespace mrjoin::detail {

// The files are made in a hidden directory. That becomes the output, or, if an empty directory is
// there already (which may be a mount point or someone's working directory), they move into it.
template <OnDemand...>
class StagedDirectory : public Destination {
 public:
  StagedDirectory(Environment& environment, std::string path)
      : environment_(environment), files_(environment.files()), name_(std::move(path)) {
    path_ = place_of_output(files_, without_last_slashes(name_));
    existed_ = try_info(files_, path_).has_value();
    if (existed_) require_empty();
    staging_ = existed_ ? path_in(path_, hidden_name()) : hidden_beside(path_);
    throw_if(files_.make_folder(staging_), "create", name_);
  }

  ~StagedDirectory() override {
    if (is_committed_) return;
    for (std::size_t i = entries_.size(); i-- > 0;) {
      remove_tree(path_in(i < moved_ ? path_ : staging_, entries_[i]));
    }
    // Once the directory has its name, anything else in it is the user's.
    staging_ == path_ ? void(files_.remove(path_)) : remove_tree(staging_);
  }

  void prepare() override {
    finish(open(entries_.emplace_back("_SUCCESS")));
    sync_folder("");
  }

  void commit() final {
    if (existed_) {
      require_empty();
      for (; moved_ < entries_.size(); ++moved_) {
        rename(path_in(staging_, entries_[moved_]), path_in(path_, entries_[moved_]));
      }
      std::ignore = files_.remove(staging_);
    } else {
      rename(staging_, path_);
      staging_ = path_;
    }
    is_committed_ = true;
    if (is_durable()) {
      throw_if(files_.sync_folder(existed_ ? path_ : folder_of(path_)), "flush", name_);
    }
  }

  void undo() noexcept final { is_committed_ = false; }

 protected:
  // These take paths within the directory.

  File open(const std::string& file) const {
    return {files_, path_in(staging_, file), OpenMode::write, path_in(name_, file)};
  }

  // With `may_exist`, it returns if the folder is there already. Where names ignore case, two
  // values may meet in one folder. That must fail, or rows would be read back with the other value.
  void make_folder(const std::string& folder, bool may_exist) const {
    const std::string path = path_in(staging_, folder);
    const std::error_code error = files_.make_folder(path);
    if (error == std::errc::file_exists) {
      if (last_name_in(files_.real_path(path)) != last_name_in(folder)) {
        throw IoError("create", path_in(name_, folder), error,
                      " in another letter case, which this file system cannot tell apart");
      }
      if (may_exist) return;
    }
    throw_if(error, "create", path_in(name_, folder));
  }

  void sync_folder(const std::string& folder) const {
    if (!is_durable()) return;
    throw_if(files_.sync_folder(folder.empty() ? staging_ : path_in(staging_, folder)), "flush",
             path_in(name_, folder));
  }

  void finish(const File& file) const {
    if (is_durable()) file.sync();
    file.close();
  }

  std::vector<std::string> list() const { return list_folder(files_, staging_); }
  bool is_durable() const { return environment_.options().durable; }

  Environment& environment_;
  // The names in the directory itself. The subclass fills it in before it calls `prepare`.
  std::vector<std::string> entries_;

 private:
  void require_empty() const {
    for (const std::string& name : list_folder(files_, path_)) {
      if (name.starts_with(hidden_prefix)) continue;  // ours, or left by a process that was killed
      throw not_empty_error(name_, name);
    }
  }

  void rename(const std::string& from, const std::string& to) const {
    throw_if(files_.rename(from, to), "create", name_);
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the folders that this run has made
  void remove_tree(const std::string& path) const {
    std::error_code error = files_.remove(path);
    if (!error || !files_.link_target(path).empty()) return;
    for (const std::string& name : files_.list(path, error)) remove_tree(path_in(path, name));
    std::ignore = files_.remove(path);
  }

  FileSystem& files_;
  std::string name_;
  std::string path_;
  std::string staging_;
  std::size_t moved_ = 0;
  bool existed_ = false;
  bool is_committed_ = false;
};

}  // namespace mrjoin::detail

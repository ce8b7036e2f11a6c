// The one rule for which files a path, a folder or a glob stands for.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/io/folders/whole_table.hpp"
#include "mrjoin/platform/file_system.hpp"

namespace mrjoin::detail {

// NOLINTBEGIN(misc-no-recursion): as deep as the folders
class PartFinder {
 public:
  struct Found {
    const std::string& path;
    const FileInfo& info;
    const FolderColumns& columns;
    bool is_part;  // found in a folder or by a glob, rather than named itself
  };

  // `find` calls `add` for each file, in name order within each folder, until `add` returns false.
  PartFinder(FileSystem& files, const Environment& environment, FunctionRef<bool(const Found&)> add)
      : files_(files), environment_(environment), add_(add), whole_table_(files) {}

  // Finds the files that `path` stands for. It is a glob only if no file has that name.
  [[gnu::cold]] void find(const std::string& path, const FolderColumns& columns = {}) {
    const std::size_t wildcard = path.find_first_of("*?[");
    const std::optional<FileInfo> info = find_info(files_, path);
    if (info && info->kind != FileInfo::folder) return void(add_({path, *info, columns, false}));
    if (info) {
      add_folder(path, columns);
    } else if (wildcard != std::string::npos) {
      add_matches(path, path.rfind('/', std::min(wildcard, path.find('\\'))) + 1);
    } else {
      throw IoError("open", path, std::errc::no_such_file_or_directory);
    }
    if (has_files_or_success_) return;
    throw InputError(
        path, 0,
        "it holds no files to read; if it is an empty table, put a file named _SUCCESS "
        "in its folder");
  }

 private:
  // The ascending indices, into `pattern_`, of the components that the next name may match.
  using Positions = std::vector<std::size_t>;

  FileInfo required_info(const std::string& path) {
    if (const auto info = find_info(files_, path)) return *info;
    throw IoError("open", path, std::errc::no_such_file_or_directory);
  }

  void add_part(const std::string& path, const FileInfo& info, const FolderColumns& columns) {
    refuse_if_half_copied(path);
    has_files_or_success_ = true;
    wants_more_ = add_({path, info, columns, true});
  }

  [[gnu::cold]] void add_folder(const std::string& folder, const FolderColumns& columns) {
    const std::vector<std::string> names = list_folder(files_, folder);
    const std::string real_path = files_.real_path(folder);
    if (std::find(above_.begin(), above_.end(), real_path) != above_.end()) {
      throw InputError(folder, 0, "it is a link to a directory above it");
    }
    whole_table_.check(folder, real_path);
    above_.push_back(real_path);
    for (const std::string& name : names) {
      if (!wants_more_) break;
      environment_.check_stop();
      has_files_or_success_ |= name == "_SUCCESS";
      if (is_hidden(name, true)) continue;
      const std::string path = path_in(folder, name);
      if (const FileInfo info = required_info(path); info.kind == FileInfo::folder) {
        add_folder(path, with_folder(columns, name));
      } else if (!is_hidden(name, false)) {
        add_part(path, info, columns);
      }
    }
    above_.pop_back();
  }

  // Adds the files that match a glob, whose first `literal` bytes name a folder.
  [[gnu::cold]] void add_matches(const std::string& glob, std::size_t literal) {
    for (std::size_t at = literal; at < glob.size();) {
      const std::size_t end = std::min(glob.find('/', at), glob.size());
      if (end > at) pattern_.push_back(glob.substr(at, end - at));
      at = end + 1;
    }
    if (pattern_.back() == "**") pattern_.emplace_back("*");
    matches_only_folders_ = glob.ends_with('/');
    // The folder loses its last slash, unless it may be the root of a file system or of a URI.
    const std::size_t root = platform::root_size(glob);
    const bool may_be_root = root > 0 ? literal <= root : literal <= 1 || glob.find(":/") < literal;
    const std::string top = glob.substr(0, may_be_root ? literal : literal - 1);
    if (top.empty() || find_info(files_, top)) search(top, {0}, {});
    if (!has_match_) throw InputError(glob, 0, "no file matches this pattern");
  }

  // Matches the names in `folder`, which is empty for the working directory.
  [[gnu::cold]] void search(const std::string& folder, const Positions& reached,
                            const FolderColumns& columns) {
    Positions positions;
    for (std::size_t position : reached) {
      do {  // `**` also stands for no folder at all
        if (positions.empty() || positions.back() < position) positions.push_back(position);
      } while (pattern_[position++] == "**");
    }
    // A plain name needs no listing, which the folder's permissions may not allow.
    const std::string& first = pattern_[positions[0]];
    const bool is_plain = positions.size() == 1 && first.find_first_of("*?[\\") == first.npos;
    for (const std::string& name :
         is_plain ? std::vector{first} : list_folder(files_, folder.empty() ? "." : folder)) {
      if (!wants_more_) break;
      environment_.check_stop();
      try_name(folder.empty() ? name : path_in(folder, name), name, positions, is_plain, columns);
    }
  }

  void try_name(const std::string& path, const std::string& name, const Positions& positions,
                bool is_plain, const FolderColumns& columns) {
    Positions next;
    bool is_wildcard_match = false;
    for (const std::size_t position : positions) {
      const std::string& component = pattern_[position];
      if (!matches(component, name, true) ||
          (component == "**" && !files_.link_target(path).empty())) {
        continue;
      }
      next.push_back(component == "**" ? position : position + 1);
      is_wildcard_match |= component != name;
    }
    if (next.empty()) return;
    const bool is_whole_match = next.back() == pattern_.size();
    const std::optional<FileInfo> info =
        is_whole_match && !is_plain ? required_info(path) : find_info(files_, path);
    if (!info) return;
    if (info->kind == FileInfo::folder) {
      const FolderColumns below = is_wildcard_match ? with_folder(columns, name) : columns;
      has_match_ |= is_whole_match;
      is_whole_match ? add_folder(path, below) : search(path, next, below);
    } else if (is_whole_match && !matches_only_folders_ && matches(pattern_.back(), name, false)) {
      has_match_ = true;
      add_part(path, *info, columns);
    }
  }

  // A bare wildcard skips hidden names, as a folder does. Any other pattern takes all it matches.
  static bool matches(const std::string& component, const std::string& name, bool is_folder) {
    if (component == "*" || component == "**") return !is_hidden(name, is_folder);
    return platform::matches_pattern(component, name);
  }

  FileSystem& files_;
  const Environment& environment_;
  FunctionRef<bool(const Found&)> add_;
  WholeTableCheck whole_table_;
  std::vector<std::string> above_;    // the real paths of the folders that are being read
  std::vector<std::string> pattern_;  // the glob's components, from the first with a wildcard
  bool matches_only_folders_ = false;
  bool has_match_ = false;
  bool wants_more_ = true;
  bool has_files_or_success_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace mrjoin::detail

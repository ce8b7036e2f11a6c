// From a path, a glob or a directory of parts to files, and from files to splits.
#pragma once

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/folder.hpp"
#include "mrjoin/core/task.hpp"

namespace mrjoin::detail {

// Only a description, and a small one, so that any number of them need no descriptors.
struct InputFile {
  std::string path{};
  bool is_part = false;  // of a directory or a glob, where an empty file is ordinary
  // The rest is as it was when the file was listed.
  mode_t mode = 0;
  std::uint64_t bytes = 0;
  dev_t device = 0;
  ino_t inode = 0;
  std::string original{};  // the name of the file that this is a copy of

  bool is_standard_input() const { return path == "-"; }
  std::string name() const {
    return !original.empty() ? original : is_standard_input() ? "standard input" : path;
  }
  bool is_regular() const { return !is_standard_input() && S_ISREG(mode); }
  std::uint64_t size() const { return is_regular() ? bytes : unknown_size; }

  File open(Environment& environment) const {
    if (is_standard_input()) return {environment, STDIN_FILENO, name(), false};
    // Without O_NONBLOCK, opening a named pipe waits for its writer and cannot be cancelled.
    File file = File::open(environment, path, O_RDONLY | O_NONBLOCK, path);
    if (struct stat now{};
        ::fstat(file.descriptor(), &now) == 0 && (now.st_dev != device || now.st_ino != inode)) {
      throw InputError(path, 0, "the file was replaced while it was being read");
    }
    return file;
  }
};

// A deque, since a vector that grows holds them twice.
using InputFiles = std::deque<InputFile>;

inline InputFile describe_input(Environment& environment, std::string path, bool is_part) {
  InputFile file{std::move(path), is_part};
  struct stat status{};
  const int result = file.is_standard_input() ? ::fstat(STDIN_FILENO, &status)
                                              : ::stat(file.path.c_str(), &status);
  if (result != 0) throw IoError("open", file.name(), errno);
  environment.declare_input(status, file.name(),
                            file.is_standard_input() || S_ISFIFO(status.st_mode));
  file.mode = status.st_mode;
  file.bytes = static_cast<std::uint64_t>(status.st_size);
  file.device = status.st_dev;
  file.inode = status.st_ino;
  return file;
}

// Hadoop's rule: `_SUCCESS` and `.part-0.crc` are not data.
inline bool is_hidden_part(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with('_') || name.starts_with('.');
}

// Nothing if a directory could not be listed, and `flags` say to stop at that.
inline std::optional<std::vector<std::string>> find_matches(const std::string& pattern, int flags) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, ::globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only the expansion of ~ is, and that is not asked for
  const int result = ::glob(pattern.c_str(), GLOB_NOSORT | flags, nullptr, &found);
  if (result == GLOB_NOSPACE) throw std::bad_alloc();
  if (result == GLOB_ABORTED) return std::nullopt;
  return std::vector<std::string>(found.gl_pathv, found.gl_pathv + found.gl_pathc);
}

inline std::vector<std::string> expand_glob(Environment& environment, const std::string& pattern) {
  auto paths = find_matches(pattern, GLOB_ERR);
  if (!paths) {
    environment.warn(message(
        printable(pattern), " reaches a directory that cannot be listed, so files may be missing"));
    paths = find_matches(pattern, 0);
  }
  if (paths && !is_hidden_part(pattern)) std::erase_if(*paths, is_hidden_part);
  if (!paths || paths->empty()) throw InputError(pattern, 0, "no file matches this pattern");
  std::sort(paths->begin(), paths->end());
  return std::move(*paths);
}

inline InputError subdirectory_error(std::string_view path) {
  return {path, 0,
          "a directory of parts cannot hold a subdirectory; name the files with a quoted glob, "
          "such as 'data/*/*.csv'"};
}

inline void add_parts(Environment& environment, const std::string& folder, InputFiles& files) {
  for (const std::string& name : list_folder(folder)) {
    if (is_hidden_part(name)) continue;
    files.push_back(describe_input(environment, path_in(folder, name), true));
    files.back().path.shrink_to_fit();
    if (S_ISDIR(files.back().mode)) throw subdirectory_error(files.back().path);
  }
}

// In the order of their names.
inline InputFiles list_input(Environment& environment, const std::string& path) {
  const bool is_glob =
      path.find_first_of("*?[") != std::string::npos && ::access(path.c_str(), F_OK) != 0;
  InputFiles files;
  for (std::string& found : is_glob ? expand_glob(environment, path) : std::vector{path}) {
    environment.check_stop();
    InputFile file = describe_input(environment, std::move(found), is_glob);
    if (S_ISDIR(file.mode)) {
      add_parts(environment, file.path, files);
    } else {
      files.push_back(std::move(file));
    }
  }
  if (files.empty()) environment.warn(message(printable(path), " holds no files to read"));
  return files;
}

// Numbers the splits of several files from 0.
class SplitMap {
 public:
  struct Place {
    std::size_t file;
    std::size_t split;  // within that file
  };

  void add_file(std::size_t splits) { starts_.push_back(starts_.back() + splits); }
  std::size_t splits() const { return starts_.back(); }
  std::size_t splits_of(std::size_t file) const { return starts_[file + 1] - starts_[file]; }

  Place locate(std::size_t split) const {
    const auto start = std::upper_bound(starts_.begin(), starts_.end(), split) - 1;
    return {static_cast<std::size_t>(start - starts_.begin()), split - *start};
  }

 private:
  std::vector<std::size_t> starts_{0};
};

}  // namespace mrjoin::detail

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
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/folder.hpp"
#include "mrjoin/core/task.hpp"

namespace mrjoin::detail {

// Only a description, so that any number of them need no descriptors.
struct InputFile {
  std::string path;
  struct stat status;
  bool is_part;            // of a directory or a glob, where an empty file is ordinary
  std::string original{};  // the name of the file that this is a copy of

  bool is_standard_input() const { return path == "-"; }
  std::string name() const {
    return !original.empty() ? original : is_standard_input() ? "standard input" : path;
  }
  bool is_regular() const { return !is_standard_input() && S_ISREG(status.st_mode); }
  std::uint64_t size() const {
    return is_regular() ? static_cast<std::uint64_t>(status.st_size) : unknown_size;
  }

  File open(Environment& environment) const {
    if (is_standard_input()) return {environment, STDIN_FILENO, name(), false};
    // Without O_NONBLOCK, opening a named pipe waits for its writer and cannot be cancelled.
    File file = File::open(environment, path, O_RDONLY | O_NONBLOCK, path);
    if (struct stat now{}; ::fstat(file.descriptor(), &now) == 0 && !same_file(now, status)) {
      throw InputError(path, 0, "the file was replaced while it was being read");
    }
    return file;
  }
};

inline InputFile describe_input(std::string path, bool is_part) {
  InputFile file{std::move(path), {}, is_part};
  const int result = file.is_standard_input() ? ::fstat(STDIN_FILENO, &file.status)
                                              : ::stat(file.path.c_str(), &file.status);
  if (result != 0) throw IoError("open", file.name(), errno);
  return file;
}

// Hadoop's rule: `_SUCCESS` and `.part-0.crc` are not data.
inline bool is_hidden_part(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with('_') || name.starts_with('.');
}

inline std::vector<std::string> expand_glob(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, ::globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only the expansion of ~ is, and that is not asked for
  const int result = ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths;
  if (result == 0) paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  if (!is_hidden_part(pattern)) std::erase_if(paths, is_hidden_part);
  if (paths.empty()) throw InputError(pattern, 0, "no file matches this pattern");
  std::sort(paths.begin(), paths.end());
  return paths;
}

inline InputError subdirectory_error(std::string_view path) {
  return {path, 0,
          "a directory of parts cannot hold a subdirectory; name the files with a quoted glob, "
          "such as 'data/*/*.csv'"};
}

inline void add_parts(const std::string& folder, std::vector<InputFile>& files) {
  for (const std::string& name : list_folder(folder)) {
    if (is_hidden_part(name)) continue;
    files.push_back(describe_input(path_in(folder, name), true));
    if (S_ISDIR(files.back().status.st_mode)) throw subdirectory_error(files.back().path);
  }
}

// In the order of their names.
inline std::vector<InputFile> list_input(Environment& environment, const std::string& path) {
  const bool is_glob =
      path.find_first_of("*?[") != std::string::npos && ::access(path.c_str(), F_OK) != 0;
  std::vector<InputFile> files;
  for (const std::string& found : is_glob ? expand_glob(path) : std::vector{path}) {
    InputFile file = describe_input(found, is_glob);
    if (S_ISDIR(file.status.st_mode)) {
      add_parts(found, files);
    } else {
      files.push_back(std::move(file));
    }
  }
  for (const InputFile& file : files) {
    environment.declare_input(file.status, file.name(),
                              file.is_standard_input() || S_ISFIFO(file.status.st_mode));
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

  Place locate(std::size_t split) const {
    const auto start = std::upper_bound(starts_.begin(), starts_.end(), split) - 1;
    return {static_cast<std::size_t>(start - starts_.begin()), split - *start};
  }

 private:
  std::vector<std::size_t> starts_{0};
};

}  // namespace mrjoin::detail

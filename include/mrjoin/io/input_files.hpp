// From a path, a glob or a directory of parts to files, and from files to splits.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/file.hpp"
#include "mrjoin/core/folder.hpp"
#include "mrjoin/core/task.hpp"
#include "mrjoin/io/input_place.hpp"

namespace mrjoin::detail {

// Only a description, and a small one, so that any number of them need no descriptors.
struct InputFile {
  std::string path{};
  bool is_part = false;           // of a directory or a glob, where an empty file is ordinary
  platform::FileStatus status{};  // when it was listed
  std::string original{};         // the name of the file that this is a copy of
  const InputPlace* open_place = nullptr;  // if the program has opened it; it outlives the run

  bool is_standard_input() const { return path == "-"; }
  bool is_open() const { return open_place != nullptr || is_standard_input(); }
  int descriptor() const { return open_place != nullptr ? *open_place->descriptor : STDIN_FILENO; }
  std::string name() const {
    return !original.empty() ? original : is_standard_input() ? "standard input" : path;
  }
  bool is_regular() const { return !is_open() && status.is_regular(); }
  std::uint64_t size() const { return is_regular() ? status.size : unknown_size; }

  File open(Environment& environment) const {
    if (is_open()) return {environment, descriptor(), name(), false};
    // Without O_NONBLOCK, opening a named pipe waits for its writer and cannot be cancelled.
    File file = File::open(environment, path, O_RDONLY | O_NONBLOCK, path);
    if (const auto now = file.status(); now && now->id != status.id) {
      throw InputError(path, 0, "the file was replaced while it was being read");
    }
    return file;
  }
};

// A deque, since a vector that grows holds them twice.
using InputFiles = std::deque<InputFile>;

inline std::optional<platform::FileStatus> status_of(const InputFile& file) {
  if (file.open_place != nullptr && file.open_place->stream != nullptr) {
    // Its address tells it from other streams.
    return platform::FileStatus{
        .id = {0, reinterpret_cast<std::uintptr_t>(file.open_place->stream)}};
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

// Hadoop's rule: `_SUCCESS` and `.part-0.crc` are not data.
inline bool is_hidden_part(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with('_') || name.starts_with('.');
}

inline std::vector<std::string> expand_glob(Environment& environment, const std::string& pattern) {
  auto paths = platform::find_matches(pattern, true);
  if (!paths) {
    environment.warn(message(
        printable(pattern), " reaches a directory that cannot be listed, so files may be missing"));
    paths = platform::find_matches(pattern, false);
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
    files.push_back(describe_input(environment, {path_in(folder, name), true}));
    files.back().path.shrink_to_fit();
    if (files.back().status.is_folder()) throw subdirectory_error(files.back().path);
  }
}

// In the order of their names.
inline InputFiles list_input(Environment& environment, const std::string& path) {
  const bool is_glob = path.find_first_of("*?[") != std::string::npos && !platform::exists(path);
  InputFiles files;
  for (std::string& found : is_glob ? expand_glob(environment, path) : std::vector{path}) {
    environment.check_stop();
    InputFile file = describe_input(environment, {std::move(found), is_glob});
    if (file.status.is_folder()) {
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

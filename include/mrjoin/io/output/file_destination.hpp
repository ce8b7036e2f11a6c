// One file, which is replaced whole or not at all; or a stream, which cannot be.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/block_buffer.hpp"
#include "mrjoin/core/file.hpp"
#include "mrjoin/core/folder.hpp"
#include "mrjoin/io/output/destination.hpp"

namespace mrjoin::detail {

// Makes a new name in `folder` survive a power cut.
inline void sync_folder(Environment& environment, const std::string& folder) {
  File::open(environment, folder, O_RDONLY | O_DIRECTORY, folder).sync();
}

// Where a chain of symbolic links ends, whether or not anything is there.
inline std::string follow_links(std::string path) {
  constexpr int most_links = 40;
  std::array<char, PATH_MAX> buffer{};
  for (int links = 0; links < most_links; ++links) {
    const ssize_t size = ::readlink(path.c_str(), buffer.data(), buffer.size());
    if (size < 0) return path;
    const std::string_view target(buffer.data(), static_cast<std::size_t>(size));
    path = target.starts_with('/') ? std::string(target) : path_in(folder_of(path), target);
  }
  throw IoError("create", path, ELOOP);
}

// Whether writing one file would replace the other, even if it does not exist yet.
inline bool name_same_file(std::string a, std::string b) {
  a = follow_links(std::move(a));
  b = follow_links(std::move(b));
  struct stat first{};
  struct stat second{};
  if (::stat(a.c_str(), &first) == 0 && !S_ISREG(first.st_mode)) return false;
  return a.substr(a.rfind('/') + 1) == b.substr(b.rfind('/') + 1) &&
         ::stat(folder_of(a).c_str(), &first) == 0 && ::stat(folder_of(b).c_str(), &second) == 0 &&
         same_file(first, second);
}

// Standard output, a device or a named pipe.
class StreamDestination final : public Destination {
 public:
  StreamDestination(Environment& environment, File file) : file_(std::move(file)) {
    struct stat status{};
    if (::fstat(file_.descriptor(), &status) != 0) throw IoError("write", file_.name(), errno);
    if (S_ISREG(status.st_mode)) environment.declare_output(status, file_.name());
    may_stall_ =
        (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) && environment.may_be_stopped();
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    file_.write(piece, may_stall_);
  }
  void commit() override { file_.close(); }
  bool is_live() const override { return true; }

 private:
  File file_;
  bool may_stall_ = false;
};

class FileDestination final : public Destination {
 public:
  FileDestination(Environment& environment, const std::string& name,
                  const std::optional<struct stat>& earlier)
      : environment_(environment),
        path_(follow_links(name)),
        file_(create(name)),
        blocks_(environment.resources().chunk) {
    if (earlier) ::fchmod(file_.descriptor(), earlier->st_mode & 0777U);
  }
  ~FileDestination() override {
    if (!hidden_.empty()) ::unlink(hidden_.c_str());
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    blocks_.append(piece, [&](std::string_view block) { file_.write(block); });
  }

  void prepare() override {
    blocks_.finish([&](std::string_view rest) { file_.write(rest); });
    if (environment_.options().durable) file_.sync();
    if (hidden_.empty()) {
      const std::string hidden = path_in(folder_of(path_), hidden_name());
      const std::string self = message(own_files, "/", static_cast<unsigned>(file_.descriptor()));
      if (environment_.system().link(self.c_str(), hidden.c_str()) != 0) fail();
      hidden_ = hidden;
    }
    file_.close();
  }

  void commit() override {
    if (environment_.system().rename(hidden_.c_str(), path_.c_str()) != 0) fail();
    hidden_.clear();
    if (environment_.options().durable) sync_folder(environment_, folder_of(path_));
  }

 private:
  static constexpr const char* own_files = "/proc/self/fd";

  [[noreturn]] void fail() const { throw IoError("create", file_.name(), errno); }

  // Where it can, the file gets a name only when it is complete, so a killed process leaves none.
  File create(const std::string& name) {
    const std::string folder = folder_of(path_);
    if (::access(own_files, X_OK) == 0) {
      if (auto file = File::try_unnamed(environment_, folder, name, 0666)) return std::move(*file);
    }
    std::string hidden = path_in(folder, hidden_name());
    File file = File::open(environment_, hidden, O_WRONLY | O_CREAT | O_EXCL, name);
    hidden_ = std::move(hidden);
    return file;
  }

  Environment& environment_;
  std::string path_;
  std::string hidden_;  // the file's name before the commit, once it has one
  File file_;
  BlockBuffer blocks_;
};

inline std::unique_ptr<Destination> open_standard_output(Environment& environment) {
  return std::make_unique<StreamDestination>(
      environment, File(environment, STDOUT_FILENO, "standard output", false));
}

// Waits for a named pipe's reader in a way that can be cancelled.
inline File open_device(Environment& environment, const std::string& path, bool is_pipe) {
  while (true) {
    if (auto file = File::try_open(environment, path, O_WRONLY | O_NONBLOCK, path)) {
      return std::move(*file);
    }
    if (!is_pipe || errno != ENXIO) throw IoError("write", path, errno);
    environment.check_stop();
    ::poll(nullptr, 0, stop_poll_milliseconds);
  }
}

inline std::unique_ptr<Destination> open_file(Environment& environment, const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    if (path.empty() || path.ends_with('/')) throw IoError("create", path, errno);
    return std::make_unique<FileDestination>(environment, path, std::nullopt);
  }
  if (S_ISREG(status.st_mode)) environment.declare_output(status, path);
  // As /dev/stdout is. Replacing that file would cut off whatever else is written to it.
  if (struct stat out{}; ::fstat(STDOUT_FILENO, &out) == 0 && same_file(out, status)) {
    return open_standard_output(environment);
  }
  if (!S_ISREG(status.st_mode)) {
    return std::make_unique<StreamDestination>(
        environment, open_device(environment, path, S_ISFIFO(status.st_mode)));
  }
  // A rename would not ask.
  if (::access(path.c_str(), W_OK) != 0) throw IoError("write", path, errno);
  return std::make_unique<FileDestination>(environment, path, status);
}

}  // namespace mrjoin::detail

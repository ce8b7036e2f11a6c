// One file, which is replaced whole or not at all.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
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
#include "mrjoin/io/output/links.hpp"
#include "mrjoin/io/output/replacement.hpp"
#include "mrjoin/io/output/stream_destination.hpp"

namespace mrjoin::detail {

// Makes a new name in `folder` survive a power cut.
inline void sync_folder(Environment& environment, const std::string& folder) {
  File::open(environment, folder, O_RDONLY | O_DIRECTORY, folder).sync();
}

class FileDestination final : public Destination {
 public:
  FileDestination(Environment& environment, const std::string& name,
                  const std::optional<struct stat>& earlier)
      : environment_(environment),
        path_(follow_links(name)),
        file_(create(name, earlier ? earlier->st_mode & 0600U : 0666U)),
        blocks_(environment.resources().chunk) {
    if (earlier) inherit_access(file_.descriptor(), path_, *earlier);
    if (struct stat made{}; ::fstat(file_.descriptor(), &made) == 0) {
      environment.declare_output(made, name);
    }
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
  File create(const std::string& name, mode_t mode) {
    const std::string folder = folder_of(path_);
    if (::access(own_files, X_OK) == 0) {
      if (auto file = File::try_unnamed(environment_, folder, name, mode)) return std::move(*file);
    }
    std::string hidden = path_in(folder, hidden_name());
    File file = File::open(environment_, hidden, O_WRONLY | O_CREAT | O_EXCL, name, mode);
    hidden_ = std::move(hidden);
    return file;
  }

  Environment& environment_;
  std::string path_;
  std::string hidden_;  // the file's name before the commit, once it has one
  File file_;
  BlockBuffer blocks_;
};

inline std::unique_ptr<Destination> open_file(Environment& environment, const std::string& path) {
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (!exists && (path.empty() || path.ends_with('/'))) throw IoError("create", path, errno);
  const std::optional<NamedDescriptor> descriptor = named_descriptor(path);
  if (descriptor && descriptor->is_own) {
    // A number that the caller left closed may have gone to the run's other output since.
    if (S_ISREG(status.st_mode) && environment.is_output(status) &&
        ::fcntl(descriptor->number, F_GETFD) == FD_CLOEXEC) {
      throw IoError("write", path, EBADF);
    }
    return open_descriptor(environment, descriptor->number, path);
  }
  if (!exists) return std::make_unique<FileDestination>(environment, path, std::nullopt);
  environment.declare_output(status, path);
  // Replacing that file would cut off whatever else is written to it.
  if (struct stat out{}; ::fstat(STDOUT_FILENO, &out) == 0 && same_file(out, status)) {
    return open_standard_output(environment);
  }
  if (descriptor || !S_ISREG(status.st_mode)) return open_stream(environment, path, status);
  require_replaceable(path, status);
  return std::make_unique<FileDestination>(environment, path, status);
}

}  // namespace mrjoin::detail

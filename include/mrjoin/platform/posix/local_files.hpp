// The local file system, over POSIX calls. <filesystem> would add a second to every build.
#pragma once

#include <dirent.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/platform/paths.hpp"
#include "mrjoin/platform/posix/descriptor.hpp"
#include "mrjoin/platform/posix/permissions.hpp"

namespace mrjoin::detail::platform {

// An O_TMPFILE file can be given a name only through this folder.
inline constexpr std::string_view own_descriptors = "/proc/self/fd/";

class PosixFile final : public FileHandle {
 public:
  // On systems without unnamed files, a new file has `temporary_name` until it is linked.
  explicit PosixFile(Descriptor file, std::string temporary_name = {})
      : file_(std::move(file)), temporary_name_(std::move(temporary_name)) {}

  ~PosixFile() override {
    if (!temporary_name_.empty()) ::unlink(temporary_name_.c_str());
  }

  int number() const { return file_.number(); }

  std::size_t read(std::uint64_t offset, std::span<char> to, std::error_code& error) override {
    return retried(
        error, [&] { return ::pread(number(), to.data(), to.size(), static_cast<off_t>(offset)); });
  }

  std::size_t write(std::uint64_t offset, std::string_view bytes, std::error_code& error) override {
    return retried(error, [&] {
      return ::pwrite(number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
  }

  std::error_code link(const std::string& path) override {
    if (temporary_name_.empty()) {
      const std::string self = std::string(own_descriptors) + std::to_string(number());
      return error_of(::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW));
    }
    if (std::rename(temporary_name_.c_str(), path.c_str()) != 0) return last_error();
    temporary_name_.clear();
    return {};
  }

  FileInfo info(std::error_code& error) override { return file_.info(error); }
  std::error_code sync() override { return file_.sync(); }
  std::error_code close() override { return file_.close(); }

 private:
  Descriptor file_;
  std::string temporary_name_;
};

class LocalFiles final : public FileSystem {
 public:
  // If `tries_unnamed_files` is false, it behaves as it does on systems other than Linux.
  explicit LocalFiles(bool tries_unnamed_files = true)
      : tries_unnamed_files_(tries_unnamed_files) {}

  FileInfo info(const std::string& path, std::error_code& error) override {
    struct stat status{};
    error = error_of(::stat(path.c_str(), &status));
    return info_from(status);
  }

  [[gnu::cold]] std::vector<std::string> list(const std::string& folder,
                                              std::error_code& error) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(::opendir(folder.c_str()), ::closedir);
    std::vector<std::string> names;
    while (directory) {
      errno = 0;
      // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream
      const dirent* const entry = ::readdir(directory.get());
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back() = name;
    }
    error = last_error();
    return names;
  }

  [[gnu::cold]] std::unique_ptr<FileHandle> open(const std::string& path, OpenMode mode,
                                                 std::error_code& error) override {
    if (mode == OpenMode::scratch) return create(path, 0600, false, error);
    if (mode == OpenMode::replacement) return create_replacement(path, error);
    // If the file has become a named pipe meanwhile, O_NONBLOCK keeps this from waiting.
    const int flags = mode == OpenMode::read ? O_RDONLY | O_NONBLOCK : O_WRONLY | O_CREAT;
    Descriptor file = Descriptor::open(path, flags, 0666, error);
    return error ? nullptr : std::make_unique<PosixFile>(std::move(file));
  }

  std::error_code make_folder(const std::string& path) override {
    return error_of(::mkdir(path.c_str(), 0777));
  }
  std::error_code remove(const std::string& path) override {
    return error_of(std::remove(path.c_str()));
  }

  std::error_code rename(const std::string& from, const std::string& to) override {
    return error_of(std::rename(from.c_str(), to.c_str()));
  }

  std::error_code link(const std::string& from, const std::string& to) override {
    return error_of(::link(from.c_str(), to.c_str()));
  }

  std::error_code sync_folder(const std::string& folder) override {
    std::error_code error;
    const Descriptor directory = Descriptor::open(folder, O_RDONLY | O_DIRECTORY, 0, error);
    return error ? error : directory.sync();
  }

  std::string link_target(const std::string& path) override {
    std::array<char, PATH_MAX> buffer{};
    const ssize_t size = ::readlink(path.c_str(), buffer.data(), buffer.size());
    return {buffer.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
  }

  std::string real_path(const std::string& path) override {
    std::array<char, PATH_MAX> buffer{};
    return ::realpath(path.c_str(), buffer.data()) != nullptr ? buffer.data() : path;
  }

 private:
  // Creates the file that will replace `path`. It refuses now what the final rename would refuse
  // after all the work, or would not even check.
  [[gnu::cold]] std::unique_ptr<PosixFile> create_replacement(const std::string& path,
                                                              std::error_code& error) const {
    struct stat earlier{};
    if (::stat(path.c_str(), &earlier) != 0) return create(folder_of(path), 0666, true, error);
    error = obstacle_to_replacing(path, earlier);
    std::unique_ptr<PosixFile> file =
        error ? nullptr : create(folder_of(path), earlier.st_mode & 0600U, true, error);
    if (file) inherit_access(file->number(), path, earlier);
    return file;
  }

  // Creates a file in `folder`. Where possible the file has no name, so that a killed process
  // leaves nothing behind.
  [[gnu::cold]] std::unique_ptr<PosixFile> create(const std::string& folder, mode_t mode,
                                                  bool will_be_linked,
                                                  std::error_code& error) const {
#ifdef O_TMPFILE
    if (tries_unnamed_files_ && (!will_be_linked || ::access(own_descriptors.data(), F_OK) == 0)) {
      Descriptor file = Descriptor::open(folder, O_TMPFILE | O_RDWR, mode, error);
      if (!error) return std::make_unique<PosixFile>(std::move(file));
    }
#endif
    const std::string path = path_in(folder, hidden_name());
    Descriptor file = Descriptor::open(path, O_RDWR | O_CREAT | O_EXCL, mode, error);
    if (error) return nullptr;
    if (!will_be_linked) ::unlink(path.c_str());
    return std::make_unique<PosixFile>(std::move(file), will_be_linked ? path : "");
  }

  [[maybe_unused]] bool tries_unnamed_files_;
};

}  // namespace mrjoin::detail::platform

// An open file. Short transfers and interruptions are retried, and every other failure throws.
#pragma once

#include <cerrno>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/platform/surroundings.hpp"

namespace mrjoin::detail {

class File {
 public:
  // `name` is what messages call it.
  File(Environment& environment, int descriptor, std::string name, bool owned = true)
      : environment_(&environment),
        descriptor_(descriptor),
        name_(std::move(name)),
        owned_(owned) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  File(File&& other) noexcept
      : File(*other.environment_, other.descriptor_, std::move(other.name_),
             std::exchange(other.owned_, false)) {}
  File& operator=(File&&) = delete;
  ~File() {
    if (owned_) environment_->system().close(descriptor_);
  }

  // On failure, errno says why.
  static std::optional<File> try_open(Environment& environment, const std::string& path, int flags,
                                      const std::string& name, mode_t mode = 0666) {
    int descriptor = -1;
    do {
      descriptor = environment.system().open(path.c_str(), flags | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EINTR);
    if (descriptor < 0) return std::nullopt;
    return File(environment, descriptor, name);
  }

  static File open(Environment& environment, const std::string& path, int flags,
                   const std::string& name, mode_t mode = 0666) {
    auto file = try_open(environment, path, flags, name, mode);
    if (!file) throw IoError((flags & O_CREAT) != 0 ? "create" : "open", name, errno);
    return std::move(*file);
  }

  // A file in `folder` that has no name, where the system and the file system have such files.
  static std::optional<File> try_unnamed(Environment& environment, const std::string& folder,
                                         const std::string& name, mode_t mode) {
    if (!platform::unnamed_file_flags) return std::nullopt;
    return try_open(environment, folder, *platform::unnamed_file_flags, name, mode);
  }

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  std::optional<platform::FileStatus> status() const { return platform::status_of(descriptor_); }

  // Fills `to`, unless the file ends first.
  std::size_t read_at(std::uint64_t offset, std::span<char> to) const {
    std::size_t done = 0;
    while (done < to.size()) {
      const ssize_t count = system().read(descriptor_, to.subspan(done), offset + done);
      if (count == 0) break;
      done += transferred(count, "read");
    }
    return done;
  }

  // For bytes that are known to have been there.
  void read_exactly(std::uint64_t offset, std::span<char> to) const {
    if (read_at(offset, to) < to.size()) became_shorter();
  }

  // For a regular file that `read_some` has read to its end. Those under /sys end before their
  // size too, but keep that size.
  void check_not_cut(std::uint64_t earlier_size) const {
    const off_t reached = platform::position(descriptor_);
    const std::optional<platform::FileStatus> now = status();
    if (reached < 0 || !now) throw IoError("read", name_, errno);
    if (std::cmp_less(reached, earlier_size) && now->size != earlier_size) {
      became_shorter();
    }
  }

  // Whether a pipe or a device has something to read, or has ended, by then.
  bool readable_by(Deadline deadline) const {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
    return left.count() > 0 && platform::is_ready(descriptor_, platform::Transfer::read, left);
  }

  // Takes what a pipe or a device has. Returns 0 only at the end.
  std::size_t read_some(std::span<char> to) const {
    while (true) {
      await(platform::Transfer::read);
      const ssize_t count = system().read(descriptor_, to, std::nullopt);
      if (count == 0 || transferred(count, "read") > 0) return static_cast<std::size_t>(count);
    }
  }

  void write_at(std::uint64_t offset, std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      done += transferred(system().write(descriptor_, bytes.substr(done), offset + done), "write");
    }
  }

  // With `may_stall`, it writes no more than is sure not to block, so that a stop takes effect.
  void write(std::string_view bytes, bool may_stall = false) const {
    while (!bytes.empty()) {
      if (may_stall) await(platform::Transfer::write);
      const std::string_view piece = may_stall ? bytes.substr(0, PIPE_BUF) : bytes;
      const std::size_t count =
          transferred(system().write(descriptor_, piece, std::nullopt), "write");
      if (count == 0) await(platform::Transfer::write);
      bytes.remove_prefix(count);
    }
  }

  void sync() const {
    if (system().fsync(descriptor_) != 0) throw IoError("flush", name_, errno);
  }

  // Some file systems report a failed write only here.
  void close() {
    if (std::exchange(owned_, false) && system().close(descriptor_) != 0) {
      throw IoError("close", name_, errno);
    }
  }

 private:
  System& system() const { return environment_->system(); }

  [[noreturn]] void became_shorter() const {
    throw InputError(name_, 0, "the file became shorter while it was being read");
  }

  std::size_t transferred(ssize_t count, const char* action) const {
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno == EINTR || errno == EAGAIN) return 0;
    throw IoError(action, name_, errno);
  }

  void await(platform::Transfer transfer) const {
    do {
      environment_->check_stop();
    } while (!platform::is_ready(descriptor_, transfer, stop_poll_time));
  }

  Environment* environment_;
  int descriptor_;
  std::string name_;
  bool owned_;
};

inline std::uint64_t random_bits() {
  if (const std::optional<std::uint64_t> bits = platform::random_bits()) return *bits;
  throw IoError("read", "random bytes", errno);
}

inline constexpr std::string_view hidden_prefix = ".mrjoin-";

// A name that no one else will pick, and that listings of a directory of parts pass over.
inline std::string hidden_name() { return message(hidden_prefix, random_bits()); }

inline std::string temp_folder(const Options& options) {
  if (!options.temp_dir.empty()) return options.temp_dir;
  const char* folder = platform::environment_variable("TMPDIR");
  if (folder != nullptr && *folder != '\0') return folder;
  // To spill to a folder in memory would free none.
  return platform::is_in_memory("/tmp") && platform::may_write("/var/tmp") ? "/var/tmp" : "/tmp";
}

// A file for one run's own data. It has no name, so nothing is left of it however the run ends.
inline File create_spill_file(Environment& environment) {
  const std::string folder = temp_folder(environment.options());
  const std::string name = message("a spill file in ", folder, " (see ", Option::temp_dir, ")");
  if (auto file = File::try_unnamed(environment, folder, name, 0600)) return std::move(*file);
  const std::string path = message(folder, "/", hidden_name());
  File file = File::open(environment, path, O_RDWR | O_CREAT | O_EXCL, name, 0600);
  platform::remove_file(path);
  return file;
}

}  // namespace mrjoin::detail

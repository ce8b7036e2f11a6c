// A file of a `FileSystem`. Short transfers are continued, and every failure throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/messages/message.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/platform/file_system.hpp"
#include "mrjoin/platform/paths.hpp"

namespace mrjoin::detail {

inline void throw_if(std::error_code error, std::string_view action, std::string_view name) {
  if (error) throw IoError(action, name, error);
}

// Returns nullopt if the path does not exist, or cannot be examined.
inline std::optional<FileInfo> try_info(FileSystem& files, const std::string& path) {
  std::error_code error;
  const FileInfo info = files.info(path, error);
  return error ? std::nullopt : std::optional(info);
}

[[noreturn]] inline void throw_became_shorter(std::string_view name) {
  throw InputError(name, 0, "the file became shorter while it was being read");
}

class File {
 public:
  // `name` is what messages call the file. The default is the path.
  File(FileSystem& files, const std::string& path, OpenMode mode, const std::string& name = {})
      : name_(name.empty() ? path : name), is_scratch_(mode == OpenMode::scratch) {
    std::error_code error;
    handle_ = files.open(path, mode, error);
    if (!error) return;
    const bool replaces = mode == OpenMode::replacement && try_info(files, path);
    check(error, mode == OpenMode::read ? "open" : replaces ? "replace" : "create");
  }

  const std::string& name() const { return name_; }

  FileInfo info() const {
    std::error_code error;
    const FileInfo info = handle_->info(error);
    check(error, "open");
    return info;
  }

  // Fills `to`, unless the file ends first. Returns the number of bytes read.
  std::size_t read_at(std::uint64_t offset, std::span<char> to) const {
    std::size_t done = 0;
    for (std::error_code error; done < to.size();) {
      const std::size_t count = handle_->read(offset + done, to.subspan(done), error);
      check(error, "read");
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  // Fills `to` with bytes that the file is known to have had. Throws if it has become shorter.
  void read_exactly(std::uint64_t offset, std::span<char> to) const {
    if (read_at(offset, to) < to.size()) throw_became_shorter(name_);
  }

  void write_at(std::uint64_t offset, std::string_view bytes) const {
    std::error_code error;
    for (std::size_t done = 0; done < bytes.size(); check(error, "write")) {
      const std::size_t count = handle_->write(offset + done, bytes.substr(done), error);
      if (count == 0 && !error) error = std::make_error_code(std::errc::io_error);
      done += count;
    }
  }

  void link(const std::string& path) const { check(handle_->link(path), "create"); }
  void sync() const { check(handle_->sync(), "flush"); }
  void close() const { check(handle_->close(), "close"); }

 private:
  void check(std::error_code error, std::string_view action) const {
    if (error) {
      throw IoError(action, name_, error,
                    is_scratch_ ? message(" (see ", Option::temp_dir, ")") : "");
    }
  }

  std::string name_;
  bool is_scratch_;
  std::unique_ptr<FileHandle> handle_;
};

inline std::string temp_folder(const Options& options) {
  if (options.temp_dir.empty()) return platform::default_temp_folder();
  return options.temp_dir;
}

// A spill file has no name, so nothing is left of it however the run ends.
inline File create_spill_file(const Environment& environment) {
  const std::string folder = temp_folder(environment.options());
  return {environment.files(), folder, OpenMode::scratch, "a spill file in " + folder};
}

}  // namespace mrjoin::detail

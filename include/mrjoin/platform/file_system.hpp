// The interface to the file system in which a run reads inputs, spills, and writes outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"

namespace mrjoin {

struct FileInfo {
  enum Kind : std::uint8_t { file, folder, pipe, socket, device };

  Kind kind = file;
  std::uint64_t size = 0;
  // No two files have the same id, whatever their names. For a local file it is the device number,
  // which is never 0, and the inode.
  std::pair<std::uint64_t, std::uint64_t> id{};
};

// An open file. Several threads may read it at once, or write different parts of it.
class FileHandle : public detail::Interface {
 public:
  // `read` and `write` return how many bytes they moved, which may be fewer than asked. Only a read
  // at the file's end, or an error, gives 0.
  virtual std::size_t read(std::uint64_t offset, std::span<char> to, std::error_code& error) = 0;
  virtual std::size_t write(std::uint64_t offset, std::string_view bytes,
                            std::error_code& error) = 0;

  virtual FileInfo info(std::error_code& error) = 0;

  // Gives a file that was opened as a `replacement` its first name.
  virtual std::error_code link(const std::string& path) = 0;

  // Makes the content survive a power cut.
  virtual std::error_code sync() { return {}; }

  // Closes the file, and reports any delayed write error. The destructor must release the file if
  // this is not called.
  virtual std::error_code close() { return {}; }
};

enum class OpenMode : std::uint8_t {
  read,
  write,        // creates the file if it is missing, and otherwise keeps its content
  scratch,      // a new, private file with no name, in the folder at the path
  replacement,  // a new file with no name, with the permissions of any file at the path
};

// A file system, which several threads call at once. A file with no name vanishes with its handle.
// Override what your runs use: folders and globs as inputs need `list`, and a directory as an
// output needs `make_folder` and `remove`.
class FileSystem : public detail::Interface {
 public:
  // Describes the file at a path, following links. A missing path gives
  // `std::errc::no_such_file_or_directory`.
  virtual FileInfo info(const std::string& path, std::error_code& error) = 0;

  // Returns the names in a folder, in any order.
  virtual std::vector<std::string> list(const std::string& /*folder*/, std::error_code& error) {
    error = unsupported();
    return {};
  }

  virtual std::unique_ptr<FileHandle> open(const std::string& /*path*/, OpenMode /*mode*/,
                                           std::error_code& error) {
    error = unsupported();
    return nullptr;
  }

  virtual std::error_code make_folder(const std::string& /*path*/) { return unsupported(); }

  // Moves a file or a folder atomically, replacing any file at `to`.
  virtual std::error_code rename(const std::string& /*from*/, const std::string& /*to*/) {
    return unsupported();
  }

  // Gives a file a second name. Without it, a run that has several outputs moves each file that it
  // replaces aside for a moment.
  virtual std::error_code link(const std::string& /*from*/, const std::string& /*to*/) {
    return unsupported();
  }

  // Removes a file, or a folder that is empty.
  virtual std::error_code remove(const std::string& /*path*/) { return unsupported(); }

  // Makes the names in a folder survive a power cut.
  virtual std::error_code sync_folder(const std::string& /*folder*/) { return {}; }

  // Returns what a symbolic link points to, or an empty string if the path is not a link.
  virtual std::string link_target(const std::string& /*path*/) { return {}; }

  // Returns the absolute path, with no links in it.
  virtual std::string real_path(const std::string& path) { return path; }

 private:
  static std::error_code unsupported() {
    return std::make_error_code(std::errc::operation_not_supported);
  }
};

}  // namespace mrjoin

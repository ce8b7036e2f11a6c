#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"

namespace mrjoin::formats {

// The files of an input, in the order of their names. Any worker may read any of them.
class FileList : public detail::Interface {
 public:
  struct Split {
    std::size_t file;
    std::uint64_t offset;
    std::size_t size;
  };

  virtual std::size_t size() const = 0;
  virtual std::string name(std::size_t file) const = 0;
  virtual std::uint64_t bytes(std::size_t file) const = 0;
  virtual std::uint64_t total_bytes() const = 0;
  // Returns the names and values of the `name=value` folders that the file is in.
  virtual std::vector<std::pair<std::string, std::string>> folder_columns(
      std::size_t file) const = 0;

  // The splits are all files, cut into pieces that fit the cache. Only a file's last split may end
  // inside a unit (see `InputContext::files`).
  virtual std::size_t splits() const = 0;
  virtual Split split(std::size_t number) const = 0;

  // Fills `to`. A file that ends first is an InputError.
  virtual void read(std::size_t file, std::uint64_t offset, std::span<char> to) const = 0;
};

}  // namespace mrjoin::formats

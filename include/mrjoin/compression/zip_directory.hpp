// Reads the central directory of a zip, as PKWARE's APPNOTE describes it.
//
// libarchive's own reader mistakes damage for the directory's end, and can reach a member only by
// passing all those before it. So libarchive only unpacks members, at the offsets that are found
// here.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/run/compression.hpp"

namespace mrjoin::detail {

class ZipDirectory {
 public:
  // `read` and `file` must outlive this object.
  ZipDirectory(const ReadAt& read, std::uint64_t size, const std::string& file)
      : read_(read), size_(size), file_(file) {}

  std::vector<Archive::Member> members() const {
    const Extent directory = find_directory();
    std::vector<Archive::Member> all;
    std::uint64_t at = directory.begin;
    while (at < directory.end) all.push_back(take_entry(at));
    // Some writers let the count of 16 bits wrap.
    require(at == directory.end &&
            static_cast<std::uint16_t>(all.size()) == static_cast<std::uint16_t>(directory.count));
    return all;
  }

 private:
  struct Extent {
    std::uint64_t count;
    std::uint64_t begin;
    std::uint64_t end;
  };

  template <class T>
  static std::uint64_t field(std::string_view record, std::size_t offset) {
    return load<T>(record.data() + offset);
  }

  void require(bool is_sound) const {
    if (!is_sound) throw InputError(file_, 0, "its zip directory is cut short or damaged");
  }

  std::string bytes_at(std::uint64_t offset, std::size_t count, std::string_view signature) const {
    std::string bytes(count, '\0');
    require(offset <= size_ && read_(offset, bytes) == count && bytes.starts_with(signature));
    return bytes;
  }

  Extent find_directory() const {
    using std::uint16_t, std::uint32_t, std::uint64_t;
    constexpr std::size_t end_size = 22;
    const std::size_t tail_size = std::min<std::size_t>(size_, end_size + UINT16_MAX);
    const std::string tail = bytes_at(size_ - tail_size, tail_size, "");
    require(tail_size >= end_size);
    const std::size_t found = tail.rfind("PK\x05\x06", tail_size - end_size);
    require(found != std::string::npos);
    const std::string_view end = std::string_view(tail).substr(found);
    Extent directory{field<uint16_t>(end, 10), field<uint32_t>(end, 16), size_ - end.size()};
    uint64_t bytes = field<uint32_t>(end, 12);
    if (const std::string locator = directory.end < 20 ? "" : bytes_at(directory.end - 20, 20, "");
        locator.starts_with("PK\x06\x07")) {
      const std::string end64 = bytes_at(field<uint64_t>(locator, 8), 56, "PK\x06\x06");
      directory = {field<uint64_t>(end64, 32), field<uint64_t>(end64, 48),
                   field<uint64_t>(locator, 8)};
      bytes = field<uint64_t>(end64, 40);
    }
    require(directory.begin <= directory.end && directory.end - directory.begin == bytes);
    return directory;
  }

  // Reads the directory entry at `at`, and moves `at` past it.
  Archive::Member take_entry(std::uint64_t& at) const {
    using std::uint16_t, std::uint32_t;
    const std::string entry = bytes_at(at, 46, "PK\x01\x02");
    const std::size_t name_size = field<uint16_t>(entry, 28);
    const std::string rest =
        bytes_at(at + entry.size(), name_size + field<uint16_t>(entry, 30), "");
    at += entry.size() + rest.size() + field<uint16_t>(entry, 32);

    std::array sizes_and_offset{field<uint32_t>(entry, 24), field<uint32_t>(entry, 20),
                                field<uint32_t>(entry, 42)};
    widen(sizes_and_offset, std::string_view(rest).substr(name_size));
    const auto [size, packed_size, offset] = sizes_and_offset;

    // The name stands before the member's data too, which shows whether the entry is intact.
    const std::string name = rest.substr(0, name_size);
    const std::string local = bytes_at(offset, 30 + name_size, "PK\x03\x04");
    require(field<uint16_t>(local, 26) == name_size && local.ends_with(name));

    constexpr std::uint64_t unix_host = 3;
    const std::uint64_t attributes = field<uint32_t>(entry, 38);
    const std::uint64_t type = field<std::uint8_t>(entry, 5) == unix_host ? attributes >> 28U : 0;
    return member(name, type, size, offset);
  }

  // Replaces each value that is all ones by the next 64-bit value in the extra field's zip64 block.
  void widen(std::span<std::uint64_t> values, std::string_view extra) const {
    while (extra.size() >= 4) {
      std::string_view block = extra.substr(4, field<std::uint16_t>(extra, 2));
      const bool is_zip64 = field<std::uint16_t>(extra, 0) == 1;
      extra.remove_prefix(4 + block.size());
      for (std::uint64_t& value : values) {
        if (!is_zip64 || value != UINT32_MAX) continue;
        require(block.size() >= sizeof value);
        value = field<std::uint64_t>(block, 0);
        block.remove_prefix(sizeof value);
      }
    }
  }

  // Returns a member with a normalised name. `type` is the top four bits of a Unix mode.
  Archive::Member member(std::string name, std::uint64_t type, std::uint64_t size,
                         std::uint64_t offset) const {
    enum Type : std::uint8_t { unknown = 0, pipe = 1, folder = 4, regular = 8 };
    std::replace(name.begin(), name.end(), '\\', '/');
    const bool is_folder = size == 0 && (name.ends_with('/') || type == folder);
    if (!is_folder && type != unknown && type != pipe && type != regular) {
      throw InputError(file_, 0,
                       message(in_quotes(name),
                               " in it is a link, or its entry is damaged; unpack the zip, and "
                               "name the folder"));
    }
    std::string plain;
    for (std::size_t at = 0; at < name.size();) {
      const std::string component = name.substr(at, name.find('/', at) - at);
      at += component.size() + 1;
      if (!component.empty() && component != "." && component != "..") (plain += component) += '/';
    }
    require(is_folder || !plain.empty());
    if (!is_folder) plain.pop_back();
    return {std::move(plain), size, offset};
  }

  const ReadAt& read_;
  std::uint64_t size_;
  const std::string& file_;
};

}  // namespace mrjoin::detail

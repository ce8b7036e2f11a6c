// Reads a stretch of a file from front to back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/formats/parquet/spec/malformed.hpp"
#include "mrjoin/io/files/file_list.hpp"

namespace mrjoin::detail::parquet {

struct FileBytes {
  std::string name() const { return files->name(number); }
  std::uint64_t size() const { return files->bytes(number); }

  const formats::FileList* files;
  std::size_t number;
};

class FileWindow {
 public:
  // Each read of the file takes up to `ahead` bytes. The stretch must lie in the file.
  FileWindow(FileBytes file, std::uint64_t begin, std::uint64_t end, std::size_t ahead)
      : file_(file), next_(begin), end_(end), ahead_(ahead) {}

  std::uint64_t offset() const { return next_ - held_.size(); }
  std::uint64_t remaining() const { return end_ - offset(); }

  // Calls `take_some(rest)`, again with more bytes for as long as it throws `CutShort`.
  template <class TakeSome>
  auto parse(TakeSome take_some) {
    constexpr std::size_t largest = 64 * mib;
    if (held_.size() < std::min<std::size_t>(ahead_ / 4, remaining())) hold(ahead_);
    for (;; hold(std::max(4 * held_.size(), ahead_))) {
      try {
        std::string_view rest = held_;
        auto result = take_some(rest);
        held_ = rest;
        return result;
      } catch (const CutShort&) {
        if (next_ == end_) throw;
        if (held_.size() >= largest) {
          throw Malformed(
              message("a part of its metadata exceeds the limit of ", readable_size(largest)));
        }
      }
    }
  }

  void skip(std::uint64_t size) {
    if (size > remaining()) cut_short();
    const std::size_t held = std::min<std::size_t>(size, held_.size());
    held_.remove_prefix(held);
    next_ += size - held;
  }

  // `to` must have room for `ahead` more bytes, so that one read brings the next header too.
  void read(char* to, std::size_t size) {
    if (size > remaining()) cut_short();
    const std::size_t held = held_.copy(to, size);
    held_.remove_prefix(held);
    if (held == size) return;
    const std::size_t more = std::min<std::size_t>(ahead_, remaining() - (size - held));
    file_.files->read(file_.number, next_, {to + held, size - held + more});
    next_ += size - held + more;
    held_ = {buffer_.at_least(ahead_), more};
    std::copy_n(to + size, more, buffer_.data());
  }

 private:
  void hold(std::size_t size) {
    const std::uint64_t begin = offset();
    size = std::min<std::size_t>(size, remaining());
    file_.files->read(file_.number, begin, {buffer_.at_least(size), size});
    held_ = {buffer_.data(), size};
    next_ = begin + size;
  }

  FileBytes file_;
  std::uint64_t next_;  // the offset after `held_`
  std::uint64_t end_;
  std::size_t ahead_;
  Buffer buffer_;
  std::string_view held_;
};

}  // namespace mrjoin::detail::parquet

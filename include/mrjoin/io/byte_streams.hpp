// Files as streams of bytes, and a window that slides over a stream.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/compression.hpp"
#include "mrjoin/io/input_files.hpp"

namespace mrjoin::detail {

// A regular file from `offset` to the size that it had when it was listed, or all of a pipe.
class FileStream final : public ByteStream {
 public:
  FileStream(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
      : file_(std::move(file)), offset_(offset), size_(size) {}

  FileStream(Environment& environment, const InputFile& input)
      : FileStream(std::make_shared<File>(input.open(environment)), input) {}

  FileStream(std::shared_ptr<const File> file, const InputFile& input)
      // The files under /proc claim to be empty, and are read as pipes are.
      : FileStream(std::move(file), 0, input.size() == 0 ? unknown_size : input.size()) {
    if (S_ISREG(input.mode)) listed_size_ = input.bytes;
  }

  bool ready_by(Deadline deadline) override {
    return size_ != unknown_size || file_->readable_by(deadline);
  }

  std::size_t read(std::span<char> to) override {
    if (size_ == unknown_size) {
      const std::size_t count = file_->read_some(to);
      if (count == 0 && listed_size_ > 0) file_->check_not_cut(listed_size_);
      return count;
    }
    to = to.first(std::min(to.size(), size_ - offset_));
    file_->read_exactly(offset_, to);
    offset_ += to.size();
    return to.size();
  }

 private:
  std::shared_ptr<const File> file_;
  std::uint64_t offset_;
  std::uint64_t size_;
  std::uint64_t listed_size_ = 0;  // of a regular file, which standard input may be too
};

// The bytes must outlive it.
class ViewStream final : public ByteStream {
 public:
  explicit ViewStream(std::string_view bytes) : rest_(bytes) {}

  std::size_t read(std::span<char> to) override {
    const std::size_t count = rest_.copy(to.data(), to.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

// Lets the first bytes of a stream be looked at, and then read as if they had not been. It waits
// for none past a line feed, which no format's signature holds.
class PeekedStream final : public ByteStream {
 public:
  PeekedStream(ByteStreamPtr stream, std::size_t count) : stream_(std::move(stream)) {
    head_.resize(count);
    std::size_t size = 0;
    while (size < count && !ended_ && head_.find('\n') == std::string::npos) {
      const std::size_t read = stream_->read(std::span(head_).subspan(size));
      ended_ = read == 0;
      size += read;
    }
    head_.resize(size);
  }

  std::string_view head() const { return head_; }

  bool ready_by(Deadline deadline) override {
    return taken_ < head_.size() || ended_ || stream_->ready_by(deadline);
  }

  std::size_t read(std::span<char> to) override {
    if (taken_ == head_.size()) return ended_ ? 0 : stream_->read(to);
    const std::size_t count = head_.copy(to.data(), to.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  ByteStreamPtr stream_;
  std::string head_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

// Some consecutive bytes of a stream. Filling and dropping move them.
class Window {
 public:
  // So many bytes past the end may be loaded, though they hold nothing.
  static constexpr std::size_t padding = 64;

  // `offset` is where the stream starts in its file. The memory of an earlier stream is reused.
  void open(ByteStreamPtr stream, std::uint64_t offset = 0) {
    stream_ = std::move(stream);
    offset_ = offset;
    bytes_.clear();
  }

  // Reads until the window holds `size` bytes, or the stream ends. Returns whether it holds them.
  bool fill(std::size_t size) { return fill(size, size); }

  // The same for `least` bytes, but it takes up to `most` if they come with those.
  bool fill(std::size_t least, std::size_t most) {
    while (stream_ && bytes_.size() < least) read_once(most);
    return bytes_.size() >= least;
  }

  // As `fill`, but it gives up at the deadline, and then returns false.
  bool fill_by(std::size_t size, Deadline deadline) {
    while (stream_ && bytes_.size() < size) {
      if (!stream_->ready_by(deadline)) return false;
      read_once(size);
    }
    return true;
  }

  bool ready_by(Deadline deadline) { return !stream_ || stream_->ready_by(deadline); }

  void drop(std::size_t count) {
    if (count == 0) return;
    std::memmove(bytes_.data(), bytes_.data() + count, bytes_.size() - count);
    bytes_.truncate(bytes_.size() - count);
    offset_ += count;
  }

  // Once the stream has ended, gives its last line the line end that it may lack.
  void end_last_line() {
    if (at_end() && !bytes_.empty() && !view().ends_with('\n')) bytes_.append_raw('\n');
  }

  std::string_view view() const { return bytes_.view(); }
  std::size_t size() const { return bytes_.size(); }
  std::uint64_t offset() const { return offset_; }
  bool at_end() const { return !stream_; }

 private:
  void read_once(std::size_t size) {
    // Growing by steps keeps a length that damaged data claims from being allocated unread.
    const std::size_t wanted = std::min(size - bytes_.size(), std::max(mib, bytes_.size()));
    char* to = bytes_.room(wanted + 1 + padding);
    const std::size_t count = stream_->read({to, wanted});
    bytes_.set_end(to + count);
    if (count == 0) stream_.reset();
  }

  ByteStreamPtr stream_;
  ByteBuffer bytes_;
  std::uint64_t offset_ = 0;
};

// A compression format that the run was given. `name` is gzip, zlib, zstd, snappy or lz4.
inline Compression find_compression(const Options& options, std::string_view name,
                                    std::string_view file) {
  for (const Compression format : options.compressions) {
    if (format->name == name) return format;
  }
  const bool zlib = name == "gzip" || name == "zlib";
  throw InputError(file, 0,
                   message("it is compressed with ", name, ": in a program, add mrjoin::", name,
                           " to Options::compressions; for the command, install ",
                           zlib ? "zlib1g" : message("lib", name), "-dev and build it again"));
}

}  // namespace mrjoin::detail

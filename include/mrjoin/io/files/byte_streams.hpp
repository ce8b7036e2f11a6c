// Files and memory as streams of bytes.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/files/input_files.hpp"
#include "mrjoin/io/files/pipe.hpp"
#include "mrjoin/io/files/window.hpp"

namespace mrjoin::detail {

// Reads a regular file, from `offset` to the size that it had when it was listed.
class FileStream final : public ByteStream {
 public:
  FileStream(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size)
      : file_(std::move(file)), offset_(offset), size_(size) {}

  std::size_t read(std::span<char> to) override {
    if (size_ == 0) {
      to = to.first(file_->read_at(offset_, to));  // files under /proc claim to be empty
    } else {
      to = to.first(std::min<std::size_t>(to.size(), size_ - offset_));
      file_->read_exactly(offset_, to);
    }
    offset_ += to.size();
    return to.size();
  }

 private:
  std::shared_ptr<const File> file_;
  std::uint64_t offset_;
  std::uint64_t size_;
};

class PipeStream final : public ByteStream {
 public:
  // `listed_size` is 0 unless the descriptor is a regular file, as standard input may be.
  explicit PipeStream(Pipe pipe, std::uint64_t listed_size = 0)
      : pipe_(std::move(pipe)), listed_size_(listed_size) {}

  bool ready_by(Deadline deadline) override {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
    return left.count() > 0 && pipe_.descriptor().can_read(left);
  }

  std::size_t read(std::span<char> to) override {
    const std::size_t count = pipe_.read(to);
    if (count > 0 || listed_size_ == 0) return count;
    // Files under /sys end before their size too, but keep that size.
    std::error_code ignored;
    if (std::cmp_less(pipe_.descriptor().position(), listed_size_) &&
        pipe_.descriptor().info(ignored).size != listed_size_) {
      throw_became_shorter(pipe_.name());
    }
    return 0;
  }

 private:
  Pipe pipe_;
  std::uint64_t listed_size_;
};

// Opens an input file as a stream of all its bytes.
inline ByteStreamPtr read_input(const Environment& environment, const InputFile& input) {
  if (input.archive) return input.archive->open(input.member, input.info.size, input.name());
  if (input.is_regular()) {
    return unique_as<ByteStream, FileStream>(shared<File>(input.open(environment)),
                                             std::uint64_t{0}, input.size());
  }
  if (!input.is_open()) {
    return unique_as<ByteStream, PipeStream>(Pipe::open(environment, input.path, StreamMode::read));
  }
  const InputLocation* const location = input.open_location;
  if (location != nullptr && location->stream != nullptr) return location->read_stream(*location);
  return unique_as<ByteStream, PipeStream>(Pipe(environment, input.descriptor(), input.name()),
                                           input.info.kind == FileInfo::file ? input.info.size : 0);
}

// Reads bytes in memory, which must outlive the stream.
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

// Peeks at the first bytes of a stream, which `read` then still returns. It waits for no byte past
// a line feed, which no format's signature holds.
class PeekedStream final : public ByteStream {
 public:
  PeekedStream(ByteStreamPtr stream, std::size_t count) : stream_(std::move(stream)) {
    first_bytes_.resize(count);
    std::size_t size = 0;
    while (size < count && !ended_ && first_bytes_.find('\n') == std::string::npos) {
      const std::size_t read = stream_->read({&first_bytes_[size], count - size});
      ended_ = read == 0;
      size += read;
    }
    first_bytes_.resize(size);
  }

  std::string_view first_bytes() const { return first_bytes_; }

  bool ready_by(Deadline deadline) override {
    return taken_ < first_bytes_.size() || ended_ || stream_->ready_by(deadline);
  }

  std::size_t read(std::span<char> to) override {
    if (taken_ == first_bytes_.size()) return ended_ ? 0 : stream_->read(to);
    const std::size_t count = first_bytes_.copy(to.data(), to.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  ByteStreamPtr stream_;
  std::string first_bytes_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

// Returns the named format from `Options::compressions`, or throws and says how to get it.
[[gnu::cold]] inline Compression find_compression(const Options& options, std::string_view name,
                                                  std::string_view file) {
  for (const Compression format : options.compressions) {
    if (format->name == name) return format;
  }
  const bool zlib = name == "gzip" || name == "zlib";
  const bool libarchive = name == "zip" || name == "bzip2" || name == "xz";
  const std::string package = message(zlib         ? "zlib1g"
                                      : libarchive ? "libarchive"
                                                   : message("lib", name),
                                      "-dev");
  throw InputError(
      file, 0,
      message("it is compressed with ", name, ": ",
              two_spellings(
                  message("add mrjoin::", name, " to Options::compressions, which needs ", package),
                  message("install ", package, " and build the command again")),
              name == "zip" ? "; if it is a spreadsheet, save it as CSV" : ""));
}

}  // namespace mrjoin::detail

// The engine's files, as the driver and the tasks read them through the bridge.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/io/files/byte_streams.hpp"

namespace mrjoin::detail {

// Not thread-safe: a process of a cluster's run has one thread.
class BridgedFiles : public FileSystem {
 public:
  // A task is told of its files, and asks for none.
  FileInfo info(const std::string& /*path*/, std::error_code& error) override {
    error = std::make_error_code(std::errc::operation_not_supported);
    return {};
  }

  std::unique_ptr<FileHandle> open(const std::string& path, OpenMode mode,
                                   std::error_code& error) final {
    if (mode != OpenMode::read) return FileSystem::open(path, mode, error);
    return std::make_unique<Handle>(*this, path);
  }

  // Returns the bytes of one file after another, from `offset` in the first.
  ByteStreamPtr read(std::vector<ClusterFile> files, std::uint64_t offset = 0) {
    return std::make_unique<Stream>(*this, std::move(files), offset);
  }

 private:
  // Returns up to `size` bytes, which are valid until the next call, and none only at the file's
  // end. With `unpack`, the offset counts the bytes that the engine's codec gives.
  virtual std::string_view fetch(const std::string& path, bool unpack, std::uint64_t offset,
                                 std::size_t size) = 0;

  std::size_t fill(const std::string& path, bool unpack, std::uint64_t offset, std::span<char> to) {
    return fetch(path, unpack, offset, std::min(to.size(), mib)).copy(to.data(), to.size());
  }

  class Handle final : public FileHandle {
   public:
    Handle(BridgedFiles& files, std::string path) : files_(files), path_(std::move(path)) {}

    std::size_t read(std::uint64_t offset, std::span<char> to,
                     std::error_code& /*error*/) override {
      return files_.fill(path_, false, offset, to);
    }
    std::size_t write(std::uint64_t /*offset*/, std::string_view /*bytes*/,
                      std::error_code& /*error*/) override {
      return 0;
    }
    FileInfo info(std::error_code& /*error*/) override { return {}; }
    std::error_code link(const std::string& /*path*/) override {
      return std::make_error_code(std::errc::operation_not_supported);
    }

   private:
    BridgedFiles& files_;
    std::string path_;
  };

  class Stream final : public ByteStream {
   public:
    Stream(BridgedFiles& system, std::vector<ClusterFile> files, std::uint64_t offset)
        : system_(system), files_(std::move(files)), offset_(offset) {}

    std::size_t read(std::span<char> to) override {
      for (; current_ < files_.size(); ++current_, offset_ = 0) {
        const ClusterFile& file = files_[current_];
        const std::uint64_t size = file.engine_unpacks ? unknown_size : file.size;
        if (offset_ >= size) continue;
        const std::size_t count =
            system_.fill(file.name, file.engine_unpacks, offset_,
                         to.first(std::min<std::size_t>(to.size(), size - offset_)));
        offset_ += count;
        if (count > 0) return count;
        if (size != unknown_size) throw_became_shorter(file.name);
      }
      return 0;
    }

   private:
    BridgedFiles& system_;
    std::vector<ClusterFile> files_;
    std::size_t current_ = 0;
    std::uint64_t offset_;
  };
};

}  // namespace mrjoin::detail

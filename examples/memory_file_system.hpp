// A file system that holds its files in memory. It has no folders.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mrjoin/join.hpp>
#include <mutex>
#include <string>

class MemoryFileSystem : public mrjoin::FileSystem {
 public:
  // Makes the file if there is none. Do not call it while a run is under way.
  std::string& content(const std::string& path) {
    if (!files_[path]) files_[path] = std::make_shared<std::string>();
    return *files_[path];
  }

  mrjoin::FileInfo info(const std::string& path, std::error_code& error) override {
    const auto file = open(path, mrjoin::OpenMode::read, error);
    return file ? file->info(error) : mrjoin::FileInfo{};
  }
  std::unique_ptr<mrjoin::FileHandle> open(const std::string& path, mrjoin::OpenMode mode,
                                           std::error_code& error) override {
    const std::lock_guard lock(mutex_);
    if (mode == mrjoin::OpenMode::scratch || mode == mrjoin::OpenMode::replacement) {
      return std::make_unique<Handle>(*this, std::make_shared<std::string>());
    }
    if (mode == mrjoin::OpenMode::write) content(path);
    if (files_.contains(path)) return std::make_unique<Handle>(*this, files_[path]);
    error = std::make_error_code(std::errc::no_such_file_or_directory);
    return nullptr;
  }
  std::error_code rename(const std::string& from, const std::string& to) override {
    const std::lock_guard lock(mutex_);
    if (!files_.contains(from)) return std::make_error_code(std::errc::no_such_file_or_directory);
    files_[to] = files_.extract(from).mapped();
    return {};
  }

  std::error_code remove(const std::string& path) override {
    const std::lock_guard lock(mutex_);
    files_.erase(path);
    return {};
  }

 private:
  using Bytes = std::shared_ptr<std::string>;

  struct Handle : mrjoin::FileHandle {
    Handle(MemoryFileSystem& owner, Bytes content) : system(owner), bytes(std::move(content)) {}

    std::size_t read(std::uint64_t offset, std::span<char> to, std::error_code& /*e*/) override {
      const std::lock_guard lock(system.mutex_);
      return offset < bytes->size() ? bytes->copy(to.data(), to.size(), offset) : 0;
    }
    std::size_t write(std::uint64_t at, std::string_view more, std::error_code& /*e*/) override {
      const std::lock_guard lock(system.mutex_);
      if (bytes->size() < at + more.size()) bytes->resize(at + more.size());
      return more.copy(bytes->data() + at, more.size());
    }
    mrjoin::FileInfo info(std::error_code& /*e*/) override {
      return {.size = bytes->size(), .id = {0, reinterpret_cast<std::uintptr_t>(bytes.get())}};
    }
    std::error_code link(const std::string& path) override {
      const std::lock_guard lock(system.mutex_);
      system.files_[path] = bytes;
      return {};
    }

    MemoryFileSystem& system;
    Bytes bytes;
  };

  std::mutex mutex_;
  std::map<std::string, Bytes> files_;
};

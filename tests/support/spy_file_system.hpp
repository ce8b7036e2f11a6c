// This machine's files, with a look at each call that moves or commits data.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace test {

struct FileCall {
  std::string_view name;
  mrjoin::OpenMode mode{};  // this and the next two are those of the call's file, if it has one
  std::uint64_t inode = 0;
  std::uint64_t offset = 0;
  std::size_t size = 0;  // which the spy may lower
};

class SpyFileSystem : public mrjoin::FileSystem {
 public:
  // It is called before each call, which fails if it returns an error.
  using Spy = std::function<std::error_code(FileCall&)>;

  explicit SpyFileSystem(Spy spy) : spy_(std::move(spy)) {}

  mrjoin::FileInfo info(const std::string& path, std::error_code& error) override {
    return real_.info(path, error);
  }
  std::vector<std::string> list(const std::string& folder, std::error_code& error) override {
    return real_.list(folder, error);
  }
  std::error_code remove(const std::string& path) override { return real_.remove(path); }
  std::string link_target(const std::string& path) override { return real_.link_target(path); }
  std::string real_path(const std::string& path) override { return real_.real_path(path); }

  std::unique_ptr<mrjoin::FileHandle> open(const std::string& path, mrjoin::OpenMode mode,
                                           std::error_code& error) override {
    error = ask({"open", mode});
    auto file = error ? nullptr : real_.open(path, mode, error);
    return file ? std::make_unique<Handle>(*this, std::move(file), mode) : nullptr;
  }
  std::error_code make_folder(const std::string& path) override {
    return unless_failed({"make_folder"}, [&] { return real_.make_folder(path); });
  }
  std::error_code rename(const std::string& from, const std::string& to) override {
    return unless_failed({"rename"}, [&] { return real_.rename(from, to); });
  }
  std::error_code link(const std::string& from, const std::string& to) override {
    return unless_failed({"hard_link"}, [&] { return real_.link(from, to); });
  }
  std::error_code sync_folder(const std::string& folder) override {
    return unless_failed({"sync_folder"}, [&] { return real_.sync_folder(folder); });
  }

 private:
  class Handle : public mrjoin::FileHandle {
   public:
    Handle(SpyFileSystem& system, std::unique_ptr<FileHandle> real, mrjoin::OpenMode mode)
        : system_(system), real_(std::move(real)), mode_(mode) {
      std::error_code ignored;
      inode_ = real_->info(ignored).id.second;
    }
    ~Handle() override { std::ignore = system_.ask(call("release")); }

    std::size_t read(std::uint64_t offset, std::span<char> to, std::error_code& error) override {
      FileCall seen{"read", mode_, inode_, offset, to.size()};
      error = system_.spy_(seen);
      return error ? 0 : real_->read(offset, to.first(seen.size), error);
    }
    std::size_t write(std::uint64_t offset, std::string_view bytes,
                      std::error_code& error) override {
      FileCall seen{"write", mode_, inode_, offset, bytes.size()};
      error = system_.spy_(seen);
      return error ? 0 : real_->write(offset, bytes.substr(0, seen.size), error);
    }
    mrjoin::FileInfo info(std::error_code& error) override { return real_->info(error); }
    std::error_code link(const std::string& path) override {
      return system_.unless_failed(call("link"), [&] { return real_->link(path); });
    }
    std::error_code sync() override {
      return system_.unless_failed(call("sync"), [&] { return real_->sync(); });
    }
    std::error_code close() override {
      return system_.unless_failed(call("close"), [&] { return real_->close(); });
    }

   private:
    FileCall call(std::string_view name) const { return {name, mode_, inode_}; }

    SpyFileSystem& system_;
    std::unique_ptr<FileHandle> real_;
    mrjoin::OpenMode mode_;
    std::uint64_t inode_ = 0;
  };

  std::error_code ask(FileCall call) const { return spy_(call); }

  std::error_code unless_failed(FileCall call, const std::function<std::error_code()>& real) const {
    const std::error_code error = ask(call);
    return error ? error : real();
  }

  Spy spy_;
  mrjoin::FileSystem& real_ = mrjoin::local_file_system();
};

// Shows the calls of one name to `see`, and lets them all succeed.
inline SpyFileSystem::Spy watching(std::string_view name,
                                   std::function<void(const FileCall&)> see) {
  return [name, see = std::move(see)](FileCall& call) {
    if (name.empty() || call.name == name) see(call);
    return std::error_code();
  };
}

}  // namespace test

// One file, which is replaced whole or not at all.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/io/output/links.hpp"
#include "mrjoin/io/output/shared_blocks.hpp"
#include "mrjoin/io/output/stream_destination.hpp"
#include "mrjoin/platform/permissions.hpp"

namespace mrjoin::detail {

// Makes a new name in `folder` survive a power cut.
inline void sync_folder(Environment& environment, const std::string& folder) {
  File::open(environment, folder, O_RDONLY | O_DIRECTORY, folder).sync();
}

template <OnDemand...>
class FileDestination final : public Destination {
 public:
  FileDestination(Environment& environment, const std::string& name,
                  const std::optional<platform::FileStatus>& earlier)
      : environment_(environment),
        path_(follow_links(name)),
        file_(create(name, earlier ? earlier->mode & 0600U : 0666U)),
        blocks_(file_, environment.resources().chunk) {
    if (earlier) platform::inherit_access(file_.descriptor(), path_, *earlier);
    if (const auto made = file_.status()) environment.declare_output(*made, name);
  }
  ~FileDestination() override {
    if (!hidden_.empty()) platform::remove_file(hidden_);
  }

  void write(std::size_t /*part*/, std::string_view piece) override {
    blocks_.write_at(std::exchange(appended_, appended_ + piece.size()), piece);
  }

  bool takes_offsets() const override { return true; }

  void write_at(std::uint64_t offset, std::string_view piece) override {
    blocks_.write_at(appended_ + offset, piece);
  }

  void prepare() override {
    blocks_.finish();
    // Otherwise a power cut could keep the rename and lose the data, and with it both versions.
    if (environment_.options().durable || platform::exists(path_)) file_.sync();
    if (hidden_.empty()) {
      const std::string hidden = path_in(folder_of(path_), hidden_name());
      const std::string self = message(own_files, "/", static_cast<unsigned>(file_.descriptor()));
      if (environment_.system().link(self.c_str(), hidden.c_str()) != 0) fail();
      hidden_ = hidden;
    }
    file_.close();
  }

  void commit() override {
    if (environment_.system().rename(hidden_.c_str(), path_.c_str()) != 0) fail();
    hidden_.clear();
    if (environment_.options().durable) sync_folder(environment_, folder_of(path_));
  }

 private:
  static constexpr const char* own_files = "/proc/self/fd";

  [[noreturn]] void fail() const { throw IoError("create", file_.name(), errno); }

  // Where it can, the file gets a name only when it is complete, so a killed process leaves none.
  File create(const std::string& name, mode_t mode) {
    const std::string folder = folder_of(path_);
    if (platform::exists(own_files)) {
      if (auto file = File::try_unnamed(environment_, folder, name, mode)) return std::move(*file);
    }
    std::string hidden = path_in(folder, hidden_name());
    File file = File::open(environment_, hidden, O_WRONLY | O_CREAT | O_EXCL, name, mode);
    hidden_ = std::move(hidden);
    return file;
  }

  Environment& environment_;
  std::string path_;
  std::string hidden_;  // the file's name before the commit, once it has one
  File file_;
  SharedBlocks<> blocks_;
  std::uint64_t appended_ = 0;
};

// Refuses now what the rename would refuse after all the work, or would not even ask.
inline void require_replaceable(const std::string& name, const platform::FileStatus& earlier) {
  if (!platform::may_write(name)) throw IoError("write", name, errno);
  const std::string path = follow_links(name);
  if (const auto obstacle = platform::obstacle_to_replacing(path, earlier, folder_of(path))) {
    throw IoError("replace", message(name, " (", obstacle->cause, ")"), obstacle->error);
  }
}

template <OnDemand...>
std::unique_ptr<Destination> open_file(Environment& environment, const std::string& path) {
  const std::optional<platform::FileStatus> earlier = platform::status_of(path);
  if (!earlier && (path.empty() || path.ends_with('/'))) throw IoError("create", path, errno);
  const std::optional<NamedDescriptor> descriptor = named_descriptor(path);
  if (descriptor && descriptor->is_own) {
    // A number that the caller left closed may have gone to the run's other output since.
    if (earlier && earlier->is_regular() && environment.is_output(*earlier) &&
        platform::closes_on_exec(descriptor->number)) {
      throw IoError("write", path, EBADF);
    }
    return open_descriptor(environment, descriptor->number, path);
  }
  if (earlier) {
    environment.declare_output(*earlier, path);
    // Replacing that file would cut off whatever else is written to it.
    if (const auto out = platform::status_of(STDOUT_FILENO); out && out->id == earlier->id) {
      return open_standard_output(environment);
    }
    if (descriptor || !earlier->is_regular()) return open_stream(environment, path, *earlier);
    require_replaceable(path, *earlier);
  }
  return unique_as<Destination, FileDestination<>>(environment, path, earlier);
}

}  // namespace mrjoin::detail

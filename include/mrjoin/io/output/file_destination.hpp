// An output to one file, which is replaced whole or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/io/output/links.hpp"
#include "mrjoin/io/output/shared_blocks.hpp"
#include "mrjoin/io/output/stream_destination.hpp"
#include "mrjoin/io/output/target.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class FileDestination final : public Destination {
 public:
  FileDestination(Environment& environment, const std::string& name)
      : files_(environment.files()),
        is_durable_(environment.options().durable),
        path_(place_of_output(files_, name)),
        file_(files_, path_, OpenMode::replacement, name),
        blocks_(file_, environment.resources().chunk) {
    environment.declare_output(file_.info(), name);
  }

  ~FileDestination() override {
    if (!hidden_.empty()) std::ignore = files_.remove(hidden_);
    if (!earlier_.empty()) std::ignore = files_.remove(earlier_);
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
    if (is_durable_ || try_info(files_, path_)) file_.sync();
    hidden_ = hidden_beside(path_);
    file_.link(hidden_);
    file_.close();
  }

  void commit() override {
    MRJOIN_ASSERT(!hidden_.empty());
    throw_if(files_.rename(hidden_, path_), "create", file_.name());
    hidden_.clear();
    is_path_changed_ = true;
    if (is_durable_) throw_if(files_.sync_folder(folder_of(path_)), "flush", folder_of(path_));
  }

  void prepare_undo() override {
    if (!try_info(files_, path_)) return;
    std::string earlier = hidden_beside(path_);
    if (files_.link(path_, earlier)) {  // some file systems have no links
      throw_if(files_.rename(path_, earlier), "replace", file_.name());
      is_path_changed_ = true;
    }
    earlier_ = std::move(earlier);
  }

  // If the earlier file cannot get its name back, it stays under the hidden one.
  void undo() noexcept override {
    if (!is_path_changed_) return;
    std::ignore = earlier_.empty() ? files_.remove(path_) : files_.rename(earlier_, path_);
    earlier_.clear();
  }

 private:
  FileSystem& files_;
  bool is_durable_;
  std::string path_;
  std::string hidden_;   // the file's name between `prepare` and `commit`
  std::string earlier_;  // a hidden name of the file that is replaced, for `undo`
  bool is_path_changed_ = false;
  File file_;
  SharedBlocks<> blocks_;
  std::uint64_t appended_ = 0;
};

// Opens the destination that suits what is at `path`: a file to replace, or a stream.
template <OnDemand...>
std::unique_ptr<Destination> open_file(Environment& environment, const std::string& path) {
  std::error_code missing;
  const FileInfo earlier = environment.files().info(path, missing);
  if (path.empty() || path.ends_with('/')) throw_if(missing, "create", path);
  const std::optional<NamedDescriptor> named = named_descriptor(environment.files(), path);
  if (named && named->is_own) {
    // A descriptor that the caller left closed may since have gone to the run's other output.
    if (!missing && earlier.kind == FileInfo::file && environment.is_output(earlier) &&
        Descriptor::borrowing(named->number).closes_on_exec()) {
      throw IoError("write", path, std::errc::bad_file_descriptor);
    }
    return open_descriptor(environment, named->number, path);
  }
  if (!missing) {
    if (earlier.kind == FileInfo::folder) throw IoError("write", path, std::errc::is_a_directory);
    environment.declare_output(earlier, path);
    // Replacing the file behind standard output would cut off whatever else is written to it.
    std::error_code closed;
    if (Descriptor::borrowing(platform::standard_output).info(closed).id == earlier.id && !closed) {
      return open_standard_output(environment);
    }
    if (named || earlier.kind != FileInfo::file) return open_stream(environment, path, earlier);
  }
  return unique_as<Destination, FileDestination<>>(environment, path);
}

template <OnDemand...>
Target file_at(std::string path) {
  return {Target::file, std::move(path), [](Environment& environment, const Target& target) {
            return open_file(environment, target.path);
          }};
}

}  // namespace mrjoin::detail

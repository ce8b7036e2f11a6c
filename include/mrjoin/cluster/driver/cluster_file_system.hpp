#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/cluster/bridged_files.hpp"
#include "mrjoin/cluster/cluster_storage.hpp"
#include "mrjoin/cluster/submit/engine.hpp"

namespace mrjoin::detail {

// The engine's file system. Each request goes through the bridge, so it keeps what it has listed.
class ClusterFileSystem final : public BridgedFiles {
 public:
  explicit ClusterFileSystem(Engine& engine) : engine_(engine) {}

  // Returns the entry of a file that `info` has found.
  const Engine::Entry& entry(const std::string& path) const { return entries_.at(path); }

  FileInfo info(const std::string& path, std::error_code& error) override {
    const bool is_listed = path.find('/') != std::string::npos && !path.ends_with('/') &&
                           !path.ends_with(".") && folders_.contains(path_in(folder_of(path), ""));
    if (!is_listed && !entries_.contains(path)) ask(path);
    const auto found = entries_.find(path);
    if (found != entries_.end()) {
      return {found->second.is_directory ? FileInfo::folder : FileInfo::file, found->second.size};
    }
    error = std::make_error_code(std::errc::no_such_file_or_directory);
    return {};
  }

  std::vector<std::string> list(const std::string& folder, std::error_code& /*error*/) override {
    if (!folders_.contains(path_in(folder, ""))) ask(folder);
    return folders_[path_in(folder, "")];
  }

  std::string real_path(const std::string& folder) override { return entry(folder).name; }

 private:
  std::string_view fetch(const std::string& path, bool unpack, std::uint64_t offset,
                         std::size_t size) override {
    return block_ = engine_.read(path, unpack, offset, size);
  }

  void ask(const std::string& path) {
    if (path == "-" || path.starts_with("/dev/")) {
      refuse_on_cluster("read a pipe", "put the data in a file that its nodes can read");
    }
    const std::vector<Engine::Entry> found = engine_.list(path);
    if (found.empty()) return;
    entries_.insert_or_assign(path, found[0]);
    if (!found[0].is_directory) return;
    std::vector<std::string> names;
    for (const Engine::Entry& each : std::span(found).subspan(1)) {
      names.push_back(each.name.substr(each.name.rfind('/') + 1));
      entries_.insert_or_assign(path_in(path, names.back()), each);
    }
    folders_[path_in(path, "")] = std::move(names);
  }

  Engine& engine_;
  std::string block_;
  std::map<std::string, Engine::Entry> entries_;
  std::map<std::string, std::vector<std::string>> folders_;  // by their paths, with a last slash
};

}  // namespace mrjoin::detail

// The driver's survey of an input: it lists the files, and reads the top of each that will be cut
// into splits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/cluster/submit/engine.hpp"
#include "mrjoin/io/folders/part_finder.hpp"
#include "mrjoin/io/sequence_file/scanner.hpp"
#include "mrjoin/io/text/open_text.hpp"
#include "mrjoin/io/text/text_file.hpp"

namespace mrjoin::detail {

// The engine's file system. Each request goes through the bridge, so it keeps what it has listed.
class ClusterFileSystem final : public FileSystem {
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
  void ask(const std::string& path) {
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
  std::map<std::string, Engine::Entry> entries_;
  std::map<std::string, std::vector<std::string>> folders_;  // by their paths, with a last slash
};

// Returns whether the program has the compression that the name's extension stands for. It then
// goes by the first bytes, as in a local run, and needs no library on the engine's side.
inline bool unpacks_itself(const Options& options, std::string_view name) {
  constexpr std::array<std::array<std::string_view, 2>, 6> formats{{{".gz", "gzip"},
                                                                    {".zst", "zstd"},
                                                                    {".bz2", "bzip2"},
                                                                    {".deflate", "zlib"},
                                                                    {".snappy", "snappy"},
                                                                    {".lz4", "lz4"}}};
  for (const auto& [extension, format] : formats) {
    for (const Compression each : options.compressions) {
      if (name.ends_with(extension) && each->name == format) return true;
    }
  }
  return false;
}

// Finds the files that a local run would, in the same order.
inline ClusterInput list_on_cluster(Engine& engine, const Environment& environment,
                                    const std::string& path) {
  if (path == "-" || path.starts_with("/dev/")) {
    throw UsageError(
        "a cluster cannot read a pipe: put the data in a file that its nodes can read");
  }
  ClusterInput input{.path = path};
  ClusterFileSystem tree(engine);
  const auto add = [&](const PartFinder::Found& found) {
    const Engine::Entry& entry = tree.entry(found.path);
    if (entry.size == 0) return true;
    input.files.push_back({entry.name, entry.size, found.is_part,
                           entry.has_codec && !unpacks_itself(environment.options(), entry.name),
                           found.columns});
    input.size_hint += entry.size;
    return true;
  };
  PartFinder(tree, environment, add).find(path);
  if (input.files.empty()) {
    throw InputError(path, 0, "a cluster starts no task for it, since it holds no data");
  }
  return input;
}

// Returns a cut at the sync markers if the file is a SequenceFile, and otherwise an empty one.
inline Cut cut_of_sequence_file(const ClusterFile& file, Engine& engine,
                                const Environment& environment) {
  Window top;
  const auto read_top = [&](std::size_t size) {
    top.open(engine.read({file}));
    top.fill(size);
    return top.view();
  };
  if (read_top(sequence_file_magic.size()) != sequence_file_magic) return {};
  SequenceScanner scanner(environment);
  scanner.open(engine.read({file}), file.name);
  return {scanner.header().sync, 0, std::string(read_top(scanner.header().size))};
}

// Finds the columns of the first file, and where each file that is larger than a split can be cut.
// `top` is null if the files are not text.
inline void survey(ClusterInput& input, Engine& engine, Environment& environment,
                   const TopReader* top, std::uint64_t split_size) {
  std::optional<TextFile> first;
  for (ClusterFile& file : input.files) {
    const bool is_large = file.size > split_size && !file.engine_unpacks;
    if (top == nullptr) {
      if (is_large) file.cut = cut_of_sequence_file(file, engine, environment);
      continue;
    }
    if (first && !is_large) continue;
    TextFile text{file.described(), file.name};
    auto bytes = std::make_unique<PeekedStream>(engine.read({file}), parquet_magic.size());
    if (bytes->first_bytes() == parquet_magic) {
      throw UsageError("a cluster cannot read Parquet: run it locally");
    }
    OpenedText opened = open_text(environment, std::move(bytes), file.name, *top);
    Window window;
    window.open(std::move(opened.stream));
    text.layout =
        std::make_shared<const Layout>(top->inspect(window, text, first ? &*first : nullptr));
    if (text.layout->columns.size() == 0) continue;
    // A line feed that is escaped would leave no trace in the task that is cut there.
    if (is_large && text.layout->data_offset < split_size &&
        !text.layout->dialect.escapes_unquoted) {
      if (opened.is_plain) {
        file.cut = {"\n", 1};
      } else if (top->encoding.empty() && top->footer_lines == 0) {
        file.cut = cut_of_sequence_file(file, engine, environment);
      }
    }
    if (!file.cut.marker.empty()) file.layout = *text.layout;
    if (first) continue;
    input.first_file = static_cast<std::size_t>(&file - input.files.data());
    input.first_layout = *text.layout;
    first = std::move(text);
  }
}

}  // namespace mrjoin::detail

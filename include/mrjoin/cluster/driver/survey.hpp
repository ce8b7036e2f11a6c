// The driver's survey of an input: it lists the files, and reads the top of each that will be cut
// into splits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/driver/cluster_file_system.hpp"
#include "mrjoin/io/folders/part_finder.hpp"
#include "mrjoin/io/sequence_file/scanner.hpp"
#include "mrjoin/io/text/open_text.hpp"
#include "mrjoin/io/text/text_file.hpp"

namespace mrjoin::detail {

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
inline ClusterInput list_on_cluster(ClusterFileSystem& tree, const Environment& environment,
                                    const std::string& path) {
  ClusterInput input{.path = path};
  const auto add = [&](const PartFinder::Found& found) {
    const Engine::Entry& entry = tree.entry(found.path);
    input.files.push_back({entry.name, entry.size, found.is_part,
                           entry.has_codec && !unpacks_itself(environment.options(), entry.name),
                           found.columns});
    input.size_hint += entry.size;
    return true;
  };
  PartFinder(tree, environment, add).find(path);
  return input;
}

// Returns a cut at the sync markers if the file is a SequenceFile, and otherwise an empty one.
inline Cut cut_of_sequence_file(const ClusterFile& file, BridgedFiles& files,
                                const Environment& environment) {
  Window top;
  const auto read_top = [&](std::size_t size) {
    top.open(files.read({file}));
    top.fill(size);
    return top.view();
  };
  if (read_top(sequence_file_magic.size()) != sequence_file_magic) return {};
  SequenceScanner scanner(environment);
  scanner.open(files.read({file}), file.name);
  return {scanner.header().sync, 0, std::string(read_top(scanner.header().size))};
}

// Finds the columns of the first file, and where each file that is larger than a split can be cut.
// `top` is null if the files are not text.
inline void survey(ClusterInput& input, BridgedFiles& files, Environment& environment,
                   const TopReader* top, std::uint64_t split_size) {
  std::erase_if(input.files, [](const ClusterFile& file) { return file.size == 0; });
  if (input.files.empty()) input.splits.emplace_back();  // a job needs a task
  std::optional<TextFile> first;
  for (ClusterFile& file : input.files) {
    const bool is_large = file.size > split_size && !file.engine_unpacks;
    if (top == nullptr) {
      if (is_large) file.cut = cut_of_sequence_file(file, files, environment);
      continue;
    }
    if (first && !is_large) continue;
    TextFile text{file.described(), file.name};
    OpenedText opened = open_text(environment, files.read({file}), file.name, *top);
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
        file.cut = cut_of_sequence_file(file, files, environment);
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

// Where a run finds its inputs and puts its outputs: by default, in this machine's files. A runner
// whose files lie elsewhere derives its own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/core/run/properties.hpp"
#include "mrjoin/io/files/list_input.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/io/text/text_file.hpp"

namespace mrjoin::detail {

// The files of an input that this process reads.
struct Listing {
  // `local_size` is the size of `files`.
  Properties properties(std::uint64_t local_size) const {
    return {.size = size_hint.value_or(local_size),
            .ordered = true,
            .in_input_order = !number,
            .lineage = {number}};
  }

  InputFiles files{};
  std::optional<std::size_t> number{};  // the input's number, for `Lineage::listing`

  // The other members are set only if other processes read some of the input.

  std::optional<std::uint64_t> size_hint{};  // the size of the whole input
  std::shared_ptr<const TextFile> first{};   // the first file that has columns
  // If the only file here is a piece from the middle of a larger one, this is that file's layout.
  std::shared_ptr<const Layout> layout{};
  bool is_bare_text = false;  // true if that piece's first bytes say nothing of its format
};

class Storage : public Interface {
 public:
  explicit Storage(Environment& environment) : environment_(environment) {}

  // Lists the files of an input. `top` is null if the files are not text.
  Listing find(const InputLocation& location, const TopReader* top) {
    environment_.budget().ask_machine();  // the split size and the row limit depend on it
    if (!location.is_open()) return list(location.path, top);
    Listing listing;
    listing.files.push_back(
        describe_open_input(environment_, {.path = location.path, .open_location = &location}));
    if (location.was_read->exchange(true)) {
      throw UsageError(
          message(location.path, " can be read only once, and an earlier run has done so"));
    }
    return listing;
  }

  // Lists the files at a path, for `find`.
  virtual Listing list(const std::string& path, const TopReader* /*top*/) {
    return {InputLister(environment_).list(path)};
  }

  // Returns the start of an input's first file that is not empty. Returns an empty string for a
  // pipe, which can be read only once, and if other processes share the reading.
  virtual std::string first_bytes(const std::string& path) {
    std::string bytes;
    const auto peek = [&](const PartFinder::Found& found) {
      if (found.info.kind != FileInfo::file || found.info.size == 0) return true;
      bytes.resize(std::min<std::size_t>(found.info.size, 16));
      File(environment_.files(), found.path, OpenMode::read).read_at(0, bytes);
      return false;
    };
    if (path != "-") PartFinder(environment_.files(), environment_, peek).find(path);
    return bytes;
  }

  // Throws a UsageError if other processes share the reading.
  virtual void require_local(std::string_view /*what*/) {}

  virtual std::unique_ptr<Destination> open(const Target& target) {
    return target.open_here(environment_, target);
  }

  Environment& environment() const { return environment_; }

 private:
  Environment& environment_;
};

}  // namespace mrjoin::detail

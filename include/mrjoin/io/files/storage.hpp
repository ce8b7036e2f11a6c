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

// What this process has of an input.
struct Listing {
  // `local_size` is the size of `files`.
  Properties properties(std::uint64_t local_size) const {
    return {.size = size_hint.value_or(local_size),
            .ordered = true,
            .in_input_order = !number,
            .lineage = {number}};
  }

  InputFiles files{};
  std::optional<std::size_t> number{};  // for `Lineage`

  // The rest is set where other processes read some of the input.

  std::optional<std::uint64_t> size_hint{};  // of all of it
  std::shared_ptr<const TextFile> first{};   // the first file that has columns
  // If the one file here is a piece of another, from below its top: that file's.
  std::shared_ptr<const Layout> layout{};
  bool is_bare_text = false;  // so the first bytes of that piece say nothing of its format
};

class Storage {
 public:
  explicit Storage(Environment& environment) : environment_(environment) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  // `top` is null if the files are not text.
  Listing find(const InputLocation& place, const TopReader* top) {
    environment_.budget().ask_machine();  // splits and the limit for a row depend on it
    if (!place.is_open()) return list(place.path, top);
    Listing listing;
    listing.files.push_back(
        describe_open_input(environment_, {.path = place.path, .open_location = &place}));
    if (place.was_read->exchange(true)) {
      throw UsageError(
          message(place.path, " can be read only once, and an earlier run has done so"));
    }
    return listing;
  }

  // As `find`, for a path.
  virtual Listing list(const std::string& path, const TopReader* /*top*/) {
    return {list_input(environment_, path)};
  }

  // Returns the start of an input's first file that is not empty. It returns nothing for a pipe,
  // which
  // can be read only once, and where other processes share the reading.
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

  // Throws a UsageError where other processes share the reading.
  virtual void require_local(std::string_view /*what*/) {}

  // Null for a report that another process writes.
  virtual std::unique_ptr<Destination> open(const Target& target) {
    return target.open_here(environment_, target);
  }

  Environment& environment() const { return environment_; }

 private:
  Environment& environment_;
};

}  // namespace mrjoin::detail

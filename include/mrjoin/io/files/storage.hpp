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
#include <vector>

#include "mrjoin/core/run/findings.hpp"
#include "mrjoin/core/run/properties.hpp"
#include "mrjoin/io/files/list_input.hpp"
#include "mrjoin/io/files/portion.hpp"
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
            .lineage = {number ? std::vector{*number} : std::vector<std::size_t>()}};
  }

  InputFiles files{};
  std::optional<std::size_t> number{};  // the input's number, for `Lineage::inputs`

  // The other members are set only if other processes read some of the input.

  InputFiles all_files{};                    // only for `Storage::once` to look at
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

  // Lists all files of an input, for a format that plans its own splits.
  virtual InputFiles list_whole(const std::string& path) { return find({path}, nullptr).files; }

  virtual FileSystem& input_files() { return environment_.files(); }
  virtual ByteStreamPtr read(const InputFile& file) { return read_input(environment_, file); }

  // Returns a path at which this process finds the file on its own machine.
  virtual std::string local_path(const std::string& path) { return path; }

  // Returns the result of `find`. Where processes share the run, only the first calls it, and the
  // others get a copy. So all must make their calls in the same order.
  virtual Findings once(FunctionRef<Findings()> find) { return find(); }

  // Returns the start of an input's first file that is not empty. Returns an empty string for a
  // pipe, which can be read only once.
  std::string first_bytes(const std::string& path) {
    const auto find = [&] {
      Findings found(1);
      const auto peek = [&](const PartFinder::Found& file) {
        if (file.info.kind != FileInfo::file || file.info.size == 0) return true;
        found[0].resize(std::min<std::size_t>(file.info.size, 16));
        File(input_files(), file.path, OpenMode::read).read_at(0, found[0]);
        return false;
      };
      PartFinder(input_files(), environment_, peek).find(path);
      return found;
    };
    return path == "-" ? "" : once(find)[0];
  }

  // Returns a reader of this process's portion of the input that `open` opens.
  virtual ReaderPtr share(const std::string& /*name*/, FunctionRef<ReaderPtr()> open) {
    return open();
  }
  // Returns this process's portion of an input whose splits are about equal in size.
  virtual Portion divide(const std::string& /*name*/, std::size_t /*splits*/,
                         std::uint64_t /*bytes*/) {
    return {};
  }

  // Opens a destination for the pieces of the target's format.
  virtual std::unique_ptr<Destination> open(const Target& target, const OutputContext& context) {
    return target.framed(target.open_here(environment_, target), context);
  }

  // Returns a random number for an output, which is the same in all processes of the run.
  virtual std::uint64_t nonce() { return platform::random_bits(); }

  Environment& environment() const { return environment_; }

 private:
  Environment& environment_;
};

}  // namespace mrjoin::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/platform/local_file_system.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

// A run is a series of passes, each over an input or over stored records. `step` never decreases,
// and neither does `done` within a step.
struct Progress {
  std::size_t step = 0;     // the number of the pass, from 1
  std::uint64_t done = 0;   // bytes of this pass
  std::uint64_t total = 0;  // an estimate, never below `done`; 0 if it is unknown, as for a pipe
  std::string_view name{};  // the input and the steps that the pass runs; valid during the call
};

// The resources of one run. None of them changes the rows that it gives.
struct Options {
  // The bytes for all buffers and hash tables; what does not fit spills to `temp_dir`. At least 1
  // MiB. Default: a quarter of what the process may use.
  std::size_t memory{};
  // The most worker threads; a small budget or input uses fewer. Default: the cores available.
  std::size_t threads{};
  // The folder for spill files. Default: $TMPDIR, or /tmp, or /var/tmp if /tmp is in memory. The
  // files have no name, so even a killed process leaves none.
  Path temp_dir{};
  // The most bytes of a file that a worker takes at a time. The default fits the cache.
  std::size_t split_size{};
  // Flushes the output and its folder to the disk before returning: slower, but safe in a power
  // cut.
  bool durable{};
  // The formats that inputs may be compressed with.
  std::vector<Compression> compressions{};
  // Gets reports of progress. It is called from any worker, but never from two at once.
  std::function<void(const Progress&)> progress{};
#ifdef __cpp_lib_jthread  // which libc++ 19 has only with -fexperimental-library
  // A stop request ends the run with `Cancelled`, and leaves no output.
  std::stop_token stop{};
#endif
  // The file system of the inputs, the outputs and the spill files. It must outlive the run.
  // Default: this machine's.
  FileSystem* file_system{};

  // Gets each warning as it arises, even from `collect()` and `to_arrow_stream`, which return no
  // report. It is called from any worker, but never from two at once.
  std::function<void(const std::string&)> on_warning{};

  // Errors and warnings name the flags of the mrjoin command instead of the library's options.
  bool names_flags{};

  // A file for the bad rows that are skipped, as CSV with the columns file, line, text and cause.
  Path rejects{};
};

}  // namespace mrjoin

// What inputs and outputs ask of a run on a cluster, whose files are out of this process's reach.
// The headers under cluster/ answer, differently in the driver and in a task.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "mrjoin/core/source.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/io/text/text_file.hpp"

namespace mrjoin::detail {

// What one process has of an input.
struct RemoteInput {
  Upstream upstream{};
  std::uint64_t size_hint = 0;
  // Of text: the name and layout of the first file that has columns.
  std::optional<TextFile> first{};
  // A local copy of this task's split. It has a layout if it starts below the top of its file.
  std::optional<TextFile> split{};
};

class Remote {
 public:
  Remote() = default;
  Remote(const Remote&) = delete;
  Remote& operator=(const Remote&) = delete;
  virtual ~Remote() = default;

  virtual bool is_driver() const = 0;
  // Without `inspect` the files are not text, and a task reads one whole.
  virtual RemoteInput open_input(const std::string& path, const std::string& encoding,
                                 const Inspect& inspect) = 0;
  virtual std::unique_ptr<Destination> open_directory(const std::string& path,
                                                      const std::string& extension,
                                                      bool is_plain_text) = 0;
};

inline void require_local(const Environment& environment, std::string_view what,
                          std::string_view instead) {
  if (environment.remote() == nullptr) return;
  throw UsageError(message("a cluster cannot ", what, ": ", instead));
}

inline void require_local_output(const Environment& environment, std::string_view what) {
  require_local(environment, message("write to ", what),
                "each task writes a part, so use Output::directory (--output-dir)");
}

}  // namespace mrjoin::detail

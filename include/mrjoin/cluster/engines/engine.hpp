// What the driver needs of Hadoop or Spark: their files, and one job at a time.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/cluster/process.hpp"
#include "mrjoin/cluster/settings.hpp"
#include "mrjoin/core/compression.hpp"

namespace mrjoin::detail {

struct EngineJob {
  std::vector<std::string> globs{};  // that match the files, and maybe others, which tasks ignore
  std::vector<std::string> files{};
  std::uint64_t split_size = 0;
  std::size_t reducers = 0;
  std::vector<std::string> shipped{};  // local files, for the tasks' working directories
  Command task{};                      // "map" or "reduce" is added to it
  std::string folder{};                // that it makes, for the part files
};

// Failures are there only if the job failed, and a task said why.
struct JobResult {
  std::vector<Note> notes{};
  std::vector<Failure> failures{};
};

class Engine {
 public:
  struct Entry {
    std::string name;
    std::uint64_t size;
    bool is_directory;
  };

  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  // The files that match, and what is in the directories that do. Nothing if none matches.
  virtual std::optional<std::vector<Entry>> list(const std::string& glob) = 0;
  // Of one file after another. Several threads may read at once.
  virtual ByteStreamPtr read(const std::vector<std::string>& files) = 0;
  virtual JobResult run(const EngineJob& job) = 0;
  // What the failed attempts of a job said, if the engine keeps that. A setting can make it pass
  // over them, and call the job a success.
  virtual std::vector<Failure> failures_of(const EngineJob& /*job*/) { return {}; }
  // Makes a job's folder the output, or moves its files into the empty one that `exists`,
  // `_SUCCESS` last.
  virtual void publish(const std::string& folder, const std::string& output, bool exists) = 0;
  // As well as it can, even after a stop request.
  virtual void remove(const std::string& folder) = 0;
};

// A reader that has seen enough is no failure.
inline void print_command(const Command& command) {
  if (!platform::print(shell_text(command) + '\n') && errno != EPIPE) {
    throw IoError("write", "standard output", errno);
  }
}

}  // namespace mrjoin::detail

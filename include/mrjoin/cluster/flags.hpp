// The flags that `cluster::main` takes for itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/stage.hpp"
#include "mrjoin/io/values/parse.hpp"

namespace mrjoin::detail {

enum class EngineKind : std::uint8_t { local, hadoop, spark };

// What the command line says of the cluster.
struct ClusterSettings {
  EngineKind engine = EngineKind::local;
  std::vector<std::string> engine_options{};
  std::string engine_log{};
  std::size_t reducers = 0;
  bool whole_files = false;
  bool dry_run = false;
};

// The driver starts a task with this flag.
inline constexpr std::string_view task_flag = "--mrjoin-task";
inline constexpr std::string_view whole_files_flag = "--whole-files";

inline EngineKind parse_engine(std::string_view name) {
  if (name == "local") return EngineKind::local;
  if (name == "hadoop") return EngineKind::hadoop;
  if (name == "spark") return EngineKind::spark;
  throw UsageError("--runner takes one of local, hadoop, spark, not " + in_quotes(name));
}

inline std::size_t parse_reducers(std::string_view text) {
  std::size_t count = 0;
  if (parse_exactly(text, count) && count >= 1 && count <= max_reducers) return count;
  throw UsageError(message("--reducers takes a whole number from 1 to ", max_reducers, ", not ",
                           in_quotes(text)));
}

// Removes these flags from `args`, which keeps the program's own arguments.
inline ClusterSettings take_cluster_flags(std::vector<std::string>& args) {
  ClusterSettings settings;
  std::vector<std::string> rest;
  std::size_t at = 0;
  const auto value_of = [&](const std::string& flag) -> std::optional<std::string> {
    if (args[at].starts_with(flag + "=")) return args[at].substr(flag.size() + 1);
    if (args[at] != flag) return std::nullopt;
    if (++at == args.size()) throw UsageError(in_quotes(flag) + " needs a value");
    return args[at];
  };
  for (bool ended = false; at < args.size(); ++at) {
    ended |= args[at] == "--";
    if (ended) {  // NOLINT(bugprone-branch-clone)
      rest.push_back(args[at]);
    } else if (const auto name = value_of("--runner")) {
      settings.engine = parse_engine(*name);
    } else if (const auto option = value_of("--engine-option")) {
      settings.engine_options.push_back(*option);
    } else if (const auto file = value_of("--engine-log")) {
      settings.engine_log = *file;
    } else if (const auto count = value_of("--reducers")) {
      settings.reducers = parse_reducers(*count);
    } else if (args[at] == whole_files_flag) {
      settings.whole_files = true;
    } else if (args[at] == "--dry-run") {
      settings.dry_run = true;
    } else {
      rest.push_back(args[at]);
    }
  }
  if (settings.engine == EngineKind::local &&
      (settings.dry_run || !settings.engine_options.empty() || !settings.engine_log.empty())) {
    throw UsageError(
        "--dry-run, --engine-option and --engine-log need --runner hadoop or --runner spark");
  }
  args = std::move(rest);
  return settings;
}

}  // namespace mrjoin::detail

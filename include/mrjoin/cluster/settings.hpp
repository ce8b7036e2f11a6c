#pragma once

#include <cstddef>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/cluster/process.hpp"

namespace mrjoin::detail {

// What the command line says of the cluster.
struct ClusterSettings {
  EngineKind engine = EngineKind::local;
  Command engine_options{};
  std::size_t reducers = 0;
  bool whole_files = false;
  bool dry_run = false;
};

}  // namespace mrjoin::detail

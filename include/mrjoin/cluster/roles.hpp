// The two roles of a program on a cluster. A system that cannot take them runs only locally.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/launch.hpp"
#include "mrjoin/platform/system.hpp"
#include "mrjoin/platform/terminal.hpp"
#ifdef MRJOIN_HAS_POSIX_PROCESSES
#include "mrjoin/cluster/driver/driver.hpp"
#include "mrjoin/cluster/task/task_runner.hpp"
#endif

namespace mrjoin::detail {

#ifdef MRJOIN_HAS_POSIX_PROCESSES

inline std::unique_ptr<Runner> make_driver(const Options& options, const ClusterSettings& settings,
                                           const std::vector<std::string>& args) {
  return std::make_unique<Driver>(options, settings, args);
}

// Returns the exit status of a task that has failed. A task that succeeds throws `Finished`.
inline int run_as_task(const std::string& briefing_file, bool is_map, std::size_t number,
                       const Build& build) {
  platform::ignore_broken_pipes();
  TaskPort port(briefing_file, is_map, number);
  const Assignment assignment(port.briefing(), is_map, number);
  try {
    ShuffleInput received(port);
    cluster::Launch launch(port.briefing().args, [&](Options options) {
      return std::make_unique<TaskRunner>(std::move(options), port, received, assignment);
    });
    build(launch);
    throw UsageError("a task's program ended without running what the driver's ran");
  } catch (const std::exception& error) {
    port.fail(describe_failure(error, port, assignment));
    return 1;
  }
}

#else

[[noreturn]] inline void refuse_clusters() { throw UsageError("Hadoop and Spark need Linux"); }

inline std::unique_ptr<Runner> make_driver(const Options& /*options*/,
                                           const ClusterSettings& /*settings*/,
                                           const std::vector<std::string>& /*args*/) {
  refuse_clusters();
}

inline int run_as_task(const std::string& /*briefing_file*/, bool /*is_map*/,
                       std::size_t /*number*/, const Build& /*build*/) {
  refuse_clusters();
}

#endif

}  // namespace mrjoin::detail

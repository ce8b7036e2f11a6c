#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/driver/driver.hpp"
#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/main.hpp"
#include "mrjoin/cluster/task/task_runner.hpp"

namespace mrjoin {
namespace detail {

inline void run_as_driver(std::vector<std::string> args, const Build& build) {
  const ClusterSettings settings = take_cluster_flags(args);
  cluster::Launch launch(args, [&](Options options) -> std::unique_ptr<Runner> {
    if (settings.engine == EngineKind::local) {
      return std::make_unique<EngineRunner>(std::move(options));
    }
    return std::make_unique<Driver>(options, settings, args);
  });
  build(launch);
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

}  // namespace detail

namespace cluster {

MRJOIN_INLINE int main(int argc, char** argv, const detail::Build& build) {
  const std::string_view program(argv[0]);
  const auto fail = [&](int status, std::string_view cause) {
    detail::platform::print_error(
        detail::message(program.substr(program.rfind('/') + 1), ": ", cause, "\n"));
    return status;
  };
  try {
    std::vector<std::string> args(argv + 1, argv + argc);
    if (args.size() == 4 && args[0] == detail::task_flag) {
      return detail::run_as_task(args[1], args[2] == "map", std::stoul(args[3]), build);
    }
    detail::run_as_driver(std::move(args), build);
    return 0;
  } catch (const detail::Finished&) {
    return 0;
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, detail::message("out of memory; lower ", detail::Option::memory.in_library));
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace cluster

}  // namespace mrjoin

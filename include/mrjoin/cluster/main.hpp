// One program for this machine, for Hadoop and for Spark. On a cluster it is also its own task.
#pragma once

#include <csignal>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/driver.hpp"
#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/task_runner.hpp"
#include "mrjoin/join.hpp"

namespace mrjoin {
namespace detail {
using MakeRunner = std::function<std::unique_ptr<Runner>(Options)>;
}

namespace cluster {

// What `main` gives the program.
class Launch {
 public:
  Launch(std::vector<std::string> args, detail::MakeRunner make)
      : args_(std::move(args)), make_(std::move(make)) {}

  // Without the program's name, and without the flags that `main` took.
  const std::vector<std::string>& args() const { return args_; }

  // What to run a job or a join on. Only the first call's options count. On a cluster `memory` is
  // that of each task (default: 256 MiB), and `split_size` a map task's share (default: 128 MiB).
  Runner& runner(Options options = {}) {
    if (!runner_) runner_ = make_(std::move(options));
    return *runner_;
  }

 private:
  std::vector<std::string> args_;
  detail::MakeRunner make_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace cluster

namespace detail {

using Build = std::function<void(cluster::Launch&)>;

inline void run_as_driver(std::vector<std::string> args, const Build& build) {
  const ClusterSettings settings = take_cluster_flags(args);
  cluster::Launch launch(args, [&](Options options) -> std::unique_ptr<Runner> {
    if (settings.engine == EngineKind::local) {
      return std::make_unique<LocalRunner>(std::move(options));
    }
    return std::make_unique<Driver>(options, settings, args);
  });
  build(launch);
}

// Returns the exit status, unless it is done, which throws `Finished`.
inline int run_as_task(const std::string& plan_file, bool is_map, const Build& build) {
  std::signal(SIGPIPE, SIG_IGN);
  TaskPort port(plan_file, is_map);
  std::optional<Assignment> assignment;
  try {
    port.receive();
    assignment = find_assignment(port);
    if (!assignment) return 0;
    cluster::Launch launch(port.plan().args, [&](Options options) {
      return std::make_unique<TaskRunner>(std::move(options), port, *assignment);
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

// Calls `build`, which makes one job or join and runs it on `launch.runner()`. It prints what that
// throws, and returns the exit status: 0 done, 1 failed, 2 wrong usage. It takes these flags:
//
//   --runner local|hadoop|spark
//   --engine-option WORD   one more argument for the engine's commands
//   --reducers N           for a join; a Job has its own `reducers`
//   --whole-files          one task for each file, which suits quoted line breaks
//   --dry-run              print the commands that would submit the work
//
// On a cluster `build` runs again in every task, as far as its call of `run`. So up to there it may
// depend on nothing but `launch.args()`, and should do nothing but build.
inline int main(int argc, char** argv, const detail::Build& build) {
  const std::string_view program(argv[0]);
  const auto fail = [&](int status, std::string_view cause) {
    std::fputs(detail::message(program.substr(program.rfind('/') + 1), ": ", cause, "\n").c_str(),
               stderr);
    return status;
  };
  try {
    std::vector<std::string> args(argv + 1, argv + argc);
    if (args.size() == 3 && args[0] == detail::task_flag) {
      return detail::run_as_task(args[1], args[2] == "map", build);
    }
    detail::run_as_driver(std::move(args), build);
    return 0;
  } catch (const detail::Finished&) {
    return 0;
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory; lower --memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace cluster
}  // namespace mrjoin

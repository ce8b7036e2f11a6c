// One program for this machine, for Hadoop and for Spark. On a cluster it is also its own task.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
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

  // Returns the arguments, without the program's name and the flags that `main` took.
  const std::vector<std::string>& args() const { return args_; }

  // Returns the runner for a job or a join. Only the first call's options count. On a cluster
  // `memory` is that of each task (default: 256 MiB), and `split_size` is the input of each map
  // task (default: 128 MiB).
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
int main(int argc, char** argv, const detail::Build& build);

}  // namespace cluster
}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/cluster/main-inl.hpp"
#endif

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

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

// Unwinds the user's code once this process has done its part. It is not a std::exception, so it
// passes users' handlers.
struct Finished {};

}  // namespace detail

}  // namespace mrjoin

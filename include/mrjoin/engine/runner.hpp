#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/distributed_cache.hpp"
#include "mrjoin/engine/stage.hpp"
#include "mrjoin/engine/workers.hpp"

namespace mrjoin {

class JoinState;

namespace detail {

// What only the engine uses of a `Runner`.
class RunnerBase {
 public:
  explicit RunnerBase(Options options) : environment_(std::move(options)) {}
  RunnerBase(const RunnerBase&) = delete;
  RunnerBase& operator=(const RunnerBase&) = delete;
  virtual ~RunnerBase() = default;

  // Calls `work` on as many of this process's workers as there are splits to share.
  // `bytes` is what progress is measured against; a step of none is not shown.
  void execute(std::size_t splits, std::uint64_t bytes, const Work& work) {
    Workers(environment_, bytes > 0 ? ++steps_ : steps_, bytes).run(splits, work);
  }

  // As `execute`, for the step that writes the output.
  virtual void finish(const Upstream& /*upstream*/, std::size_t splits, std::uint64_t bytes,
                      const Work& work) {
    execute(splits, bytes, work);
  }

  // Only without shared memory: one process gives all of a dataset to `add`, and all others get a
  // copy of what that leaves in `digest`.
  virtual void digest(const Dataset& /*dataset*/, const Sink& /*add*/, std::span<char> /*digest*/) {
  }

  // Makes the state in the driver the sum of those in all tasks.
  virtual void gather(const std::shared_ptr<JoinState>& /*state*/) {}

  virtual void add_cache_file(const std::string& entry) {
    const auto [file, name] = parse_cache_entry(entry);
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0) throw IoError("open", file, errno);
    environment_.declare_input(status, file);
    cache_.add_file(name, file);
  }

  Environment& environment() { return environment_; }
  DistributedCache& cache() { return cache_; }

 protected:
  Environment environment_;
  DistributedCache cache_;
  std::size_t steps_ = 0;
};

}  // namespace detail

// Where the stages of one run happen. It outlives the datasets that it returns.
class Runner : public detail::RunnerBase {
 public:
  using RunnerBase::RunnerBase;

  // On a cluster the stage may be put off until its dataset is measured or read.
  virtual DatasetPtr run(Stage stage) = 0;
  // If not, each task is a process of its own, and a dataset can be read only in a task.
  bool shares_memory() const { return environment_.remote() == nullptr; }
};

}  // namespace mrjoin

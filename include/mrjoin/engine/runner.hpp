#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/distributed_cache.hpp"
#include "mrjoin/engine/stage.hpp"
#include "mrjoin/engine/workers.hpp"

namespace mrjoin {

// Where the stages of one run happen. It outlives the datasets that it returns.
class Runner {
 public:
  explicit Runner(Options options) : environment_(std::move(options)) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  virtual DatasetPtr run(Stage stage) = 0;

  // The rest is for the engine.

  // Calls `work` on as many of this process's workers as there are splits to share.
  // `bytes` is what progress is measured against; a step of none is not shown.
  void execute(std::size_t splits, std::uint64_t bytes, const detail::Work& work) {
    detail::Workers(environment_, bytes > 0 ? ++steps_ : steps_, bytes).run(splits, work);
  }

  detail::Environment& environment() { return environment_; }
  DistributedCache& cache() { return cache_; }

 private:
  detail::Environment environment_;
  DistributedCache cache_;
  std::size_t steps_ = 0;
};

}  // namespace mrjoin

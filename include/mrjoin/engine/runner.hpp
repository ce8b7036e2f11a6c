#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/memory_reservation.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/stage.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

namespace detail {

class EngineRunner;

// Runs a sorted stage. `hashed` is the number of partitions, unless they are ranges.
MRJOIN_ON_DEMAND DatasetPtr run_sorted_stage(EngineRunner& runner, Stage& stage,
                                             std::size_t hashed);
using RunSorted = DatasetPtr (*)(EngineRunner&, Stage&, std::size_t);

}  // namespace detail

// Runs the stages of one run of a pipeline. It outlives the datasets and reservations that it
// returns.
class Runner : public detail::Interface {
 public:
  // Where tasks share no memory, the stage may be put off until its dataset is measured or read.
  template <detail::OnDemand...>
  DatasetPtr run(Stage stage) {
    return store(std::move(stage), detail::run_sorted_stage);
  }

  // If this is false, each task is a process of its own, and a dataset can be read only in a task.
  virtual bool shares_memory() const = 0;

  // Returns a path at which this process can open a file by itself, such as for a `LookupFile`. On
  // a cluster, the file comes from the engine's file system, through the distributed cache.
  virtual std::string local_path(const Path& path) = 0;

  // Returns an empty reservation, from the half of the budget that is for hash tables and stored
  // records.
  virtual MemoryReservation reservation() = 0;

 private:
  friend class detail::EngineRunner;  // the only direct subclass

  Runner() = default;

  // A caller with an unsorted stage passes null for `sort`, so that its program compiles no sorter.
  virtual DatasetPtr store(Stage stage, detail::RunSorted sort) = 0;
};

}  // namespace mrjoin

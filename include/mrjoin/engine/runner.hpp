#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/memory/memory_reservation.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/join_tally.hpp"
#include "mrjoin/engine/stage.hpp"
#include "mrjoin/io/input/item_batch.hpp"

namespace mrjoin {

class Runner;

namespace detail {

class CacheStore;

using Work = FunctionRef<void(Task&)>;

// `hashed` is the number of partitions, unless they are ranges.
MRJOIN_ON_DEMAND DatasetPtr run_sorted_stage(Runner& runner, Stage& stage, std::size_t hashed);
using RunSorted = DatasetPtr (*)(Runner&, Stage&, std::size_t);

}  // namespace detail

// Where the stages of one run happen. It outlives the datasets and reservations that it returns.
class Runner : public detail::Interface {
 public:
  // Where tasks share no memory, the stage may be put off until its dataset is measured or read.
  template <detail::OnDemand...>
  DatasetPtr run(Stage stage) {
    return store(std::move(stage), detail::run_sorted_stage);
  }
  // If not, each task is a process of its own, and a dataset can be read only in a task.
  virtual bool shares_memory() const = 0;
  // An empty share of the half of the budget that is for tables and stored records.
  virtual MemoryReservation reservation() = 0;

  // The rest is for the engine.

  // As `run`. With an unsorted stage `sort` may be null, and then a program has no sorter to
  // compile.
  virtual DatasetPtr store(Stage stage, detail::RunSorted sort) = 0;

  virtual detail::Environment& environment() = 0;
  virtual detail::Storage& storage() = 0;
  virtual detail::CacheStore& cache() = 0;
  virtual void add_cache_file(const std::string& entry) = 0;

  // Calls `work` on as many of this process's workers as there are splits to share.
  // `bytes` is what progress is measured against; a pass of none is not shown.
  virtual void execute(std::size_t splits, std::uint64_t bytes, detail::Work work) = 0;
  // As `execute`, for the pass that writes the output, wherever its tasks run.
  virtual void finish(const detail::Lineage& /*lineage*/, std::size_t splits, std::uint64_t bytes,
                      detail::Work work) {
    execute(splits, bytes, work);
  }

  // These four matter only where tasks share no memory.

  // Throws a UsageError that says what cannot be done, and what to do instead.
  virtual void require_shared_memory(std::string_view /*what*/, std::string_view /*instead*/) {}
  // So that every process that will read a dataset of about this size gets a partition.
  virtual std::size_t fewest_partitions(std::uint64_t /*bytes*/) const { return 1; }
  // One process gives all of a dataset to `add`, and all others get a copy of what that leaves in
  // `digest`.
  virtual void digest(const Dataset& /*dataset*/, const Sink& /*add*/, std::span<char> /*digest*/) {
  }
  // The process that reports gets the sum of all tasks' tallies. The keeper lasts until the run's
  // end.
  virtual void sum_over_tasks(detail::TallyKeeper& /*keeper*/) {}
};

}  // namespace mrjoin

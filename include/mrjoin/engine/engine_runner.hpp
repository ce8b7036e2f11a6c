// A `Runner` as the engine sees it. It runs everything on this process's threads. A runner whose
// tasks are other processes overrides the virtual functions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/engine/cache/cache_store.hpp"
#include "mrjoin/engine/join_tally.hpp"
#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/engine/pass_log.hpp"
#include "mrjoin/engine/runner.hpp"
#include "mrjoin/engine/spreading.hpp"
#include "mrjoin/engine/workers.hpp"
#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin::detail {

class EngineRunner : public Runner {
 public:
  explicit EngineRunner(Options options)
      : environment_(std::move(options)), storage_(environment_), passes_(environment_) {}

  Environment& environment() { return environment_; }
  const Resources& resources() const { return environment_.resources(); }
  Budget& budget() { return environment_.budget(); }
  CacheStore& cache() { return cache_; }
  PassLog& passes() { return passes_; }
  MemoryReservation reservation() final { return MemoryReservation(budget()); }

  // Calls `work` on as many of this process's workers as can read the source at once.
  void run_pass(const Properties& source, Work work) {
    passes_.run_pass(passes_.steps_of(source.lineage), source.size,
                     [&] { return run_workers(environment_, source.useful_workers, work); });
  }

  // Calls `work` on up to `splits` workers. The report counts that as a part of the last pass.
  void execute(std::size_t splits, Work work) {
    passes_.continue_pass([&] { return run_workers(environment_, splits, work); });
  }

  // Calls `work(task, index)` for each index below `count`, as `execute` does.
  void parallel_for(std::size_t count, FunctionRef<void(Task&, std::size_t)> work) {
    execute(count, [&](Task& task) {
      while (const auto index = task.next_split(count)) work(task, *index);
    });
  }

  // Gives each batch of each input to `add(writer, task, batch)`, and returns the writers. Each
  // worker gets one writer from `make` when it first has something to write.
  template <class Writer, class Make, class Add>
  [[gnu::cold]] std::vector<std::unique_ptr<Writer>> fill_writers(Stage& stage, Make make,
                                                                  Add add) {
    std::vector<std::unique_ptr<Writer>> writers;
    for (SourcePtr& input : stage.inputs) {
      const Properties source = input->properties();
      writers.resize(std::max(writers.size(), workers_for(environment_, source.useful_workers)));
      run_pass(source, [&](Task& task) {
        std::unique_ptr<Writer>& writer = writers[task.worker()];
        std::uint64_t rows = 0;
        input->read(task, [&](Batch batch) {
          if (!writer) writer = make();
          rows += batch.size();
          add(*writer, task, batch);
        });
        pass_of(task).rows += rows;
      });
      input.reset();  // this frees its hash tables and spill files
    }
    std::erase(writers, nullptr);
    return writers;
  }

  std::string local_path(const Path& path) final { return storage().local_path(path); }

  DatasetPtr store(Stage stage, RunSorted sort) override {
    return store_here(std::move(stage), sort);
  }

  // Runs a stage in this process, on records that it has already.
  DatasetPtr store_here(Stage stage, RunSorted sort) {
    check(stage);
    budget().expect(size_hint_of(stage));
    const std::size_t partitions = hashed_partitions(stage);
    DatasetPtr stored =
        stage.sorted ? sort(*this, stage, partitions) : run_unsorted(stage, partitions);
    budget().expect(stored->size_hint());  // a mapper may write far more than it reads
    return stored;
  }

  // Runs the pass that writes the output.
  virtual void run_last_pass(const Properties& source, Work work) { run_pass(source, work); }

  virtual Storage& storage() { return storage_; }

  virtual void add_cache_file(const std::string& entry) {
    const auto [file, name] = parse_cache_entry(environment_.files(), entry);
    std::error_code error;
    const FileInfo info = environment_.files().info(file, error);
    throw_if(error, "open", file);
    environment_.declare_input(info, file);
    cache_.add_file(name, file);
  }

  bool shares_memory() const override { return true; }

  // Where tasks share no memory, it throws a UsageError that says what cannot be done, and what to
  // do instead.
  virtual void require_shared_memory(std::string_view /*what*/, std::string_view /*instead*/) {}

  // Returns whether a dataset of about that size should be measured, to see if it fits in memory.
  virtual bool is_worth_measuring(std::uint64_t /*bytes*/) const { return true; }

  // Returns how many partitions of a dataset of about that size keep all processes busy, or 0 if
  // any number will do.
  virtual std::size_t fewest_partitions(std::uint64_t /*bytes*/) const { return 0; }

  // Where tasks cannot read all of a dataset, one process zeroes `digest` and gives the records to
  // `add`, and the others get a copy of the result. Returns false if the tasks must fill it
  // themselves.
  virtual bool broadcast_digest(const Dataset& /*dataset*/, const Sink& /*add*/,
                                std::span<char> /*digest*/) {
    return false;
  }

  // Adds the tallies of other processes' tasks to the keeper, which must last until the run ends.
  virtual void sum_over_tasks(TallyKeeper& /*keeper*/) {}
  // Does the same for any other results. Call both before the first pass.
  virtual void gather_from_tasks(TaskResults& /*results*/) {}

  // Lets the runner spread the hot keys of a join's sides. Call it before the pass that reads both.
  virtual void offer_spreading(const std::shared_ptr<Spreading>& /*spreading*/) {}

  // Where tasks share no memory, it stores a source's records in their order, for the rest of the
  // run. Each call of the result gives them as a new input.
  virtual std::function<SourcePtr()> keep_as_input(const SourcePtr& /*source*/) { return {}; }

 protected:
  std::size_t hashed_partitions(const Stage& stage) const {
    if (stage.partitions > 0) return stage.partitions;
    const std::uint64_t bytes = size_hint_of(stage);
    return std::max(partitions_for(bytes, resources()), fewest_partitions(bytes));
  }

 private:
  static std::uint64_t size_hint_of(const Stage& stage) {
    std::uint64_t bytes = 0;
    for (const SourcePtr& input : stage.inputs) bytes = add_sizes(bytes, input->size_hint());
    return bytes;
  }

  DatasetPtr run_unsorted(Stage& stage, std::size_t partitions) {
    auto writers = fill_writers<PageWriter>(
        stage,
        [&] {
          return std::make_unique<PageWriter>(environment_, partitions, resources().write_memory);
        },
        [](PageWriter& writer, Task& /*task*/, Batch batch) { writer.add_by_hash(batch); });
    parallel_for(writers.size(), [&](Task& /*task*/, std::size_t i) { writers[i]->finish(); });
    return shared_as<Dataset, PagedDataset>(environment_, partitions, std::move(writers));
  }

  Environment environment_;
  Storage storage_;
  CacheStore cache_;
  PassLog passes_;
};

inline EngineRunner& engine_of(Runner& runner) { return static_cast<EngineRunner&>(runner); }

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/engine_runner-inl.hpp"
#endif

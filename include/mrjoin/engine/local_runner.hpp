// Runs stages on this process's threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/engine/runner.hpp"
#include "mrjoin/engine/sorted_dataset.hpp"

namespace mrjoin::detail {

class LocalRunner : public Runner {
 public:
  using Runner::Runner;

  DatasetPtr run(Stage stage) override {
    check(stage);
    return stage.sorted ? sort(stage) : partition(stage);
  }

 protected:
  const Resources& resources() { return environment().resources(); }

  std::size_t hashed_partitions(const Stage& stage) {
    std::uint64_t bytes = 0;
    for (const SourcePtr& input : stage.inputs) bytes = add_sizes(bytes, input->size_hint());
    return stage.partitions > 0 ? stage.partitions : partitions_for(bytes, resources());
  }

 private:
  // Gives each batch of each input to `add(writer, task, batch)`. A worker has one writer, which
  // `make` gives it when it has something to write.
  template <class Writer, class Make, class Add>
  std::vector<std::unique_ptr<Writer>> fill(Stage& stage, Make make, Add add) {
    std::vector<std::unique_ptr<Writer>> writers(resources().workers);
    for (SourcePtr& input : stage.inputs) {
      execute(input->splits(), input->size_hint(), [&](Task& task) {
        std::unique_ptr<Writer>& writer = writers[task.worker()];
        input->read(task, [&](Batch batch) {
          if (!writer) writer = make();
          add(*writer, task, batch);
        });
      });
      input.reset();  // with whatever tables and spill files it holds
    }
    std::erase(writers, nullptr);
    return writers;
  }

  template <class Finish>
  void finish_each(std::size_t count, Finish finish) {
    execute(count, 0, [&](Task& task) {
      while (const auto index = task.next_split(count)) finish(task, *index);
    });
  }

  DatasetPtr partition(Stage& stage) {
    const std::size_t partitions = hashed_partitions(stage);
    auto writers = fill<PageWriter>(
        stage,
        [&] { return std::make_unique<PageWriter>(environment(), partitions, resources().tail); },
        [partitions](PageWriter& writer, Task& task, Batch batch) {
          writer.add(task, batch, [partitions](const Record& each) {
            return partition_of(each.hash, partitions);
          });
        });
    finish_each(writers.size(), [&](Task& task, std::size_t i) { writers[i]->finish(task); });
    return std::make_shared<PagedDataset>(partitions, std::move(writers));
  }

  DatasetPtr sort(Stage& stage) {
    std::vector<std::uint64_t> counts(stage.by_range ? 1 : hashed_partitions(stage));
    std::vector<RunPtr> runs = make_runs(stage, counts);
    std::size_t partitions = counts.size();
    std::vector<std::string> splitters;
    std::uint64_t bytes = 0;
    std::size_t largest_record = 0;
    for (const RunPtr& run : runs) {
      bytes += run->size;
      largest_record = std::max(largest_record, run->largest_record);
    }
    if (stage.by_range) {
      splitters = choose_splitters(
          runs, stage.partitions > 0 ? stage.partitions : ranges_for(bytes, resources()));
      partitions = std::max(stage.partitions, splitters.size() + 1);
    }
    // So few runs that a worker can read all at once, and that their indexes fit. The smallest
    // budgets borrow for those from what the process has beside the budget.
    const std::size_t index_size = (partitions + 1) * sizeof(std::uint64_t);
    const std::size_t available = environment().pool().available() / 4;
    const std::size_t most =
        std::clamp<std::size_t>(std::max(available, mib) / index_size, 1,
                                fan_in(merge_memory(resources()), largest_record));
    while (runs.size() > most) merge_some(runs, most, largest_record, stage.sort_values);
    Reservation index_memory(environment().pool());
    static_cast<void>(index_memory.grow(std::min(runs.size() * index_size, available)));
    std::vector<IndexedRun> indexed(runs.size());
    finish_each(runs.size(), [&](Task& task, std::size_t i) {
      indexed[i].starts = find_starts(*runs[i], partitions, splitters, task);
      indexed[i].run = std::move(runs[i]);
    });
    return std::make_shared<SortedDataset>(stage, partitions, std::move(indexed), std::move(counts),
                                           std::move(index_memory), resources().workers);
  }

  std::vector<RunPtr> make_runs(Stage& stage, std::span<std::uint64_t> counts) {
    const auto sorters = fill<Sorter>(
        stage, [&] { return std::make_unique<Sorter>(stage, counts, resources()); },
        [](Sorter& sorter, Task& task, Batch batch) { sorter.add(task, batch); });
    std::vector<std::vector<RunPtr>> runs(sorters.size());
    finish_each(sorters.size(),
                [&](Task& task, std::size_t i) { runs[i] = sorters[i]->finish(task); });
    std::vector<RunPtr> all;
    for (auto& each : runs) std::move(each.begin(), each.end(), std::back_inserter(all));
    return all;
  }

  // One round towards `most` runs, in which each worker merges some of the smallest.
  void merge_some(std::vector<RunPtr>& runs, std::size_t most, std::size_t largest_record,
                  bool by_value) {
    std::sort(runs.begin(), runs.end(),
              [](const RunPtr& a, const RunPtr& b) { return a->size < b->size; });
    const std::size_t memory = sort_memory(resources());
    const std::size_t excess = runs.size() - most;
    const std::size_t merges = std::min({resources().workers, excess, runs.size() / 2});
    const std::size_t taken =
        std::min({excess + merges, runs.size(), merges * fan_in(memory, largest_record)});
    finish_each(merges, [&](Task& task, std::size_t i) {
      const std::span group(runs.data() + taken * i / merges,
                            runs.data() + taken * (i + 1) / merges);
      RunPtr merged = merge_runs(task, group, by_value, memory, std::make_shared<SpillFile>());
      for (RunPtr& run : group) run.reset();
      group[0] = std::move(merged);
    });
    std::erase(runs, nullptr);
  }
};

}  // namespace mrjoin::detail

// How a sorted stage runs.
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

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/engine/sort/sorted_dataset.hpp"

namespace mrjoin::detail {

// Reads the stage's inputs, and returns the sorted runs of all workers.
template <OnDemand...>
std::vector<SortedRunPtr> make_sorted_runs(EngineRunner& runner, Stage& stage,
                                           std::span<std::uint64_t> counts) {
  const Resources& resources = runner.resources();
  const auto sorters = runner.fill_writers<Sorter<>>(
      stage, [&] { return std::make_unique<Sorter<>>(stage, counts, resources); },
      [](Sorter<>& sorter, Task& task, Batch batch) { sorter.add(task, batch); });
  std::vector<std::vector<SortedRunPtr>> runs(sorters.size());
  runner.parallel_for(sorters.size(),
                      [&](Task& task, std::size_t i) { runs[i] = sorters[i]->finish(task); });
  std::vector<SortedRunPtr> all;
  for (auto& each : runs) std::move(each.begin(), each.end(), std::back_inserter(all));
  return all;
}

// Does one round of merging towards `most` sorted runs. Each worker merges some of the smallest.
template <OnDemand...>
void merge_some(EngineRunner& runner, std::vector<SortedRunPtr>& runs, std::size_t most,
                std::size_t largest_record, bool by_value) {
  MRJOIN_ASSERT(runs.size() > most);
  const Resources& resources = runner.resources();
  std::sort(runs.begin(), runs.end(),
            [](const SortedRunPtr& a, const SortedRunPtr& b) { return a->size < b->size; });
  const std::size_t memory = sort_memory(resources);
  const std::size_t excess = runs.size() - most;
  const std::size_t merges = std::min({resources.workers, excess, runs.size() / 2});
  const std::size_t taken =
      std::min({excess + merges, runs.size(), merges * fan_in(memory, largest_record)});
  runner.parallel_for(merges, [&](Task& task, std::size_t i) {
    const std::span group(runs.data() + taken * i / merges, runs.data() + taken * (i + 1) / merges);
    SortedRunPtr merged = merge_runs(task, group, by_value, memory, new_run_file(task));
    for (SortedRunPtr& run : group) run.reset();
    group[0] = std::move(merged);
  });
  std::erase(runs, nullptr);
}

MRJOIN_ON_DEMAND DatasetPtr run_sorted_stage(EngineRunner& runner, Stage& stage,
                                             std::size_t hashed) {
  const Resources& resources = runner.resources();
  std::vector<std::uint64_t> counts(stage.by_range ? 1 : hashed);
  std::vector<SortedRunPtr> runs = make_sorted_runs(runner, stage, counts);
  std::size_t partitions = counts.size();
  std::vector<std::string> splitters;
  std::uint64_t bytes = 0;
  std::size_t largest_record = 0;
  for (const SortedRunPtr& run : runs) {
    bytes += run->size;
    largest_record = std::max(largest_record, run->largest_record);
  }
  Budget& budget = runner.budget();
  budget.expect(bytes);
  if (stage.by_range) {
    splitters = choose_splitters(
        runs, stage.partitions > 0 ? stage.partitions : ranges_for(bytes, resources));
    partitions = std::max(stage.partitions, splitters.size() + 1);
  }
  // Merge until one worker can read all sorted runs at once, and their indexes fit. Under a small
  // budget the indexes may take 1 MiB beyond it.
  const std::size_t index_size = (partitions + 1) * sizeof(std::uint64_t);
  MemoryReservation index_memory = runner.reservation();
  const std::size_t available = budget.free / 4;
  const std::size_t most = std::clamp<std::size_t>(std::max(available, mib) / index_size, 1,
                                                   fan_in(merge_memory(resources), largest_record));
  while (runs.size() > most) merge_some(runner, runs, most, largest_record, stage.sort_values);
  static_cast<void>(index_memory.grow(std::min(runs.size() * index_size, available)));
  std::vector<IndexedRun> indexed(runs.size());
  runner.parallel_for(runs.size(), [&](Task& task, std::size_t i) {
    indexed[i].starts = find_starts(*runs[i], partitions, splitters, task);
    indexed[i].run = std::move(runs[i]);
  });
  return shared_as<Dataset, SortedDataset<>>(stage, partitions, std::move(indexed),
                                             std::move(counts), std::move(index_memory),
                                             runner.environment());
}

}  // namespace mrjoin::detail

// Runs stages on this process's threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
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
    const std::size_t partitions = stage.by_range ? 1 : hashed_partitions(stage);
    const auto sorters = fill<Sorter>(
        stage, [&] { return std::make_unique<Sorter>(stage, partitions, resources()); },
        [](Sorter& sorter, Task& task, Batch batch) { sorter.add(task, batch); });
    std::vector<std::vector<RunPtr>> runs(sorters.size());
    finish_each(sorters.size(), [&](Task& task, std::size_t i) {
      runs[i] = sorters[i]->finish(task, sorters.size());
    });
    std::vector<RunPtr> all;
    for (auto& each : runs) std::move(each.begin(), each.end(), std::back_inserter(all));
    return std::make_shared<SortedDataset>(stage, partitions, std::move(all), resources());
  }
};

}  // namespace mrjoin::detail

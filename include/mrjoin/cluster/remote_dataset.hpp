// The result of a stage on a cluster. Only a task that reads it has any of its records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/stage.hpp"

namespace mrjoin::detail {

// A source's lineage, by the numbers that every process gives its inputs and datasets.
struct Upstream {
  std::vector<std::size_t> inputs{};
  std::vector<std::size_t> partitioned{};
  std::vector<std::size_t> broadcast{};
};

// What is remembered of one pass after its source is gone.
struct Pass {
  std::size_t number;
  Upstream upstream;
  std::uint64_t size_hint;
  std::vector<std::string> steps;  // for the report
};

class RemoteDataset final : public Dataset {
 public:
  // `measure` gives the extent of all partitions.
  RemoteDataset(std::size_t number, const Stage& stage, std::size_t partitions,
                std::vector<Pass> passes, std::function<Extent()> measure)
      : number_(number),
        stage_(stage),
        has_own_reducers_(stage.sorted && (stage.partitions > 0 || stage.by_range)),
        passes_(std::move(passes)),
        measure_(std::move(measure)) {
    stage_.inputs.clear();
    stage_.partitions = partitions;
    // Its size is that of its inputs, since measuring would take a job.
    properties_.size = 0;
    for (const Pass& pass : passes_) properties_.size = add_sizes(properties_.size, pass.size_hint);
    properties_.ordered = stage.by_range;
    properties_.sorted = stage.sorted;
    properties_.hash_partitions = stage.sorted ? 0 : partitions;
  }

  std::size_t splits() const override { return stage_.partitions; }

  // Until the dataset is loaded, each partition is taken to have an even portion.
  Extent extent(std::size_t partition) const override {
    if (local_) return local_->extent(partition);
    const Extent all = measure_();
    const auto portion = [&](std::uint64_t count) {
      return count / splits() + (partition < count % splits() ? 1 : 0);
    };
    return {portion(all.records), portion(all.bytes), portion(all.bytes)};
  }

  std::unique_ptr<PageReader> pages(std::size_t partition, Task& task) const override {
    if (!local_) {
      throw UsageError(
          "on a cluster, a strategy can read a dataset only through join_partitions or a stage");
    }
    return pages_of(*local_, partition, task);
  }

  std::size_t number() const { return number_; }
  // Returns the stage without its inputs.
  const Stage& stage() const { return stage_; }
  // Returns whether each partition is a reducer and a part file, rather than only a unit of work.
  bool has_own_reducers() const { return has_own_reducers_; }
  // Returns a pass for each input of the stage.
  const std::vector<Pass>& passes() const { return passes_; }
  void load(DatasetPtr local) { local_ = std::move(local); }

 private:
  std::size_t number_;
  Stage stage_;
  bool has_own_reducers_;
  std::vector<Pass> passes_;
  std::function<Extent()> measure_;
  DatasetPtr local_;
};

}  // namespace mrjoin::detail

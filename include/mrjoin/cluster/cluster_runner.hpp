// What the driver and a task must do alike, so that they build the same pipeline.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/cluster/cluster_storage.hpp"
#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/cluster/remote_dataset.hpp"
#include "mrjoin/engine/engine_runner.hpp"

namespace mrjoin::detail {

// Returns the default number of reducers for an input of that size.
inline std::size_t reducers_for(std::uint64_t bytes) {
  return std::min<std::size_t>(bytes / (256 * mib) + 1, max_reducers);
}

class ClusterRunner : public EngineRunner {
 public:
  // `reducers` is the number that the user has asked for, or 0.
  ClusterRunner(Options options, std::size_t reducers)
      : EngineRunner(for_a_task(std::move(options))), reducers_(reducers) {}

  bool shares_memory() const final { return false; }

  void require_shared_memory(std::string_view what, std::string_view instead) final {
    refuse_on_cluster(what, instead);
  }

  std::size_t fewest_partitions(std::uint64_t bytes) const final {
    const std::size_t unit = std::max<std::size_t>(reducers_, 1);
    return (reducers_for(bytes) + unit - 1) / unit * unit;
  }

  // Measuring takes a job of its own.
  bool is_worth_measuring(std::uint64_t bytes) const final {
    return bytes / 8 <= resources().budget;
  }

  void sum_over_tasks(TallyKeeper& keeper) final { joins_.push_back(&keeper); }
  void gather_from_tasks(TaskResults& results) final {
    if (pass_count_ > 0) {
      throw UsageError(
          "a cluster's runner does one run: make the first job or join an Input of the next");
    }
    results_.push_back(&results);
  }
  void offer_spreading(const std::shared_ptr<Spreading>& spreading) final {
    spreadings_.push_back(spreading);
  }

 protected:
  // Returns the total extent of a dataset. The driver runs the dataset's passes for that, and a
  // task reads the answer from its briefing.
  virtual Extent measure(const RemoteDataset& dataset) = 0;

  // Every dataset of a cluster's run is a remote one.
  static std::size_t number_of(const Source& dataset) {
    return static_cast<const RemoteDataset&>(dataset).number();
  }

  // Numbers the next pass, and notes what it reads.
  Pass next_pass(const Properties& source) {
    const Lineage& lineage = source.lineage;
    if (lineage.inputs.empty() && lineage.partitioned.empty()) {
      throw UsageError(
          "a cluster cannot run a Source of your own: derive it from SourceFilter, or use "
          "join_partitions");
    }
    Upstream upstream{lineage.inputs};
    for (const Source* each : lineage.partitioned) upstream.partitioned.push_back(number_of(*each));
    for (const Source* each : lineage.broadcast) upstream.broadcast.push_back(number_of(*each));
    return {pass_count_++, std::move(upstream), source.size, passes().steps_of(lineage)};
  }

  // Numbers a stage's dataset and its passes, but runs nothing.
  std::shared_ptr<RemoteDataset> declare(const Stage& stage) {
    check(stage);
    std::vector<Pass> reads;
    reads.reserve(stage.inputs.size());
    for (const SourcePtr& input : stage.inputs) {
      reads.push_back(next_pass(input->properties()));
    }
    const std::size_t number = datasets_.size();
    const std::size_t partitions =
        stage.by_range ? std::max<std::size_t>(stage.partitions, 1) : hashed_partitions(stage);
    return datasets_.emplace_back(
        std::make_shared<RemoteDataset>(number, stage, partitions, std::move(reads),
                                        [this, number] { return measure(*datasets_[number]); }));
  }

  RemoteDataset& dataset(std::size_t number) const { return *datasets_[number]; }

  static bool needs_splitters(const RemoteDataset& dataset) {
    return dataset.stage().by_range && dataset.splits() > 1;
  }

  // Returns how a join may spread the two datasets that a pass reads, or null.
  Spreading* spreading_for(const Upstream& upstream) const {
    for (const std::shared_ptr<Spreading>& each : spreadings_) {
      const std::vector numbers{number_of(*each->sides[0]), number_of(*each->sides[1])};
      if (numbers == upstream.partitioned) return each.get();
    }
    return nullptr;
  }

  // Returns the source of an input that `keep_as_input` has made. Only its task has a stream.
  static SourcePtr kept_pages(std::size_t input, const Pass& pass, ByteStreamPtr stream) {
    return std::make_shared<PageSource>(
        std::move(stream),
        Properties{.size = pass.size_hint, .ordered = true, .lineage = {.inputs = {input}}});
  }

  std::vector<TallyKeeper*> joins_;
  std::vector<TaskResults*> results_;

 private:
  // The driver plans with a task's resources, not with its own machine's.
  static Options for_a_task(Options options) {
    // With a JVM beside it, this fits the 1 GiB that Hadoop gives a container by default.
    if (options.memory == 0) options.memory = 256 * mib;
    options.threads = 1;
    // A task shows that it is alive after each such piece, which is in time even for a slow mapper.
    options.split_size = 64 * kib;
    return options;
  }

  std::size_t reducers_;
  std::size_t pass_count_ = 0;
  std::vector<std::shared_ptr<Spreading>> spreadings_;
  std::vector<std::shared_ptr<RemoteDataset>> datasets_;
};

}  // namespace mrjoin::detail

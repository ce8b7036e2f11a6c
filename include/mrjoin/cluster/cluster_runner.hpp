// What the driver and a task must do alike, so that they build the same pipeline.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/cluster/plan.hpp"
#include "mrjoin/cluster/remote_dataset.hpp"
#include "mrjoin/engine/local_runner.hpp"
#include "mrjoin/io/remote.hpp"

namespace mrjoin::detail {

class ClusterRunner : public LocalRunner, public Remote {
 public:
  ClusterRunner(Options options, std::size_t reducers)
      : LocalRunner(for_a_task(std::move(options))) {
    environment().join_cluster(*this, reducers);
  }

 protected:
  // All its passes have run.
  virtual Extent measure(const RemoteDataset& dataset) = 0;

  Pass next_pass(Upstream upstream, std::uint64_t size_hint) {
    if (!upstream.input && upstream.partitioned.empty()) {
      throw UsageError(
          "a cluster cannot run a Source of your own: derive it from SourceFilter, or use "
          "join_partitions");
    }
    return {passes_++, std::move(upstream), size_hint};
  }

  std::shared_ptr<RemoteDataset> declare(const Stage& stage) {
    check(stage);
    std::vector<Pass> passes;
    passes.reserve(stage.inputs.size());
    for (const SourcePtr& input : stage.inputs) {
      passes.push_back(next_pass(input->upstream(), input->size_hint()));
    }
    const std::size_t number = datasets_.size();
    const std::size_t partitions =
        stage.by_range ? std::max<std::size_t>(stage.partitions, 1) : hashed_partitions(stage);
    return datasets_.emplace_back(
        std::make_shared<RemoteDataset>(number, stage, partitions, std::move(passes),
                                        [this, number] { return measure(*datasets_[number]); }));
  }

  RemoteDataset& dataset(std::size_t number) const { return *datasets_[number]; }

  static bool needs_splitters(const RemoteDataset& dataset) {
    return dataset.stage().by_range && dataset.splits() > 1;
  }

  static RemoteInput describe(const ClusterInput& input, std::size_t number) {
    RemoteInput described{.upstream = {.input = number}, .size_hint = input.size_hint};
    if (input.first_layout) {
      described.first =
          TextFile{{}, input.first_name, std::make_shared<const Layout>(*input.first_layout)};
    }
    return described;
  }

  std::vector<std::shared_ptr<JoinState>> joins_;

 private:
  // The driver plans with a task's resources, not with its own machine's.
  static Options for_a_task(Options options) {
    // With a JVM beside it, this fits the 1 GiB that Hadoop gives a container by default.
    if (options.memory == 0) options.memory = 256 * mib;
    options.threads = 1;
    options.progress = {};
    return options;
  }

  std::size_t passes_ = 0;
  std::vector<std::shared_ptr<RemoteDataset>> datasets_;
};

}  // namespace mrjoin::detail

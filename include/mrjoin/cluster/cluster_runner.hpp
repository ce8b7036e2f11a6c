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
#include "mrjoin/cluster/remote_dataset.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/io/files/storage.hpp"

namespace mrjoin::detail {

// Returns the default number of reducers for an input of that size.
inline std::size_t reducers_for(std::uint64_t bytes) {
  return std::min<std::size_t>(bytes / (256 * mib) + 1, max_reducers);
}

class ClusterRunner : public EngineRunner, private Storage {
 public:
  // `reducers` is the number that the user has asked for, or 0.
  ClusterRunner(Options options, std::size_t reducers)
      : EngineRunner(for_a_task(std::move(options))),
        Storage(EngineRunner::environment()),
        reducers_(reducers) {}

  using EngineRunner::environment;

  bool shares_memory() const final { return false; }
  Storage& storage() final { return *this; }

  void require_shared_memory(std::string_view what, std::string_view instead) final {
    throw UsageError(message("a cluster cannot ", what, ": ", instead));
  }

  std::size_t fewest_partitions(std::uint64_t bytes) const final {
    return std::max(reducers_, reducers_for(bytes));
  }

  // Measuring takes a job of its own.
  bool is_worth_measuring(std::uint64_t bytes) const final {
    return bytes / 8 <= resources().budget;
  }

  void sum_over_tasks(TallyKeeper& keeper) final { joins_.push_back(&keeper); }

 protected:
  // Returns the total extent of a dataset. The driver runs the dataset's passes for that, and a
  // task reads the answer from its briefing.
  virtual Extent measure(const RemoteDataset& dataset) = 0;
  virtual std::unique_ptr<Destination> open_directory(const Target& target) = 0;
  virtual std::unique_ptr<Destination> open_report(const Target& target) = 0;

  // Every dataset of a cluster's run is a remote one.
  static std::size_t number_of(const Source& dataset) {
    return static_cast<const RemoteDataset&>(dataset).number();
  }

  // Numbers the next pass, and notes what it reads.
  Pass next_pass(const Properties& source) {
    const Lineage& lineage = source.lineage;
    if (!lineage.listing && lineage.partitioned.empty()) {
      throw UsageError(
          "a cluster cannot run a Source of your own: derive it from SourceFilter, or use "
          "join_partitions");
    }
    Upstream upstream{lineage.listing};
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

  static Listing describe(const ClusterInput& input, std::size_t number) {
    Listing listing{.number = number, .size_hint = input.size_hint};
    if (input.first_layout) {
      const ClusterFile& first = input.files[input.first_file];
      listing.first = std::make_shared<const TextFile>(TextFile{
          first.described(), first.name, std::make_shared<const Layout>(*input.first_layout)});
    }
    return listing;
  }

  std::vector<TallyKeeper*> joins_;

 private:
  std::string first_bytes(const std::string& /*path*/) final { return {}; }
  void require_local(std::string_view what) final { require_shared_memory(what, "run it locally"); }

  std::unique_ptr<Destination> open(const Target& target) final {
    if (!target.local_format.empty()) {
      require_shared_memory("write " + target.local_format, "write text or a SequenceFile");
    }
    if (target.kind == Target::report) return open_report(target);
    if (target.kind != Target::directory) {
      const std::string_view destination = target.kind == Target::file        ? "one file"
                                           : target.kind == Target::container ? "a container"
                                           : target.kind == Target::callback
                                               ? "a callback"
                                               : "a pipe or standard output";
      require_shared_memory(message("write to ", destination),
                            message("each task writes a part, so use ", Option::output_dir));
    }
    return open_directory(target);
  }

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
  std::vector<std::shared_ptr<RemoteDataset>> datasets_;
};

}  // namespace mrjoin::detail

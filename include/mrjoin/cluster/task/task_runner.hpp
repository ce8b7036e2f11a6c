// The runner of a task. It replays the driver's decisions up to its own pass, does that pass with
// the code of a local run, and ends.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/cluster_runner.hpp"
#include "mrjoin/cluster/task/page_file.hpp"
#include "mrjoin/cluster/task/router.hpp"
#include "mrjoin/cluster/task/task_storage.hpp"

namespace mrjoin::detail {

class TaskRunner final : public ClusterRunner {
 public:
  // The port and what it has received must outlive the runner.
  TaskRunner(Options options, TaskPort& port, ShuffleInput& received, Assignment assignment)
      : ClusterRunner(within_task(std::move(options), port), port.briefing().reducers),
        port_(port),
        received_(received),
        briefing_(port.briefing()),
        assignment_(assignment),
        note_{assignment.pass, port.is_map(), port.number(), received.map_tasks, received.digests},
        storage_(environment(), port, assignment_, note_),
        shuffled_(port) {}

  Storage& storage() override { return storage_; }

  void add_cache_file(const std::string& entry) override {
    for (std::size_t i = 0; i < briefing_.cache_files.size(); ++i) {
      if (briefing_.cache_files[i].first == entry) {
        return cache().add_file(briefing_.cache_files[i].second, briefing_.shipped("cache", i));
      }
    }
    throw_diverged();
  }

  DatasetPtr store(Stage stage, RunSorted /*sort*/) override {
    const std::shared_ptr<RemoteDataset> declared = declare(stage);
    if (declared->number() >= briefing_.datasets.size()) throw_diverged();
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      const Pass& pass = declared->passes()[i];
      if (pass.number != assignment_.pass) continue;
      const bool reads_pages = assignment_.reads_pages();
      const SourcePtr source =
          reads_pages ? std::make_shared<PageSource>(storage_.open_split()) : stage.inputs[i];
      do_pass(reads_pages ? Upstream{} : pass.upstream,
              [&](Task& task) { fill(*declared, *source, task); });
    }
    return declared;
  }

  bool broadcast_digest(const Dataset& /*dataset*/, const Sink& /*add*/,
                        std::span<char> digest) override {
    const std::string name = briefing_.shipped("digest", digests_++);
    File(local_file_system(), name, OpenMode::read).read_exactly(0, digest);
    return true;
  }

  std::function<SourcePtr()> keep_as_input(const SourcePtr& source) override {
    const Pass pass = next_pass(source->properties());
    if (pass.number == assignment_.pass) {
      do_pass(pass.upstream, [&](Task& task) { store(*source, false, task); });
    }
    return [this, pass] {
      const std::size_t input = storage_.next_input();
      return kept_pages(input, pass, assignment_.input == input ? storage_.open_split() : nullptr);
    };
  }

  void run_last_pass(const Properties& source, Work work) override {
    const Pass pass = next_pass(source);
    if (pass.number != assignment_.pass) throw_diverged();
    do_pass(pass.upstream, work);
  }

 private:
  static Options within_task(Options options, TaskPort& port) {
    // The driver's temporary folder may not exist here, and the engine names one in $TMPDIR.
    options.temp_dir.clear();
    options.progress = [&port](const Progress& progress) { port.show_progress(progress); };
    return options;
  }

  Extent measure(const RemoteDataset& measured) override {
    const DatasetFacts& facts = briefing_.datasets[measured.number()];
    return {facts.records, facts.bytes};
  }

  // Returns a stage that gives a record the same partition in every process.
  Stage local_stage(const RemoteDataset& remote) const {
    Stage stage = remote.stage();
    if (std::exchange(stage.by_range, false)) {
      stage.partitioner = [&splitters = briefing_.datasets[remote.number()].splitters](
                              const Record& record, std::size_t /*partitions*/) {
        return static_cast<std::size_t>(
            std::upper_bound(splitters.begin(), splitters.end(), record.key) - splitters.begin());
      };
    }
    return stage;
  }

  DatasetPtr load(Stage stage, SourcePtr pages) {
    stage.inputs.push_back(std::move(pages));
    return store_here(std::move(stage), run_sorted_stage);
  }

  // Stores the reducer's pages as the local copy of a dataset. With `own_partition`, the
  // partitioner is not asked again, since it might answer differently.
  void load_received(std::size_t number, bool own_partition) {
    Stage stage = local_stage(dataset(number));
    if (own_partition) {
      stage.partitioner = [own = assignment_.part](const Record& /*record*/,
                                                   std::size_t /*partitions*/) { return own; };
    }
    dataset(number).load(load(std::move(stage), received_.pages(label_of(number, Route::home))));
  }

  void load_guests(Spreading& spreading) {
    for (std::size_t spread = 0; spread < 2; ++spread) {
      if (!received_.has(label_of(number_of(*spreading.sides.at(spread)), Route::spread))) continue;
      for (std::size_t side = 0; side < 2; ++side) {
        const std::size_t number = number_of(*spreading.sides.at(side));
        const Stage& whole = dataset(number).stage();
        spreading.guests.at(spread).at(side) =
            load({.partitions = 1, .sorted = whole.sorted, .sort_values = whole.sort_values},
                 received_.pages(label_of(number, side == spread ? Route::spread : Route::copied)));
      }
    }
  }

  [[noreturn]] void do_pass(const Upstream& upstream, Work work) {
    bool one_partition = !upstream.partitioned.empty();
    for (const std::size_t number : upstream.partitioned) {
      one_partition &=
          dataset(number).has_own_reducers() && dataset(number).splits() == briefing_.job.reducers;
    }
    for (const std::size_t number : upstream.broadcast) {
      ByteStreamPtr table = TaskPort::open_shipped(briefing_.shipped("table", number));
      dataset(number).load(
          load(local_stage(dataset(number)), std::make_shared<PageSource>(std::move(table))));
    }
    for (const std::size_t number : upstream.partitioned) load_received(number, one_partition);
    if (Spreading* const spreading = spreading_for(upstream)) load_guests(*spreading);
    const Split* const split = assignment_.split;
    const std::uint64_t bytes = split != nullptr ? split->end - split->start : received_.bytes();
    run_pass({.size = bytes, .useful_workers = 1}, [&](Task& task) {
      if (one_partition) {
        pass_of(task).next_split = assignment_.part;
        pass_of(task).end_split = assignment_.part + 1;
      } else {
        pass_of(task).split_base = assignment_.part << 32U;
      }
      work(task);
      note_.records += pass_of(task).rows;
    });
    if (!briefing_.job.is_sample) conclude();
    send_note();
    throw Finished{};
  }

  void conclude() {
    note_.peak_memory = budget().peak;
    for (TaskResults* const each : results_) note_.results.push_back(each->conclude_task());
    const Counts counts = environment().counts();
    note_.counters.assign(counts.begin(), counts.end());
    note_.warnings = environment().warnings();
    for (const TallyKeeper* join : joins_) note_.joins.push_back(join->tally());
    port_.show_counters(note_);
  }

  bool feeds_reducers() const { return port_.is_map() && briefing_.job.reducers > 0; }

  void send_note() {
    if (feeds_reducers()) return shuffled_.finish(note_);
    for (const std::string& passing : received_.notes) port_.send(Frame::note, passing);
    port_.send(Frame::note, pack(note_));
  }

  // Does this task's part of a stage.
  void fill(const RemoteDataset& into, Source& source, Task& task) {
    if (briefing_.job.is_sample) return sample_keys(source, into.stage(), task, note_);
    if (!feeds_reducers()) return store(source, needs_splitters(into), task);
    Router router(shuffled_, briefing_.job, into.number(), local_stage(into), task);
    source.read(task, [&](Batch batch) { router.add(batch); });
    router.finish();
  }

  void store(Source& source, bool with_samples, Task& task) {
    note_.pages = storage_.part_name();
    store_pages(source, with_samples, task, port_, note_);
  }

  TaskPort& port_;
  ShuffleInput& received_;
  const Briefing& briefing_;
  Assignment assignment_;
  Note note_;
  TaskStorage storage_;
  ShuffleOutput shuffled_;
  std::size_t digests_ = 0;
};

}  // namespace mrjoin::detail

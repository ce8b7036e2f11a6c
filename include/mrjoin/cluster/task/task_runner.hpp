// The runner of a task. It replays the driver's decisions up to its own pass, does that pass with
// the code of a local run, and ends.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/cluster_runner.hpp"
#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/cluster/task/assignment.hpp"
#include "mrjoin/cluster/task/split_stream.hpp"
#include "mrjoin/engine/sort/sorter.hpp"
#include "mrjoin/io/output/file_names.hpp"

namespace mrjoin::detail {

class TaskRunner final : public ClusterRunner {
 public:
  // The port must outlive the runner.
  TaskRunner(Options options, TaskPort& port, Assignment assignment)
      : ClusterRunner(within_task(std::move(options), port), port.briefing().reducers),
        port_(port),
        briefing_(port.briefing()),
        assignment_(assignment),
        note_{assignment.pass, port.is_map(), port.number(), port.map_tasks_heard()} {}

  Listing list(const std::string& path, const TopReader* /*top*/) override {
    const std::size_t number = inputs_++;
    if (number >= briefing_.inputs.size() || briefing_.inputs[number].path != path) diverged();
    Listing listing = describe(briefing_.inputs[number], number);
    if (assignment_.input == number) add_own_split(listing);
    return listing;
  }

  // A task ends before a report is written.
  std::unique_ptr<Destination> open_report(const Target& target) override {
    return open_directory(target);
  }

  std::unique_ptr<Destination> open_directory(const Target& target) override {
    return std::make_unique<OwnPart>(*this, target.extension);
  }

  void add_cache_file(const std::string& entry) override {
    for (std::size_t i = 0; i < briefing_.cache_files.size(); ++i) {
      if (briefing_.cache_files[i].first == entry) {
        return cache().add_file(briefing_.cache_files[i].second, briefing_.shipped("cache", i));
      }
    }
    diverged();
  }

  DatasetPtr store(Stage stage, RunSorted /*sort*/) override {
    const std::shared_ptr<RemoteDataset> declared = declare(stage);
    if (declared->number() >= briefing_.datasets.size()) diverged();
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      const Pass& pass = declared->passes()[i];
      if (pass.number != assignment_.pass) continue;
      SourcePtr source = stage.inputs[i];
      if (assignment_.reads_pages()) source = std::make_shared<PageSource>(open_split());
      const bool shuffles = port_.is_map() && briefing_.job.reducers > 0;
      do_pass(assignment_.reads_pages() ? Upstream{} : pass.upstream, [&](Task& task) {
        shuffles ? shuffle(*source, *declared, task)
                 : store(*source, needs_splitters(*declared), task);
      });
    }
    return declared;
  }

  bool broadcast_digest(const Dataset& /*dataset*/, const Sink& /*add*/,
                        std::span<char> digest) override {
    const std::string name = briefing_.shipped("digest", digests_++);
    File(local_file_system(), name, OpenMode::read).read_exactly(0, digest);
    return true;
  }

  void run_last_pass(const Properties& source, Work work) override {
    const Pass pass = next_pass(source);
    if (pass.number != assignment_.pass) diverged();
    do_pass(pass.upstream, work);
  }

 private:
  // Sends the output to the task's own part file.
  class OwnPart final : public Destination {
   public:
    OwnPart(TaskRunner& runner, std::string extension)
        : runner_(runner), extension_(std::move(extension)) {}
    void begin(std::string_view header, std::size_t /*parts*/, char /*phase*/) override {
      runner_.open_part(extension_);
      write(0, header);
    }
    void write(std::size_t /*part*/, std::string_view piece) override {
      runner_.port_.write_part(piece);
    }
    void commit() override {}

   private:
    TaskRunner& runner_;
    std::string extension_;
  };

  static Options within_task(Options options, TaskPort& port) {
    // The driver's temporary folder may not exist here, and the engine names one in $TMPDIR.
    options.temp_dir.clear();
    options.progress = [&port](const Progress& progress) { port.show_progress(progress); };
    return options;
  }

  [[noreturn]] static void diverged() {
    throw UsageError(
        "a task built another pipeline than the driver did: it may depend only on the program's "
        "arguments");
  }

  Extent measure(const RemoteDataset& measured) override {
    const DatasetFacts& facts = briefing_.datasets[measured.number()];
    return {facts.records, facts.bytes};
  }

  ByteStreamPtr open_split() const {
    return std::make_unique<SplitStream>(port_.open_file(), *assignment_.file, *assignment_.split);
  }

  void add_own_split(Listing& listing) {
    const ClusterFile& file = *assignment_.file;
    own_split_ = {
        .path = file.name, .stream = this, .read_stream = [](const InputLocation& location) {
          return static_cast<const TaskRunner*>(location.stream)->open_split();
        }};
    listing.files.emplace_back(file.described()).open_location = &own_split_;
    if (assignment_.split->start == 0 || !file.layout) return;
    listing.layout = std::make_shared<const Layout>(*file.layout);
    listing.is_bare_text = file.cut.header.empty();
  }

  void open_part(const std::string& extension) {
    note_.part = part_name(port_.is_map() ? 'm' : 'r', assignment_.part) + extension;
    port_.open_part(note_.part);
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

  // Stores the pages as the local copy of a dataset. With `own_partition`, the partitioner is not
  // asked again, since it might answer differently.
  void load(std::size_t number, SourcePtr pages, bool own_partition) {
    Stage stage = local_stage(dataset(number));
    if (own_partition) {
      stage.partitioner = [own = assignment_.part](const Record& /*record*/,
                                                   std::size_t /*partitions*/) { return own; };
    }
    stage.inputs.push_back(std::move(pages));
    dataset(number).load(EngineRunner::store(std::move(stage), run_sorted_stage));
  }

  [[noreturn]] void do_pass(const Upstream& upstream, Work work) {
    bool one_partition = !upstream.partitioned.empty();
    for (const std::size_t number : upstream.partitioned) {
      one_partition &=
          dataset(number).has_own_reducers() && dataset(number).splits() == briefing_.job.reducers;
    }
    for (const std::size_t number : upstream.broadcast) {
      load(number,
           std::make_shared<PageSource>(TaskPort::open_shipped(briefing_.shipped("table", number))),
           false);
    }
    for (const std::size_t number : upstream.partitioned) {
      load(number, port_.received(number), one_partition);
    }
    run_pass({.size = port_.received_bytes(), .useful_workers = 1}, [&](Task& task) {
      if (one_partition) {
        pass_of(task).next_split = assignment_.part;
        pass_of(task).end_split = assignment_.part + 1;
      } else {
        pass_of(task).split_base = assignment_.part << 32U;
      }
      work(task);
      note_.records += pass_of(task).rows;
    });
    note_.peak_memory = budget().peak;
    const Counts counts = environment().counts();
    note_.counters.assign(counts.begin(), counts.end());
    note_.warnings = environment().warnings();
    for (const TallyKeeper* join : joins_) note_.joins.push_back(join->tally());
    port_.succeed(note_);
    throw Finished{};
  }

  void shuffle(Source& source, const RemoteDataset& into, Task& task) {
    const Stage stage = local_stage(into);
    std::vector<ByteBuffer> pages(briefing_.job.reducers);
    const std::size_t page_size = std::min(resources().write_memory / 4 / pages.size(), 256 * kib);
    const auto send = [&](std::size_t reducer) {
      ByteBuffer& page = pages[reducer];
      task.count("shuffled_bytes",
                 port_.shuffle(reducer, static_cast<std::uint32_t>(into.number()), page.view()));
      page.clear();
      // A page that a large record has stretched would otherwise keep that memory.
      if (page.capacity() > 3 * page_size) page = {};
    };
    std::size_t nulls = 0;
    source.read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        const bool anywhere = record.null && !stage.sorted;
        const std::size_t reducer =
            (anywhere ? nulls++ : choose_partition(stage.partitioner, record, stage.partitions)) %
            pages.size();
        stored::append(pages[reducer], record);
        if (pages[reducer].size() >= page_size) send(reducer);
      }
    });
    for (std::size_t reducer = 0; reducer < pages.size(); ++reducer) {
      if (!pages[reducer].empty()) send(reducer);
    }
  }

  // Writes the source's records as pages to the task's part file.
  void store(Source& source, bool with_samples, Task& task) {
    ByteBuffer page;
    std::vector<std::uint64_t>& ends = note_.split_ends = {0};
    std::uint64_t split_start = 0;
    const auto write = [&] {
      if (ends.back() - split_start >= briefing_.split_size) {
        split_start = ends.back();
        ends.push_back(split_start);
      }
      note_.bytes += page.size();
      ends.back() += port_.write_page(page.view());
      page.clear();
    };
    open_part("");
    std::uint64_t stride = 1;
    source.read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        if (with_samples && note_.records % stride == 0) sample(record.key, stride);
        ++note_.records;
        stored::append(page, record);
        if (page.size() >= 64 * kib) write();
      }
    });
    if (!page.empty() || ends.back() == 0) write();  // Spark starts no task for an empty file
  }

  // Keeps a key as a sample. When there are too many, it drops every other one and doubles the
  // stride.
  void sample(std::string_view key, std::uint64_t& stride) {
    constexpr std::size_t most = 256;
    std::vector<std::string>& samples = note_.samples;
    samples.emplace_back(key.substr(0, SortedRun::mark_bytes));
    if (samples.size() < most) return;
    for (std::size_t i = 1; i < most / 2; ++i) samples[i] = std::move(samples[2 * i]);
    samples.resize(most / 2);
    stride *= 2;
  }

  TaskPort& port_;
  const Briefing& briefing_;
  Assignment assignment_;
  Note note_;
  InputLocation own_split_{};
  std::size_t inputs_ = 0;
  std::size_t digests_ = 0;
};

}  // namespace mrjoin::detail

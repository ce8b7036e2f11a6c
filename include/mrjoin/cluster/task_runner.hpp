// The runner of a task. It replays the driver's decisions up to its own pass, does that pass with
// the code of a local run, and ends.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/cluster/assignment.hpp"
#include "mrjoin/cluster/cluster_runner.hpp"

namespace mrjoin::detail {

class TaskRunner final : public ClusterRunner {
 public:
  // The port outlives it.
  TaskRunner(Options options, TaskPort& port, Assignment assignment)
      : ClusterRunner(in_task_folder(std::move(options)), port.plan().reducers),
        port_(port),
        plan_(port.plan()),
        assignment_(assignment),
        note_{.pass = assignment.pass} {
    if (port.is_map()) {
      note_.split = {assignment.file, TaskPort::start(), port.split().size(),
                     assignment.reads_pages};
    } else {
      note_.share = {TaskPort::number(), port.map_tasks_heard()};
    }
  }

  bool is_driver() const override { return false; }

  RemoteInput open_input(const std::string& path, const std::string& /*encoding*/,
                         const Inspect& /*inspect*/) override {
    const std::size_t number = inputs_++;
    if (number >= plan_.inputs.size() || plan_.inputs[number].path != path) diverged();
    RemoteInput input = describe(plan_.inputs[number], number);
    if (assignment_.input == number) {
      input.split = own_split(plan_.inputs[number].files[assignment_.file]);
    }
    return input;
  }

  std::unique_ptr<Destination> open_directory(const std::string& /*path*/,
                                              const std::string& extension,
                                              bool /*is_plain_text*/) override {
    return std::make_unique<OwnPart>(*this, extension);
  }

  void add_cache_file(const std::string& entry) override {
    for (std::size_t i = 0; i < plan_.cache_files.size(); ++i) {
      if (plan_.cache_files[i].first == entry) {
        return cache().add_file(plan_.cache_files[i].second, plan_.shipped("cache", i));
      }
    }
    diverged();
  }

  void gather(const std::shared_ptr<JoinState>& state) override { joins_.push_back(state); }

  DatasetPtr run(Stage stage) override {
    const std::shared_ptr<RemoteDataset> declared = declare(stage);
    if (declared->number() >= plan_.datasets.size()) diverged();
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      const Pass& pass = declared->passes()[i];
      if (pass.number != assignment_.pass) continue;
      SourcePtr source = stage.inputs[i];
      if (assignment_.reads_pages) {
        source = std::make_shared<PageLineSource>(port_.split().read(), port_.split().size());
      }
      const bool shuffles = port_.is_map() && plan_.job.reducers > 0;
      do_pass(assignment_.reads_pages ? Upstream{} : pass.upstream, [&](Task& task) {
        shuffles ? shuffle(*source, *declared, task)
                 : store(*source, needs_splitters(*declared), task);
      });
    }
    return declared;
  }

  void digest(const Dataset& /*dataset*/, const Sink& /*add*/, std::span<char> digest) override {
    const std::string name = plan_.shipped("digest", digests_++);
    File::open(environment(), name, O_RDONLY, name).read_exactly(0, digest);
  }

  void finish(const Upstream& upstream, std::size_t /*splits*/, std::uint64_t bytes,
              const Work& work) override {
    if (next_pass(upstream, bytes).number != assignment_.pass) diverged();
    do_pass(upstream, work);
  }

 private:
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

  // The driver's folder may not exist here, and the engine names one in $TMPDIR.
  static Options in_task_folder(Options options) {
    options.temp_dir.clear();
    return options;
  }

  [[noreturn]] static void diverged() {
    throw UsageError(
        "a task built another pipeline than the driver did: it may depend only on the program's "
        "arguments");
  }

  Extent measure(const RemoteDataset& measured) override {
    const DatasetFacts& facts = plan_.datasets[measured.number()];
    return {facts.records, facts.bytes};
  }

  TextFile own_split(const ClusterFile& file) {
    const std::uint64_t start = TaskPort::start();
    Spool& spool = port_.split();
    // The engine ends every line, also a last one that was not ended, as in a binary file.
    if (start == 0 && spool.size() == file.size + 1) spool.truncate(file.size);
    TextFile text{describe_input(environment(), spool.path(), file.is_part), file.name};
    text.input.original = file.name;
    if (start > 0) {
      if (!file.layout) {
        throw InputError(file.name, 0, "the engine cut it into splits, but it must be read whole");
      }
      text.layout = std::make_shared<const Layout>(*file.layout);
    }
    return text;
  }

  void open_part(const std::string& extension) {
    note_.part = part_name(port_.is_map() ? 'm' : 'r', assignment_.part) + extension;
    port_.open_part(note_.part);
  }

  // The stage that gives a record the same partition in every process.
  Stage local_stage(const RemoteDataset& remote) const {
    Stage stage = remote.stage();
    if (std::exchange(stage.by_range, false)) {
      stage.partitioner = [&splitters = plan_.datasets[remote.number()].splitters](
                              const Record& record, std::size_t /*partitions*/) {
        return static_cast<std::size_t>(
            std::upper_bound(splitters.begin(), splitters.end(), record.key) - splitters.begin());
      };
    }
    return stage;
  }

  // With `own_partition`, the partitioner is not asked again, since it might answer differently.
  void load(std::size_t number, ByteStreamPtr pages, bool own_partition) {
    Stage stage = local_stage(dataset(number));
    if (own_partition) {
      stage.partitioner = [own = assignment_.part](const Record& /*record*/,
                                                   std::size_t /*partitions*/) { return own; };
    }
    stage.inputs.push_back(std::make_shared<PageLineSource>(std::move(pages), 0));
    dataset(number).load(LocalRunner::run(std::move(stage)));
  }

  [[noreturn]] void do_pass(const Upstream& upstream, const Work& work) {
    bool one_partition = !upstream.partitioned.empty();
    for (const std::size_t number : upstream.partitioned) {
      one_partition &=
          dataset(number).has_own_reducers() && dataset(number).splits() == plan_.job.reducers;
    }
    for (const std::size_t number : upstream.whole) {
      load(number, port_.open_shipped(plan_.shipped("table", number)), false);
    }
    for (const std::size_t number : upstream.partitioned) {
      load(number, port_.pages(number).read(), one_partition);
    }
    execute(1, 0, [&](Task& task) {
      if (one_partition) {
        task.step().next_split = assignment_.part;
        task.step().end_split = assignment_.part + 1;
      } else {
        task.step().split_base = assignment_.part << 32U;
      }
      work(task);
    });
    const Counters counters = environment().counters();
    note_.counters.assign(counters.values.begin(), counters.values.end());
    note_.warnings = counters.warnings;
    for (const auto& join : joins_) {
      note_.joins.emplace_back(join->rows_out(), join->tally(JoinSide::left),
                               join->tally(JoinSide::right));
    }
    port_.succeed(note_);
    throw Finished{};
  }

  void shuffle(Source& source, const RemoteDataset& into, Task& task) {
    const Stage stage = local_stage(into);
    std::vector<PageLineWriter> pages(plan_.job.reducers);
    const std::size_t page_size = std::clamp(resources().tail / 2 / pages.size(), kib, 256 * kib);
    ByteBuffer line;
    const auto send = [&](std::size_t reducer) {
      line.clear();
      pages[reducer].take_line(line);
      task.count("shuffled_bytes",
                 port_.shuffle(reducer, static_cast<std::uint32_t>(into.number()), line.view()));
    };
    std::size_t nulls = 0;
    source.read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        const bool anywhere = record.null && !stage.sorted;
        const std::size_t reducer =
            (anywhere ? nulls++ : choose_partition(stage.partitioner, record, stage.partitions)) %
            pages.size();
        pages[reducer].add(record);
        if (pages[reducer].size() >= page_size) send(reducer);
      }
    });
    for (std::size_t reducer = 0; reducer < pages.size(); ++reducer) {
      if (pages[reducer].size() > 0) send(reducer);
    }
  }

  void store(Source& source, bool with_samples, Task& task) {
    PageLineWriter page;
    ByteBuffer line;
    const auto write = [&] {
      note_.bytes += page.size();
      line.clear();
      page.take_line(line);
      note_.part_size += line.size();
      port_.write_part(line.view());
    };
    open_part("");
    std::uint64_t stride = 1;
    source.read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        if (with_samples && note_.records % stride == 0) sample(record.key, stride);
        ++note_.records;
        page.add(record);
        if (page.size() >= 64 * kib) write();
      }
    });
    write();  // even of no records, since an engine starts no task for an empty file
  }

  // When there are too many, every other one goes, and they are taken half as often.
  void sample(std::string_view key, std::uint64_t& stride) {
    constexpr std::size_t most = 256;
    std::vector<std::string>& samples = note_.samples;
    samples.emplace_back(key.substr(0, Run::mark_bytes));
    if (samples.size() < most) return;
    for (std::size_t i = 1; i < most / 2; ++i) samples[i] = std::move(samples[2 * i]);
    samples.resize(most / 2);
    stride *= 2;
  }

  TaskPort& port_;
  const Plan& plan_;
  Assignment assignment_;
  Note note_;
  std::size_t inputs_ = 0;
  std::size_t digests_ = 0;
};

}  // namespace mrjoin::detail

// The runner of the process that the user started. It reads no rows: it turns passes into jobs.
//
// A stage is put off for as long as possible, so that it can be the map phase of the job that reads
// its partitions. One that has to be measured, or that itself reads partitions, gets a job of its
// own, which stores its pages. The tasks of such a job run on this machine if its input is small.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/cluster_runner.hpp"
#include "mrjoin/cluster/driver/coverage.hpp"
#include "mrjoin/cluster/driver/driver_storage.hpp"
#include "mrjoin/cluster/driver/hot_keys.hpp"
#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/cluster/submit/engine.hpp"
#include "mrjoin/config.hpp"

namespace mrjoin::detail {

class Driver final : public ClusterRunner {
 public:
  Driver(const Options& options, const ClusterSettings& settings, std::vector<std::string> args)
      : ClusterRunner(options, settings.reducers),
        settings_(settings),
        briefing_{std::move(args), options.split_size != 0 ? options.split_size : 128 * mib,
                  settings.reducers, message("mrjoin-", platform::random_bits())},
        shipment_(environment().options(), briefing_.name),
        engine_(environment(), settings, shipment_.folder()),
        storage_(environment(), engine_, briefing_, shipment_, settings.whole_files) {
    shipment_.send_to_all(shipment_.copy(briefing_.name, "/proc/self/exe"));
  }

  Storage& storage() override { return storage_; }

  void add_cache_file(const std::string& entry) override {
    const auto is_same = [&](const auto& known) { return known.first == entry; };
    if (std::any_of(briefing_.cache_files.begin(), briefing_.cache_files.end(), is_same)) return;
    const auto [file, name] = parse_cache_entry(local_file_system(), entry);
    storage_.protect(file);
    const std::string shipped = briefing_.shipped("cache", briefing_.cache_files.size());
    if (file.find("://") != std::string::npos) {
      shipment_.send_to_all(shipment_.write(shipped, *files().read({{file, unknown_size}})));
    } else {
      shipment_.send_to_all(shipment_.copy(shipped, file));
    }
    cache().add_file(name, shipment_.path(shipped));
    briefing_.cache_files.emplace_back(entry, name);
  }

  DatasetPtr store(Stage stage, RunSorted /*sort*/) override {
    const std::shared_ptr<RemoteDataset> declared = declare(stage);
    briefing_.datasets.emplace_back();
    if (needs_splitters(*declared)) {
      briefing_.datasets.back().splitters =
          choose_splitters(store(*declared).notes, declared->splits());
    }
    return declared;
  }

  bool broadcast_digest(const Dataset& stored, const Sink& add, std::span<char> digest) override {
    std::fill(digest.begin(), digest.end(), 0);
    BatchReader batches;
    for_each_page(read(dataset(number_of(stored))),
                  [&](std::string_view page) { batches.read(page, add); });
    shipment_.send_to_all(
        shipment_.write(briefing_.shipped("digest", digests_++), {digest.data(), digest.size()}));
    return true;
  }

  std::function<SourcePtr()> keep_as_input(const SourcePtr& source) override {
    const Pass pass = next_pass(source->properties());
    return [this, pass, pages = store(pass).as_input()] {
      briefing_.inputs.push_back(pages);
      return kept_pages(briefing_.inputs.size() - 1, pass, nullptr);
    };
  }

  void run_last_pass(const Properties& source, Work /*work*/) override {
    const Pass pass = next_pass(source);
    submit(pass, draft_job(pass), {.folder = storage_.outputs().folder()});
    if (settings_.dry_run) throw Finished{};
  }

 private:
  BridgedFiles& files() { return storage_.input_files(); }
  const std::string& scratch() { return storage_.outputs().scratch(); }

  Extent measure(const RemoteDataset& measured) override {
    if (measured_.insert(measured.number()).second) {
      const std::vector<Note> notes = store(measured).notes;
      DatasetFacts& facts = briefing_.datasets[measured.number()];
      for (const Note& note : notes) {
        facts.records += note.records;
        facts.bytes += note.bytes;
      }
      constexpr std::uint64_t usual_record = 32;
      if (settings_.dry_run) facts = {measured.size_hint() / usual_record, measured.size_hint()};
    }
    return {briefing_.datasets[measured.number()].records,
            briefing_.datasets[measured.number()].bytes};
  }

  // NOLINTBEGIN(misc-no-recursion): as deep as the pipeline is long

  // Runs the job that stores the pages of a pass, unless it has run already.
  const StoredPass& store(const Pass& pass) {
    if (stored_.contains(pass.number)) return stored_.at(pass.number);
    if (scratch().empty()) throw UsageError("a cluster's runner stores data only within a run");
    const JobDraft draft = draft_job(pass);
    const std::string folder = message(scratch(), "/pass-", pass.number);
    std::uint64_t bytes = pass.upstream.inputs.empty() ? unknown_size : 0;
    for (const std::size_t input : pass.upstream.inputs) {
      bytes = add_sizes(bytes, briefing_.inputs[input].size_hint);
    }
    const bool is_small = bytes <= resources().budget;
    return stored_[pass.number] = {folder,
                                   submit(pass, draft, {.runs_here = is_small, .folder = folder})};
  }

  struct StoredDataset {
    std::vector<ClusterFile> files;
    std::vector<Note> notes;
  };

  StoredDataset store(const RemoteDataset& wanted) {
    StoredDataset all;
    for (const Pass& pass : wanted.passes()) {
      const StoredPass& stored = store(pass);
      for (ClusterFile& file : stored.as_input().files) all.files.push_back(std::move(file));
      all.notes.insert(all.notes.end(), stored.notes.begin(), stored.notes.end());
    }
    return all;
  }

  ByteStreamPtr read(const RemoteDataset& wanted) { return files().read(store(wanted).files); }

  void ship_tables(const Pass& pass, JobDraft& draft) {
    for (const std::size_t number : pass.upstream.broadcast) {
      const std::string name = briefing_.shipped("table", number);
      if (shipped_.insert(number).second) shipment_.write(name, *read(dataset(number)));
      draft.tables.insert(name);
    }
  }

  void add_feed(const Pass& pass, JobDraft& draft) {
    if (pass.upstream.inputs.empty() || stored_.contains(pass.number)) {
      draft.stored.push_back({pass.number, &store(pass)});
      return;
    }
    for (const std::size_t input : pass.upstream.inputs) {
      draft.inputs.push_back({pass.number, input});
    }
    ship_tables(pass, draft);
  }

  // Drafts the job that ends in `last`, and runs the jobs that must come before it.
  JobDraft draft_job(const Pass& last) {
    JobDraft draft{.last_pass = last.number};
    if (!last.upstream.inputs.empty()) {
      add_feed(last, draft);
      return draft;
    }
    for (const std::size_t number :
         std::set(last.upstream.partitioned.begin(), last.upstream.partitioned.end())) {
      for (const Pass& pass : dataset(number).passes()) add_feed(pass, draft);
    }
    ship_tables(last, draft);
    draft.reducers = count_reducers(last);
    draft.hot_keys = find_hot_keys(draft, spreading_for(last.upstream));
    return draft;
  }

  // NOLINTEND(misc-no-recursion)

  std::size_t count_reducers(const Pass& pass) const {
    MRJOIN_ASSERT(!pass.upstream.partitioned.empty());
    const RemoteDataset& first = dataset(pass.upstream.partitioned[0]);
    if (first.has_own_reducers()) return first.splits();
    return std::min(first.splits(),
                    settings_.reducers > 0 ? settings_.reducers : reducers_for(pass.size_hint));
  }

  // The sample's tasks run on this machine. Nothing that they count or write is used.
  std::vector<HotKey> find_hot_keys(const JobDraft& draft, const Spreading* spreading) {
    if (spreading == nullptr || draft.reducers == 1 || settings_.dry_run) return {};
    const auto side = [&](std::size_t index) {
      const Dataset& own = *spreading->sides.at(index);
      return SideSample{number_of(own), spreading->may_spread.at(index),
                        static_cast<double>(own.size_hint())};
    };
    std::array sides{side(0), side(1)};
    if (!sides[0].may_spread && !sides[1].may_spread) return {};
    const JobResult sample =
        try_job(plan_sample(draft, briefing_), draft,
                {.runs_here = true, .folder = message(scratch(), "/sample-", draft.last_pass)});
    if (!sample.failures.empty()) sample.failures[0].raise();
    for (const Note& note : sample.notes) {
      sides.at(note.pass == dataset(sides[0].dataset).passes()[0].number ? 0 : 1).add(note);
    }
    std::vector<HotKey> keys = choose_hot_keys(sides, draft.reducers);
    if (!keys.empty()) environment().count("hot_keys", keys.size());
    return keys;
  }

  JobPlan plan(const JobDraft& draft, bool whole_files) const {
    return draft.plan(briefing_, briefing_.split_size, whole_files);
  }

  std::string messages() { return message(scratch(), "/job-", jobs_); }

  // Runs one job, which is one pass of the report, and returns its tasks' notes.
  std::vector<Note> submit(const Pass& last, const JobDraft& draft, const EngineJob& job) {
    std::vector<Note> notes;
    passes().run_pass(last.steps, plan(draft, false).bytes(), [&] {
      notes = run_job(draft, job);
      std::uint64_t rows = 0;
      for (const Note& note : notes) {
        rows += note.pass == last.number ? note.records : 0;
        budget().peak = std::max<std::uint64_t>(budget().peak, note.peak_memory);
      }
      return rows;
    });
    return notes;
  }

  std::vector<Note> run_job(const JobDraft& draft, const EngineJob& job) {
    JobResult result = try_job(plan(draft, false), draft, job);
    const auto may_be_cut = [](const Failure& failure) { return failure.may_be_cut; };
    if (std::any_of(result.failures.begin(), result.failures.end(), may_be_cut)) {
      environment().warn(
          message("quoted fields hold line breaks, so a job was run again with a task for each "
                  "whole file; ",
                  whole_files_flag, " saves the first try"));
      result = try_job(plan(draft, true), draft, job);
    }
    if (!result.failures.empty()) result.failures[0].raise();
    std::sort(result.notes.begin(), result.notes.end(), [](const Note& a, const Note& b) {
      return std::pair(!a.is_map, a.task) < std::pair(!b.is_map, b.task);
    });
    count(result.notes);
    return std::move(result.notes);
  }

  JobResult try_job(JobPlan planned, const JobDraft& draft, EngineJob job) {
    briefing_.job = std::move(planned);
    job.number = ++jobs_;
    job.messages = messages();
    job.briefing = shipment_.write(briefing_.shipped("briefing", job.number), pack(briefing_));
    job.shipped = shipment_.for_all_jobs();
    job.shipped.push_back(job.briefing);
    job.shipped.insert(job.shipped.end(), draft.tables.begin(), draft.tables.end());
    JobResult result = engine_.run(job, briefing_);
    if (settings_.dry_run || !result.failures.empty()) return result;
    if (const std::optional<Failure> gap = find_gap(briefing_, result.notes)) {
      result.failures = engine_.failures_of(job);
      for (Failure& failure : result.failures) failure.text += message(" (", gap->text, ")");
      result.failures.push_back(*gap);
    }
    return result;
  }

  // Adds the tasks' counters, warnings, results and files to the run's. A pass that is done again,
  // for a dataset that is read twice, counts once.
  void count(const std::vector<Note>& notes) {
    const std::set<std::size_t> counted_before = counted_;
    for (const Note& note : notes) {
      counted_.insert(note.pass);
      const JobPlan& job = briefing_.job;
      const bool read_input = note.is_map && job.feeds[job.splits[note.task].feed].input;
      if (read_input && counted_before.contains(note.pass)) continue;
      for (const auto& [name, amount] : note.counters) {
        environment().count(name, static_cast<std::uint64_t>(amount));
      }
      for (const std::string& warning : note.warnings) environment().warn(warning);
      for (std::size_t i = 0; i < note.joins.size(); ++i) joins_[i]->add(note.joins[i]);
      for (std::size_t i = 0; i < note.results.size(); ++i) results_[i]->add_task(note.results[i]);
      storage_.outputs().add(note, messages());
    }
  }

  ClusterSettings settings_;
  Briefing briefing_;
  Shipment shipment_;
  Engine engine_;
  DriverStorage storage_;
  std::size_t jobs_ = 0;
  std::size_t digests_ = 0;
  std::map<std::size_t, StoredPass> stored_;
  std::set<std::size_t> measured_;  // these two hold numbers of datasets
  std::set<std::size_t> shipped_;
  std::set<std::size_t> counted_;  // numbers of passes
};

}  // namespace mrjoin::detail

// The runner of the process that the user started. It reads no rows: it turns passes into jobs.
//
// A stage is put off for as long as possible, so that it can be the map phase of the job that reads
// its partitions. One that has to be measured, or that itself reads partitions, gets a job of its
// own, which stores its pages. The tasks of such a job run on this machine if its input is small.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/cluster/cluster_runner.hpp"
#include "mrjoin/cluster/driver/coverage.hpp"
#include "mrjoin/cluster/driver/job_draft.hpp"
#include "mrjoin/cluster/driver/shipment.hpp"
#include "mrjoin/cluster/driver/survey.hpp"
#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/cluster/submit/engine.hpp"
#include "mrjoin/config.hpp"
#include "mrjoin/io/output/file_names.hpp"

namespace mrjoin::detail {

class Driver final : public ClusterRunner {
 public:
  Driver(const Options& options, const ClusterSettings& settings, std::vector<std::string> args)
      : ClusterRunner(options, settings.reducers),
        settings_(settings),
        briefing_{std::move(args), options.split_size != 0 ? options.split_size : 128 * mib,
                  settings.reducers, message("mrjoin-", random_bits())},
        shipment_(environment().options(), briefing_.name),
        engine_(environment(), settings, shipment_.folder()),
        for_all_jobs_{shipment_.copy(briefing_.name, "/proc/self/exe")} {}

  Listing list(const std::string& path, const TopReader* top) override {
    ClusterInput input = list_on_cluster(engine_, environment(), path);
    for (const ClusterFile& file : input.files) protect(file.name);
    survey(input, engine_, environment(), top,
           settings_.whole_files ? unknown_size : briefing_.split_size);
    briefing_.inputs.push_back(std::move(input));
    return describe(briefing_.inputs.back(), briefing_.inputs.size() - 1);
  }

  std::unique_ptr<Destination> open_report(const Target& target) override {
    return target.open_here(environment(), target);
  }

  std::unique_ptr<Destination> open_directory(const Target& target) override {
    if (!output_.empty()) {
      throw UsageError(
          "a cluster's runner does one run: make the first job or join an Input of the next");
    }
    // With its slash, even s3a://bucket is the root of a file system.
    output_ = target.path.substr(0, target.path.find_last_not_of('/') + 1) + "/";
    require_vacant(target.path);
    scratch_ = output_ + hidden_name();
    engine_.claim(output_, scratch_);
    return std::make_unique<Published>(engine_);
  }

  void add_cache_file(const std::string& entry) override {
    const auto is_same = [&](const auto& known) { return known.first == entry; };
    if (std::any_of(briefing_.cache_files.begin(), briefing_.cache_files.end(), is_same)) return;
    const auto [file, name] = parse_cache_entry(local_file_system(), entry);
    protect(file);
    const std::string shipped = briefing_.shipped("cache", briefing_.cache_files.size());
    if (file.find("://") != std::string::npos) {
      for_all_jobs_.push_back(shipment_.write(shipped, *engine_.read({{file}})));
    } else {
      for_all_jobs_.push_back(shipment_.copy(shipped, file));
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
    read_pages(read(dataset(number_of(stored))), add, [](std::size_t /*size*/) {});
    for_all_jobs_.push_back(
        shipment_.write(briefing_.shipped("digest", digests_++), {digest.data(), digest.size()}));
    return true;
  }

  void run_last_pass(const Properties& source, Work /*work*/) override {
    const Pass pass = next_pass(source);
    submit(pass, draft_job(pass), {.folder = output_});
    if (settings_.dry_run) throw Finished{};
  }

 private:
  // The driver's side of the output. The tasks write the parts, and the driver only commits them.
  class Published final : public Destination {
   public:
    explicit Published(Engine& engine) : engine_(engine) {}
    void write(std::size_t /*part*/, std::string_view /*piece*/) override {}
    void commit() override { engine_.publish(); }

   private:
    Engine& engine_;
  };

  // Declares an input that is also a local file, so that the report cannot replace it.
  void protect(const std::string& name) {
    const std::string path = name.substr(name.starts_with("file:") ? 5 : 0);
    if (const auto info = try_info(environment().files(), path)) {
      environment().declare_input(*info, name);
    }
  }

  void require_vacant(const std::string& name) {
    const std::vector<Engine::Entry> found = engine_.list(output_);
    if (!found.empty() && !found[0].is_directory) {
      throw IoError("write to", name, std::errc::not_a_directory);
    }
    if (found.size() > 1) throw not_empty_error(name, found[1].name);
  }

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
    if (scratch_.empty()) throw UsageError("a cluster's runner stores data only within a run");
    const JobDraft draft = draft_job(pass);
    const std::optional<std::size_t> input = pass.upstream.input;
    const std::string folder = message(scratch_, "/pass-", pass.number);
    const bool is_small =
        input && briefing_.inputs[*input].size_hint <= environment().resources().budget;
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
      stored.for_each_file(
          [&](ClusterFile file, const auto& /*ends*/) { all.files.push_back(std::move(file)); });
      all.notes.insert(all.notes.end(), stored.notes.begin(), stored.notes.end());
    }
    return all;
  }

  ByteStreamPtr read(const RemoteDataset& wanted) { return engine_.read(store(wanted).files); }

  void ship_tables(const Pass& pass, JobDraft& draft) {
    for (const std::size_t number : pass.upstream.broadcast) {
      const std::string name = briefing_.shipped("table", number);
      if (shipped_.insert(number).second) shipment_.write(name, *read(dataset(number)));
      draft.tables.insert(name);
    }
  }

  void add_feed(const Pass& pass, JobDraft& draft) {
    if (!pass.upstream.input || stored_.contains(pass.number)) {
      draft.stored.push_back({pass.number, &store(pass)});
      return;
    }
    draft.inputs.push_back({pass.number, *pass.upstream.input});
    ship_tables(pass, draft);
  }

  // Drafts the job that ends in `last`, and runs the jobs that must come before it.
  JobDraft draft_job(const Pass& last) {
    JobDraft draft{.last_pass = last.number};
    if (last.upstream.input) {
      add_feed(last, draft);
      return draft;
    }
    for (const std::size_t number :
         std::set(last.upstream.partitioned.begin(), last.upstream.partitioned.end())) {
      for (const Pass& pass : dataset(number).passes()) add_feed(pass, draft);
    }
    ship_tables(last, draft);
    draft.reducers = count_reducers(last);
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

  // Runs one job, which is one pass of the report, and returns its tasks' notes.
  std::vector<Note> submit(const Pass& last, const JobDraft& draft, const EngineJob& job) {
    std::vector<Note> notes;
    passes().run_pass(last.steps, draft.plan(briefing_, false).bytes(), [&] {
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
    JobResult result = try_job(draft, job, false);
    const auto may_be_cut = [](const Failure& failure) { return failure.may_be_cut; };
    if (std::any_of(result.failures.begin(), result.failures.end(), may_be_cut)) {
      environment().warn(
          message("quoted fields hold line breaks, so a job was run again with a task for each "
                  "whole file; ",
                  whole_files_flag, " saves the first try"));
      result = try_job(draft, job, true);
    }
    if (!result.failures.empty()) result.failures[0].raise();
    count(result.notes);
    return std::move(result.notes);
  }

  JobResult try_job(const JobDraft& draft, EngineJob job, bool whole_files) {
    briefing_.job = draft.plan(briefing_, whole_files);
    job.number = ++jobs_;
    job.messages = message(scratch_, "/job-", job.number);
    job.briefing = shipment_.write(briefing_.shipped("briefing", job.number), pack(briefing_));
    job.shipped = for_all_jobs_;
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

  // Adds the tasks' counters, warnings and tallies to the run's. A pass that is done again, for a
  // dataset that is read twice, counts once.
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
    }
  }

  ClusterSettings settings_;
  Briefing briefing_;
  Shipment shipment_;
  Engine engine_;
  std::vector<std::string> for_all_jobs_;  // names in the shipment
  std::string output_;
  std::string scratch_;  // a hidden folder in the output
  std::size_t jobs_ = 0;
  std::size_t digests_ = 0;
  std::map<std::size_t, StoredPass> stored_;
  std::set<std::size_t> measured_;  // these two hold numbers of datasets
  std::set<std::size_t> shipped_;
  std::set<std::size_t> counted_;  // numbers of passes
};

}  // namespace mrjoin::detail

// The runner of the process that the user started. It reads no rows: it turns passes into jobs.
//
// A stage is put off for as long as possible, so that it can be the map phase of the job that reads
// its partitions. One that has to be measured, or that itself reads partitions, gets a job of its
// own, which stores its pages.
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
#include <utility>
#include <vector>

#include "mrjoin/cluster/cluster_runner.hpp"
#include "mrjoin/cluster/driver/coverage.hpp"
#include "mrjoin/cluster/driver/job_draft.hpp"
#include "mrjoin/cluster/driver/shipment.hpp"
#include "mrjoin/cluster/driver/survey.hpp"
#include "mrjoin/cluster/engines/hadoop.hpp"
#include "mrjoin/cluster/engines/spark.hpp"
#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/page_lines.hpp"

namespace mrjoin::detail {

class Driver final : public ClusterRunner {
 public:
  Driver(const Options& options, const ClusterSettings& settings, std::vector<std::string> args)
      : ClusterRunner(options, settings.reducers),
        settings_(settings),
        split_size_(options.split_size != 0 ? options.split_size : 128 * mib),
        briefing_{std::move(args), settings.engine, settings.reducers,
                  message("mrjoin-", random_bits())},
        shipment_(environment(), briefing_.name) {
    if (settings.engine == EngineKind::hadoop) {
      engine_ = std::make_unique<Hadoop>(environment(), settings);
    } else {
      engine_ = std::make_unique<Spark>(environment(), settings, shipment_.folder());
    }
    for_all_jobs_.push_back(shipment_.copy(briefing_.name, "/proc/self/exe"));
  }

  ~Driver() override {
    try {
      if (jobs_ > 0 && !settings_.dry_run) engine_->remove(scratch_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // What is left is hidden, and the run's outcome stands.
    }
  }

  Listing list(const std::string& path, const TopReader* top) override {
    ClusterInput input = list_on_cluster(*engine_, path);
    for (const ClusterFile& file : input.files) protect(file.name);
    if (top != nullptr) {
      survey_text(input, *engine_, environment(), *top,
                  settings_.whole_files ? unknown_size : split_size_);
    }
    briefing_.inputs.push_back(std::move(input));
    return describe(briefing_.inputs.back(), briefing_.inputs.size() - 1);
  }

  std::unique_ptr<Destination> open_report(const Target& target) override {
    return target.open_here(environment(), target);
  }

  std::unique_ptr<Destination> open_directory(const Target& target) override {
    if (!scratch_.empty()) {
      throw UsageError(
          "a cluster's runner does one run: make the first job or join an Input of the next");
    }
    if (settings_.engine == EngineKind::spark && !target.is_plain_text) {
      throw UsageError("Spark's runner writes only text that is not compressed");
    }
    const std::string output = target.path.substr(0, target.path.find_last_not_of('/') + 1);
    require_vacant(output);
    scratch_ = output.substr(0, output.rfind('/') + 1) + hidden_name();
    return std::make_unique<Published>(*this, output);
  }

  void add_cache_file(const std::string& entry) override {
    const auto is_same = [&](const auto& known) { return known.first == entry; };
    if (std::any_of(briefing_.cache_files.begin(), briefing_.cache_files.end(), is_same)) return;
    const auto [file, name] = parse_cache_entry(entry);
    protect(file);
    const std::string shipped = briefing_.shipped("cache", briefing_.cache_files.size());
    const bool is_uri = file.find("://") != std::string::npos;
    for_all_jobs_.push_back(is_uri ? shipment_.write(shipped, *engine_->read({file}))
                                   : shipment_.copy(shipped, file));
    cache().add_file(name, for_all_jobs_.back());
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

  void digest(const Dataset& stored, const Sink& add, std::span<char> digest) override {
    read_page_lines(read(dataset(number_of(stored))), add);
    for_all_jobs_.push_back(
        shipment_.write(briefing_.shipped("digest", digests_++), {digest.data(), digest.size()}));
  }

  void finish(const Lineage& lineage, std::size_t /*splits*/, std::uint64_t bytes,
              Work /*work*/) override {
    result_ = run_job(next_pass(lineage, bytes)).folder;
    if (settings_.dry_run) throw Finished{};
    environment().replace_counts(counts_);
  }

 private:
  class Published final : public Destination {
   public:
    Published(Driver& driver, std::string path) : driver_(driver), path_(std::move(path)) {}
    void write(std::size_t /*part*/, std::string_view /*piece*/) override {}
    void commit() override {
      driver_.engine_->publish(driver_.result_, path_, driver_.require_vacant(path_));
    }

   private:
    Driver& driver_;
    std::string path_;
  };

  // The report is a local file, and must not replace an input that is one too.
  void protect(const std::string& name) {
    const std::string path = name.starts_with("file:") ? path_of_uri(name) : name;
    if (const auto status = platform::status_of(path)) environment().declare_input(*status, name);
  }

  // Returns whether there is an empty directory.
  bool require_vacant(const std::string& output) {
    const auto content = engine_->list(literal(output));
    if (content && !content->empty()) throw not_empty_error(output, content->front().name);
    return content.has_value();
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

  const StoredPass& store(const Pass& pass) {
    if (!stored_.contains(pass.number)) stored_.emplace(pass.number, run_job(pass));
    return stored_.at(pass.number);
  }

  struct StoredDataset {
    std::vector<std::string> files;
    std::vector<Note> notes;
  };

  StoredDataset store(const RemoteDataset& wanted) {
    StoredDataset all;
    for (const Pass& pass : wanted.passes()) {
      const StoredPass& stored = store(pass);
      all.files = all.files + stored.files();
      all.notes.insert(all.notes.end(), stored.notes.begin(), stored.notes.end());
    }
    return all;
  }

  ByteStreamPtr read(const RemoteDataset& wanted) {
    const std::vector<std::string> files = store(wanted).files;
    return settings_.dry_run ? std::make_unique<ViewStream>("") : engine_->read(files);
  }

  void ship_tables(const Pass& pass, JobDraft& draft) {
    for (const std::size_t number : pass.upstream.broadcast) {
      const std::string name = briefing_.shipped("table", number);
      if (shipped_.insert(number).second) shipment_.write(name, *read(dataset(number)));
      draft.job.shipped.push_back(shipment_.path(name));
    }
  }

  bool add_input(const Pass& pass, JobDraft& draft) {
    const std::optional<std::size_t> input = pass.upstream.input;
    if (!input || stored_.contains(pass.number) ||
        !draft.add_input(pass.number, *input, briefing_.inputs[*input])) {
      return false;
    }
    ship_tables(pass, draft);
    return true;
  }

  StoredPass run_job(const Pass& last) {
    JobDraft draft(last.number, split_size_);
    if (add_input(last, draft)) return submit(draft);
    for (const std::size_t number :
         std::set(last.upstream.partitioned.begin(), last.upstream.partitioned.end())) {
      for (const Pass& pass : dataset(number).passes()) {
        if (!add_input(pass, draft)) draft.add_stored(pass.number, store(pass));
      }
    }
    ship_tables(last, draft);
    draft.plan.reducers = draft.job.reducers = count_reducers(last);
    return submit(draft);
  }

  // NOLINTEND(misc-no-recursion)

  std::size_t count_reducers(const Pass& pass) const {
    const RemoteDataset& first = dataset(pass.upstream.partitioned[0]);
    if (first.has_own_reducers()) return first.splits();
    return std::min(first.splits(),
                    settings_.reducers > 0 ? settings_.reducers : reducers_for(pass.size_hint));
  }

  StoredPass submit(JobDraft& draft) {
    JobResult result = try_job(draft);
    const auto may_be_cut = [](const Failure& failure) { return failure.may_be_cut; };
    if (std::any_of(result.failures.begin(), result.failures.end(), may_be_cut)) {
      environment().warn(
          message("quoted fields hold line breaks, so a job was run again with a task for each "
                  "whole file; ",
                  whole_files_flag, " saves the first try"));
      draft.whole_files = true;
      result = try_job(draft);
    }
    if (!result.failures.empty()) result.failures[0].raise();
    count(result.notes);
    return {briefing_.job.folder, std::move(result.notes)};
  }

  JobResult try_job(const JobDraft& draft) {
    EngineJob job = draft.job;
    briefing_.job = draft.plan;
    if (draft.whole_files) briefing_.job.split_size = std::max(split_size_, draft.largest_file + 1);
    job.split_size = briefing_.job.split_size;
    job.folder = briefing_.job.folder = message(scratch_, "/job-", ++jobs_);
    const std::string briefing_file = briefing_.shipped("briefing", jobs_);
    job.shipped =
        job.shipped + for_all_jobs_ + Command{shipment_.write(briefing_file, pack(briefing_))};
    job.task = {"./" + briefing_.name, std::string(task_flag), briefing_file};
    JobResult result = engine_->run(job);
    if (settings_.dry_run || !result.failures.empty()) return result;
    if (const std::optional<Failure> gap = find_gap(briefing_, result.notes)) {
      result.failures = engine_->failures_of(job);
      for (Failure& failure : result.failures) failure.text += message(" (", gap->text, ")");
      result.failures.push_back(*gap);
    }
    return result;
  }

  // A pass that is done again, for a dataset that is read twice, counts once.
  void count(const std::vector<Note>& notes) {
    const std::set<std::size_t> counted_before = counted_;
    for (const Note& note : notes) {
      counted_.insert(note.pass);
      if (note.split && !note.split->is_stored && counted_before.contains(note.pass)) continue;
      for (const auto& [name, amount] : note.counters) counter(counts_, name) += amount;
      for (const std::string& warning : note.warnings) environment().warn(warning);
      for (std::size_t i = 0; i < note.joins.size(); ++i) joins_[i]->add(note.joins[i]);
    }
  }

  ClusterSettings settings_;
  std::uint64_t split_size_;
  Briefing briefing_;
  Shipment shipment_;
  std::unique_ptr<Engine> engine_;
  std::vector<std::string> for_all_jobs_;  // of the shipment's files
  std::string scratch_;  // a hidden folder beside the output, for those of the jobs
  std::string result_;   // the last job's
  std::size_t jobs_ = 0;
  std::size_t digests_ = 0;
  std::map<std::size_t, StoredPass> stored_;
  std::set<std::size_t> measured_;  // these two hold numbers of datasets
  std::set<std::size_t> shipped_;
  std::set<std::size_t> counted_;  // of passes
  Counts counts_;
};

}  // namespace mrjoin::detail

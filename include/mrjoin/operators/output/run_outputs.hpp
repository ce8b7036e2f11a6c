// All outputs of one run. They appear together, or not at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/output/links.hpp"
#include "mrjoin/operators/output/rejects_file.hpp"
#include "mrjoin/operators/output/run_output.hpp"

namespace mrjoin::detail {

using RunOutputPtr = std::shared_ptr<RunOutput>;

class RunOutputs final : private TaskResults {
 public:
  enum class Role : std::uint8_t {
    own,   // it has the write memory of its pass, or needs none
    side,  // it is written during a pass that has another output, and shows in the report
  };

  [[gnu::cold]] RunOutputs(EngineRunner& runner, RunOutputPtr main)
      : runner_(runner), memory_(runner.reservation()) {
    runner.gather_from_tasks(*this);
    open(std::move(main), Role::own);
    if (runner.environment().options().rejects.empty()) return;
    open(rejects_.emplace(runner.environment()).output(), Role::side);
  }

  EngineRunner& runner() const { return runner_; }
  RunOutput& main() const { return *all_[0].output; }

  // Does nothing if the output is open already.
  [[gnu::cold]] void open(RunOutputPtr output, Role role) {
    if (output->is_open()) return;
    for (const Entry& earlier : all_) {
      refuse_if_same(earlier.output->target(), output->target());
      refuse_if_inside(earlier.output->target(), output->target());
      refuse_if_inside(output->target(), earlier.output->target());
    }
    all_.push_back({std::move(output), role});
    all_.back().output->open(runner_);
  }

  // Gives the side outputs their buffers, from the shared half of the budget. Call it once all are
  // open, before any pass.
  [[gnu::cold]] void divide_memory() {
    std::size_t count = 0;
    for (const Entry& each : all_) count += each.role == Role::side ? 1 : 0;
    if (count == 0) return;
    const std::size_t available = memory_.available();
    side_resources_ = runner_.resources();
    Resources& each = side_resources_;
    each.chunk = std::max(each.chunk / std::max<std::size_t>(count / 2, 2), kib);
    each.write_memory = std::min(each.write_memory / (2 * count), 64 * mib);
    // A worker has its own piece, two that are ready, and two blocks of the file.
    const std::size_t bytes = count * each.workers * (each.write_memory + 6 * each.chunk);
    static_cast<void>(memory_.grow(std::min(bytes, available / 2)));
    for (const Entry& entry : all_) {
      if (entry.role == Role::side) entry.output->limit_to(side_resources_);
    }
  }

  // Completes all outputs but a report, and returns the rows of the side outputs.
  [[gnu::cold]] std::vector<OutputReport> finish() {
    if (rejects_) rejects_->flush();
    memory_.release();
    std::vector<OutputReport> reports;
    for (const auto& [output, role] : all_) {
      if (output->target().kind != Target::report) output->finish(runner_);
      if (role == Role::side) reports.push_back({name_of(output->target()), output->rows()});
    }
    return reports;
  }

  // Containers come last, since they cannot give their items back.
  [[gnu::cold]] void commit() {
    if (all_.size() == 1) return main().destination().commit();
    try {
      for (const bool wants_containers : {false, true}) {
        for (const Entry& each : all_) {
          if ((each.output->target().kind == Target::container) != wants_containers) continue;
          each.output->destination().prepare_undo();
          each.output->destination().commit();
        }
      }
    } catch (...) {
      for (const Entry& each : all_) each.output->destination().undo();
      throw;
    }
  }

 private:
  struct Entry {
    RunOutputPtr output;
    Role role;
  };

  // A task completes the outputs that it has written to. Its findings are the rows of each.
  [[gnu::cold]] Findings conclude_task() override {
    if (rejects_) rejects_->flush();
    memory_.release();
    Findings rows;
    for (const auto& [output, role] : all_) {
      if (role == Role::side ? output->rows() > 0 : output->has_begun()) output->finish(runner_);
      rows.push_back(message(output->rows()));
    }
    return rows;
  }

  [[gnu::cold]] void add_task(const Findings& rows) override {
    for (std::size_t i = 0; i < rows.size(); ++i) all_[i].output->add_rows(std::stoull(rows[i]));
  }

  void refuse_if_same(const Target& a, const Target& b) const {
    const bool are_both_standard = a.kind == Target::standard_output && b.kind == a.kind;
    if (!are_both_standard &&
        (a.path.empty() || b.path.empty() ||
         !name_same_file(runner_.environment().files(), without_last_slashes(a.path),
                         without_last_slashes(b.path)))) {
      return;
    }
    throw UsageError(message(b.kind == Target::report ? "the report and the output" : "two outputs",
                             " are both ", printable(name_of(b))));
  }

  // Readers of the directory would take the other output for a part.
  void refuse_if_inside(const Target& inner, const Target& outer) const {
    if (outer.kind != Target::directory || inner.kind == Target::report || inner.path.empty() ||
        !is_inside(runner_.environment().files(), without_last_slashes(inner.path),
                   without_last_slashes(outer.path))) {
      return;
    }
    throw UsageError(message("the output ", printable(inner.path), " is inside the output ",
                             printable(outer.path), ": put it beside that"));
  }

  EngineRunner& runner_;
  MemoryReservation memory_;
  Resources side_resources_{};
  std::vector<Entry> all_;
  std::optional<RejectsFile> rejects_;
};

}  // namespace mrjoin::detail

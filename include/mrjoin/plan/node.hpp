#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/input/skipped_rows.hpp"
#include "mrjoin/join/doubtful_keys.hpp"
#include "mrjoin/join/join_writer.hpp"
#include "mrjoin/operators/read_items.hpp"
#include "mrjoin/plan/plan.hpp"

namespace mrjoin::detail {

// One of a node's inputs, with its mapper applied.
struct OpenInput {
  SourcePtr records;
  std::shared_ptr<const SkippedRows> skipped;
};

// A join that has been opened. It is kept until the run has been reported.
struct OpenJoin final : TallyKeeper {
  OpenJoin(std::string title, JoinSettings settings)
      : description(std::move(title)),
        state(std::move(settings)),
        doubtful_keys(state.settings().key_layout.get()) {}

  JoinTally tally() const override {
    JoinTally sum{state.rows_out(), state.tally(JoinSide::left), state.tally(JoinSide::right)};
    add_skipped(sum.left, sum.right);
    sum.left.has_doubtful_keys = doubtful_keys.is_seen(JoinSide::left);
    sum.right.has_doubtful_keys = doubtful_keys.is_seen(JoinSide::right);
    return sum;
  }

  void add(const JoinTally& tally) override {
    state.add_tally(JoinSide::left, tally.left);
    state.add_tally(JoinSide::right, tally.right);
    state.add_rows_out(tally.rows_out);
    if (tally.left.has_doubtful_keys) doubtful_keys.add_unknown(JoinSide::left);
    if (tally.right.has_doubtful_keys) doubtful_keys.add_unknown(JoinSide::right);
  }

  UpstreamJoin report() const {
    doubtful_keys.require_no_pair();
    UpstreamJoin report = state.report();
    report.description = description;
    add_skipped(report.left, report.right);
    return report;
  }

  // The lines that its inputs passed over.
  template <class Counts>
  void add_skipped(Counts& left, Counts& right) const {
    left.bad_rows += skipped.left->bad;
    left.blank_rows += skipped.left->blank;
    left.header_rows += skipped.left->headers;
    right.bad_rows += skipped.right->bad;
    right.blank_rows += skipped.right->blank;
    right.header_rows += skipped.right->headers;
  }

  std::string description;
  JoinState state;
  DoubtfulKeys doubtful_keys;
  Sides<std::shared_ptr<const SkippedRows>> skipped;
};

// What a node gets to open itself with.
struct Opening {
  Runner& runner;
  std::string title;  // such as "step 2: inner join of step 1 and b.csv"
  // Gives an input's records in that form. Each input can be taken once.
  FunctionRef<OpenInput(std::size_t input, RecordForm form)> take_input;
  std::vector<std::unique_ptr<OpenJoin>>& joins;  // of the whole run
};

// What a node would do.
struct Forecast {
  std::uint64_t size = 0;  // of its items, as a hint
  std::string lines{};     // indented
};

// A leaf that is a hash table already. It has records rather than items, and so no mapper.
class BuiltTable : public Interface {
 public:
  virtual OpenInput records(RecordForm form) const = 0;
  // The last step of a map-side join in which it is that side.
  virtual MatchSourcePtr join(JoinSide side, SourcePtr stream, JoinState& state) const = 0;
};

class PlanNode {
 public:
  PlanNode(std::vector<PlanInput> inputs, CacheAdditions cache)
      : inputs_(std::move(inputs)), cache_(std::move(cache)) {}
  PlanNode(const PlanNode&) = delete;
  PlanNode& operator=(const PlanNode&) = delete;
  virtual ~PlanNode() = default;

  const std::vector<PlanInput>& inputs() const { return inputs_; }
  const CacheAdditions& cache() const { return cache_; }

  // Such as "a.csv" or "left join".
  virtual std::string name() const = 0;
  // Throws if it cannot work there. All nodes are asked before any is opened.
  virtual void check_runner(Runner& /*runner*/) const {}
  virtual const BuiltTable* table() const { return nullptr; }

  // Runs any stages that it needs, and returns its last step unrun. The node outlives that.
  virtual ReaderPtr open(const Opening& opening) const = 0;
  // Runs nothing. `sizes` are those of its inputs.
  virtual Forecast forecast(const std::vector<std::uint64_t>& sizes, Runner& runner) const = 0;

 private:
  std::vector<PlanInput> inputs_;
  CacheAdditions cache_;
};

// A source of records or of matches, as what a node gives.
template <class Element>
class StepReader final : public Reader {
 public:
  StepReader(std::shared_ptr<BasicSource<Element>> source, OutputShape shape)
      : source_(std::move(source)), shape_(shape) {}

  std::size_t splits() const override { return source_->splits(); }
  std::uint64_t size_hint() const override { return source_->size_hint(); }
  Lineage lineage() const override { return source_->lineage(); }
  std::size_t useful_workers() const override { return source_->useful_workers(); }
  OutputShape shape() const override { return shape_; }

  void read(ReadTask& task) override {
    source_->read(task.task(), [&](std::span<const Element> elements) { task.emit(elements); });
  }

 private:
  std::shared_ptr<BasicSource<Element>> source_;
  OutputShape shape_;
};

}  // namespace mrjoin::detail

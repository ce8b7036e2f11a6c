// The interface of an operator in the plan.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/join/join_writer.hpp"
#include "mrjoin/join/running_join.hpp"
#include "mrjoin/operators/output/run_outputs.hpp"
#include "mrjoin/operators/output/write_items.hpp"
#include "mrjoin/plan/plan.hpp"

namespace mrjoin::detail {

// Makes a step's records or matches the items of the next mapper, or of the output.
template <class Element>
class StepReader final : public Reader {
 public:
  explicit StepReader(std::shared_ptr<BasicSource<Element>> source) : source_(std::move(source)) {
    properties_ = source_->properties();
  }

  std::size_t splits() const override { return source_->splits(); }
  std::size_t useful_workers() const override { return properties_.useful_workers; }

  void read(ReadTask& task) override {
    source_->read(task_of(task), [&](std::span<const Element> elements) { task.emit(elements); });
  }

 private:
  std::shared_ptr<BasicSource<Element>> source_;
};

// The result of opening a node. Exactly one of the first three members is set.
struct NodeOutput {
  ReaderPtr items{};  // of a file or a range, which only a mapper can read
  SourcePtr records{};
  MatchSourcePtr matches{};
  Phase phase = Phase::map;  // which decides the part files, if this is the last step

  // Moves the member that is set into a reader, for a mapper or the output.
  ReaderPtr take_as_items() {
    if (records) return shared_as<Reader, StepReader<Record>>(std::move(records));
    if (matches) return shared_as<Reader, StepReader<Match>>(std::move(matches));
    return std::move(items);
  }
};

// What a node would do, for `explain`.
struct Forecast {
  Properties properties{};  // of the node's output
  std::string lines{};      // for `explain`; each is indented, and ends in a line feed
};

// A plan serves one run, so a node may keep that run's state. It outlives the sources that it
// makes.
class PlanNode : public Interface {
 public:
  explicit PlanNode(std::vector<PlanPtr> inputs = {}) : inputs_(std::move(inputs)) {}

  const std::vector<PlanPtr>& inputs() const { return inputs_; }

  // Returns a name such as "a.csv" or "left join". A node with inputs and a name is a numbered
  // step. One with no name has a single input, and counts as part of the steps beside it.
  virtual std::string name() const { return {}; }

  // Builds the inputs that the node has put off. It is called first, from the last node to the
  // leaves. `earlier` are the nodes with an `identity` that have had the call.
  virtual void expand(std::span<PlanNode* const> /*earlier*/) {}
  // Two nodes that return the same address, other than null, stand for the same step.
  virtual const void* identity() const { return nullptr; }

  // Throws if the node cannot work on that runner. All nodes are asked before any opens a file.
  virtual void check_runner(EngineRunner& /*runner*/) const {}

  // Opens the outputs that the node writes. All nodes do this before any input is opened.
  virtual void open_outputs(RunOutputs& /*outputs*/) {}

  // Does what may fail early, such as finding files. All nodes do this before any is opened.
  virtual void prepare(EngineRunner& /*runner*/) {}

  // Runs any stages that it needs, and returns its last step unrun. It should move its inputs away,
  // so that their hash tables and files are freed as soon as they have been read. By default it
  // passes on its only input.
  virtual NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& /*runner*/) {
    MRJOIN_ASSERT(inputs.size() == 1);
    return std::move(inputs[0]);
  }

  // Throws if the node has found, by the end of the last pass, that the result is wrong.
  virtual void verify() const {}

  // Says what `open` would do, and runs nothing.
  virtual Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const {
    return {inputs[0]};
  }

  // Returns the counts of the lines and items that the node's consumer has skipped. Call it after
  // `prepare`. A node with no name shares the counts of its input.
  // NOLINTNEXTLINE(misc-no-recursion)
  const std::shared_ptr<SkippedRows>& skipped() const {
    return title.empty() && !inputs_.empty() ? inputs_[0]->skipped() : skipped_;
  }

  virtual TextKeys text_keys() const {  // NOLINT(misc-no-recursion)
    TextKeys all;
    for (const PlanPtr& input : inputs_) all.add(input->text_keys());
    return all;
  }

  // Returns the join that the node runs, if any, for the report.
  virtual const RunningJoin* join() const { return nullptr; }

  // These two are set by `name_steps`.
  std::string label;  // how other steps refer to it, such as "step 2" or "b.csv"
  std::string title;  // such as "step 2: inner join of step 1 and b.csv"; empty if it has no name

 protected:
  std::shared_ptr<SkippedRows> skipped_ = no_skipped_rows();
  std::vector<PlanPtr> inputs_;
};

}  // namespace mrjoin::detail

// The steps whose work is inlined into the loop of the next mapper, or of the output.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// Gives such a step its place in `explain` and in the report.
template <OnDemand...>
class FusedNode : public PlanNode {
 public:
  // `name` must outlive the run.
  FusedNode(PlanPtr items, std::string_view name) : PlanNode({std::move(items)}), name_(name) {}

  std::string name() const final { return std::string(name_); }
  void prepare(EngineRunner& /*runner*/) final { skipped_ = inputs()[0]->skipped(); }

 private:
  std::string_view name_;
};

// Gives each worker a port into the output, for as long as it reads the items.
template <OnDemand...>
class ReaderWithOutput final : public Reader {
 public:
  ReaderWithOutput(ReaderPtr items, RunOutput& output) : items_(std::move(items)), output_(output) {
    properties_ = properties_of(*items_);
    properties_.supports_sampling = false;
  }

  std::size_t splits() const override { return items_->splits(); }
  std::size_t useful_workers() const override { return items_->useful_workers(); }

  void read(ReadTask& task) override {
    PieceSender sender(task_of(task), output_);
    items_->read(task);
    sender.finish();
  }

 private:
  ReaderPtr items_;
  RunOutput& output_;
};

// The node of `tee` and `divert`.
template <OnDemand... None>
class SideOutputNode final : public FusedNode<None...> {
 public:
  SideOutputNode(PlanPtr items, std::string_view name, RunOutputPtr output)
      : FusedNode<None...>(std::move(items), name), output_(std::move(output)) {}

  void open_outputs(RunOutputs& outputs) override { outputs.open(output_, RunOutputs::Role::side); }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& /*runner*/) override {
    ReaderPtr items = inputs[0].take_as_items();
    output_->begin({.ordered = properties_of(*items).ordered, .phase = letter_of(inputs[0].phase)});
    return {.items = std::make_shared<ReaderWithOutput<>>(std::move(items), *output_),
            .phase = inputs[0].phase};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {inputs[0], message("  output: ", printable(name_of(output_->target())), "\n")};
  }

 private:
  RunOutputPtr output_;
};

}  // namespace mrjoin::detail

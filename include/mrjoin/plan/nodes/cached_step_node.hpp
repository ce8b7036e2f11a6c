// The node of `cached`. The first run that succeeds keeps the step's records in a file, and later
// runs read that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/engine/record_file.hpp"
#include "mrjoin/operators/output/stored_records_loop.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// What all copies of a cached step share. Runs on several threads may use it at once.
template <OnDemand...>
class CachedStep {
 public:
  // Either `upstream` or `file` is set. Once there is a file, the steps before are let go, and with
  // them their own files.
  struct Content {
    std::shared_ptr<const PlanMaker> upstream;
    std::shared_ptr<const RecordFile<>> file{};
    TextKeys text_keys{};
  };

  explicit CachedStep(PlanMaker upstream)
      : content_{std::make_shared<const PlanMaker>(std::move(upstream))} {}

  Content content() const {
    const std::lock_guard lock(mutex_);
    return content_;
  }

  void fill(std::shared_ptr<const RecordFile<>> file, TextKeys text_keys) {
    const std::lock_guard lock(mutex_);
    if (!content_.file) content_ = {nullptr, std::move(file), text_keys};
  }

 private:
  mutable std::mutex mutex_;
  Content content_;
};

// If a step occurs in a plan several times, its first node fills the file, and the others are
// leaves that read it.
template <OnDemand... None>
class CachedStepNode final : public PlanNode {
 public:
  explicit CachedStepNode(std::shared_ptr<CachedStep<None...>> step) : step_(std::move(step)) {}

  const void* identity() const override { return step_.get(); }

  void expand(std::span<PlanNode* const> earlier) override {
    for (const PlanNode* node : earlier) {
      if (node->identity() != identity()) continue;
      first_ = static_cast<const CachedStepNode*>(node);
      return;
    }
    content_ = step_->content();
    if (!content_.file) inputs_.push_back((*content_.upstream)());
  }

  std::string name() const override {
    return !inputs_.empty() ? "cache" : first_->inputs_.empty() ? "cached items" : first_->label;
  }

  TextKeys text_keys() const override {
    return first_->inputs_.empty() ? first_->content_.text_keys : first_->inputs_[0]->text_keys();
  }

  void check_runner(EngineRunner& runner) const override {
    if (!content_.file) return;
    runner.require_shared_memory("read a cached step that a local run has filled",
                                 "call cached again");
  }

  void open_outputs(RunOutputs& outputs) override {
    if (inputs_.empty() || !outputs.runner().shares_memory()) return;
    const auto open = [this](Environment& environment, const Target& /*target*/) {
      auto file = std::make_shared<RecordFile<None...>>(environment);
      content_.file = file;
      return std::make_unique<Filling>(*this, *file, environment);
    };
    output_ = std::make_shared<RunOutput>(
        OutputCode{{Target::container, {}, open}, StoredRecordsLoop<None...>::make});
    outputs.open(output_, RunOutputs::Role::own);
  }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    if (!runner.shares_memory()) {
      if (!inputs_.empty()) kept_ = runner.keep_as_input(std::exchange(inputs[0].records, {}));
      return {.records = first_->kept_()};
    }
    if (output_) {
      write_items(runner, *inputs[0].take_as_items(), *skipped_, Phase::map, *output_);
    }
    return {.records = std::make_shared<RecordFileSource<None...>>(first_->content_.file)};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    if (first_ == this) size_ = inputs.empty() ? content_.file->size() : inputs[0].size;
    return {{.size = first_->size_, .ordered = true},
            inputs.empty() ? "" : "  cache: in a file with no name, for this run and later ones\n"};
  }

 private:
  class Filling final : public Destination {
   public:
    Filling(CachedStepNode& node, RecordFile<None...>& file, Environment& environment)
        : node_(node), file_(file), environment_(environment) {}

    void write(std::size_t /*part*/, std::string_view records) override {
      file_.append(records, environment_);
    }
    void commit() override { node_.step_->fill(node_.content_.file, node_.text_keys()); }

   private:
    CachedStepNode& node_;
    RecordFile<None...>& file_;
    Environment& environment_;
  };

  std::shared_ptr<CachedStep<None...>> step_;
  const CachedStepNode* first_ = this;
  typename CachedStep<None...>::Content content_;
  RunOutputPtr output_;              // null unless this node fills the file
  std::function<SourcePtr()> kept_;  // takes the place of the file on a cluster
  mutable std::uint64_t size_ = 0;   // of the forecast
};

}  // namespace mrjoin::detail

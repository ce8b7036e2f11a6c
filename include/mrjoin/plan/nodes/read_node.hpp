#pragma once

#include <span>
#include <string>
#include <utility>

#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// A leaf of the plan: files, or a range.
class ReadNode final : public PlanNode {
 public:
  explicit ReadNode(Readable input) : input_(std::move(input)) {}

  std::string name() const override { return input_.name; }

  TextKeys text_keys() const override { return input_.text_keys; }

  void check_runner(EngineRunner& runner) const override {
    if (!input_.is_stream && !input_.is_in_memory) return;
    runner.require_shared_memory("read " + input_.name,
                                 "put the data in files, or for an object, use add_cache_object");
  }

  void prepare(EngineRunner& runner) override {
    reader_ = runner.storage().share(input_.name, [&] {
      ReaderPtr whole = open_reader(runner);
      skipped_ = skipped_by(*whole);
      return whole;
    });
    if (input_.check) runner.gather_from_tasks(*input_.check);
  }

  NodeOutput open(std::span<NodeOutput> /*inputs*/, EngineRunner& /*runner*/) override {
    return {.items = std::move(reader_)};
  }

  void verify() const override {
    if (input_.check) input_.check->verify();
  }

  // A stream is left unopened, since that would consume its first bytes.
  Forecast forecast(std::span<const Properties> /*inputs*/, EngineRunner& runner) const override {
    if (input_.is_stream) return {{.ordered = true, .in_input_order = true}};
    return {properties_of(*open_reader(runner))};
  }

 private:
  ReaderPtr open_reader(EngineRunner& runner) const {
    formats::InputContext context(runner.storage());
    return input_.open(context);
  }

  Readable input_;
  ReaderPtr reader_;
};

}  // namespace mrjoin::detail

// The executor: one run of a plan, from opening its output to committing that.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/cache/cache_store.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/operators/mapped_source.hpp"
#include "mrjoin/operators/write_items.hpp"
#include "mrjoin/plan/walk.hpp"

namespace mrjoin::detail {

class Execution {
 public:
  // The outputs come before any input is opened, so that a file which is both can be refused.
  Execution(Runner& runner, const Target& output, const Target* report = nullptr)
      : runner_(runner),
        output_(runner.storage().open(output)),
        context_(runner.environment(), *output_, random_bits()),
        report_(report != nullptr ? runner.storage().open(*report) : nullptr),
        many_parts_(output.many_parts) {
    if (output.frame) output_ = output.frame(std::move(output_), context_);
  }

  // Runs the plan, but shows nothing yet where the output can be held back. `upstream` of the
  // result has every join.
  Counters write(const PlanNode& plan, const WriteLoopMaker& make_writer) {
    for_each_node(plan, [&](const PlanNode& node) { node.check_runner(runner_); });
    for_each_node(plan, [&](const PlanNode& node) { fill_cache(node.cache()); });
    write_items(runner_, open(plan), make_writer, *output_, context_, many_parts_);
    Counters counters{runner_.environment().counts(), runner_.environment().warnings()};
    counters.upstream = std::vector<UpstreamJoin>(joins_.size());
    for (std::size_t i = 0; i < joins_.size(); ++i) counters.upstream[i] = joins_[i]->report();
    return counters;
  }

  // In the order of their steps.
  const std::vector<std::unique_ptr<OpenJoin>>& joins() const { return joins_; }

  // `report` is for the second output, if there is one.
  void commit(std::string_view report = {}) {
    if (report_) {
      report_->write(0, report);
      report_->prepare();
    }
    output_->commit();
    if (report_) report_->commit();
  }

 private:
  void fill_cache(const CacheAdditions& additions) {
    for (const std::string& file : additions.files) runner_.add_cache_file(file);
    for (const auto& [name, object] : additions.objects) runner_.cache().add_object(name, object);
  }

  // Each node runs its stages in turn. What is left unrun is one line of operators.
  [[gnu::cold]] ReaderPtr open(const PlanNode& plan) {
    const auto open_node = [&](const PlanNode& node, std::size_t number,
                               const std::vector<std::string>& names,
                               std::vector<ReaderPtr>& readers) {
      const auto take_input = [&](std::size_t i, RecordForm form) -> OpenInput {
        if (const BuiltTable* table = node.inputs()[i].node->table()) return table->records(form);
        std::shared_ptr<const SkippedRows> skipped = readers[i]->skipped();
        // The reader is given away, so that its tables and files go as soon as it has been read.
        return {shared_as<Source, MappedSource>(std::move(readers[i]), names[i],
                                                node.inputs()[i].mapper, runner_.cache(), form),
                std::move(skipped)};
      };
      return node.open({runner_, title_of(node, number, names), take_input, joins_});
    };
    std::size_t steps = 0;
    return walk<ReaderPtr>(plan, steps, open_node);
  }

  Runner& runner_;
  std::unique_ptr<Destination> output_;
  OutputContext context_;
  std::unique_ptr<Destination> report_;
  bool many_parts_;
  std::vector<std::unique_ptr<OpenJoin>> joins_;
};

}  // namespace mrjoin::detail

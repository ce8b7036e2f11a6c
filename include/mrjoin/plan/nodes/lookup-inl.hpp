#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/lookup/lookup_side.hpp"
#include "mrjoin/plan/node.hpp"
#include "mrjoin/plan/nodes/lookup.hpp"
#include "mrjoin/plan/steps.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class LookupNode final : public PlanNode, private BuiltTable {
 public:
  explicit LookupNode(std::unique_ptr<LookupValues> values)
      : PlanNode({}, {}), index(std::move(values)) {}

  std::string name() const override {
    return message("a LookupTable of ", counted(index.rows(), "row"));
  }

  void check_runner(Runner& runner) const override {
    runner.require_shared_memory("join a LookupTable",
                                 "join its input, or have a mapper load it from the cache");
  }

  const BuiltTable* table() const override { return this; }
  ReaderPtr open(const Opening& /*opening*/) const override { return nullptr; }
  Forecast forecast(const std::vector<std::uint64_t>& /*sizes*/,
                    Runner& /*runner*/) const override {
    return {index.record_bytes()};
  }

  LookupIndex<> index;
  Counters counters;
  DoubtfulKeys doubtful_keys;  // its own, as a left side

 private:
  OpenInput records(RecordForm form) const override {
    if (doubtful_keys.is_seen(JoinSide::left)) {
      form.doubtful_keys->add_unknown(JoinSide{*form.side});
    }
    return {std::make_shared<LookupRecords<>>(index, form.side.value_or(0)), none_skipped_};
  }

  MatchSourcePtr join(JoinSide side, SourcePtr stream, JoinState& state) const override {
    return std::make_shared<LookupMatches<>>(index, side, std::move(stream), state);
  }

  std::shared_ptr<const SkippedRows> none_skipped_ = std::make_shared<SkippedRows>();
};

// Passes a map-only job's records on as they are.
template <OnDemand...>
class StoredRecordsLoop final : public WriteLoop {
 public:
  std::string header() override { return {}; }
  ByteBuffer& seal() override { return bytes_; }

  void write(ItemBatch& batch, std::size_t piece_size, FunctionRef<void()> send) override {
    for (const Record& record : batch.as<const Batch>()) {
      bytes_.set_end(stored::write(bytes_.room(stored::size(record)), record));
      if (bytes_.size() >= piece_size) send();
    }
  }

 private:
  ByteBuffer bytes_;
};

template <OnDemand...>
class LookupDestination final : public Destination {
 public:
  LookupDestination(LookupIndex<>& index, Runner& runner)
      : index_(index), runner_(runner), memory_(runner.reservation()) {}

  void write(std::size_t /*part*/, std::string_view piece) override {
    constexpr std::size_t most_rows = 2'000'000'000;  // slots are chosen by 32 bits of the hash
    if (!memory_.grow(index_.stage(piece))) {
      throw BudgetError(message("a LookupTable does not fit the budget of ",
                                readable_size(runner_.environment().resources().budget),
                                ", of which it shares half with the steps that feed it: raise ",
                                Option::memory, ", or join its input instead"));
    }
    if (index_.rows() > most_rows) {
      throw BudgetError(message("a LookupTable has at most ", most_rows, " rows"));
    }
  }

  void commit() override {
    runner_.execute(1, 0, [&](Task& task) { index_.build(task); });
  }

 private:
  LookupIndex<>& index_;
  Runner& runner_;
  MemoryReservation memory_;
};

MRJOIN_ON_DEMAND BuiltLookup build_lookup(PlanInput input, std::unique_ptr<LookupValues> values,
                                          Options options) {
  const auto node = std::make_shared<LookupNode<>>(std::move(values));
  const std::unique_ptr<Runner> runner = local_runner(std::move(options));
  const auto open = [&](Environment& /*environment*/, const Target& /*target*/) {
    return std::make_unique<LookupDestination<>>(node->index, *runner);
  };
  const auto write = [](const OutputContext& /*context*/) {
    return std::make_unique<StoredRecordsLoop<>>();
  };
  node->counters =
      run_plan(map_node(std::move(input), {.side = 0, .doubtful_keys = &node->doubtful_keys}, {}),
               {{Target::container, {}, open}, write}, *runner);
  return {node, &node->index, &node->counters};
}

}  // namespace mrjoin::detail

// Finds the records with the largest keys. Each worker passes on only its own best, and those are
// sorted. Of equal keys the smaller value comes first, so that the result does not depend on the
// workers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/plan/node.hpp"

namespace mrjoin::detail {

// No key may be a prefix of another. The keys that this gives are inverted, so that the largest
// sorts first.
template <OnDemand...>
class BestOfEachWorker final : public SourceFilter {
 public:
  BestOfEachWorker(SourcePtr input, std::uint64_t count)
      : SourceFilter(std::move(input)), count_(count) {}

  void read(Task& task, const Sink& sink) override {
    std::vector<Held> heap;  // with the worst in front
    std::size_t bytes = 0;
    const auto pass_on = [&] {
      for (Held& held : std::exchange(heap, {})) {
        for (char& byte : held.key) byte = static_cast<char>(~byte);
        const Record record{held.key, held.value};
        sink({&record, 1});
      }
      bytes = 0;
    };
    const auto is_better = [](const auto& a, const auto& b) {
      const int order = std::string_view(a.key).compare(b.key);
      return order != 0 ? order > 0 : std::string_view(a.value) < b.value;
    };
    input().read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        if (heap.size() == count_) {
          if (count_ == 0 || !is_better(record, heap[0])) continue;
          std::pop_heap(heap.begin(), heap.end(), is_better);
          bytes -= heap.back().size();
        } else {
          heap.emplace_back();
        }
        heap.back().key = record.key;
        heap.back().value = record.value;
        bytes += heap.back().size();
        std::push_heap(heap.begin(), heap.end(), is_better);
        // The sorter that takes them uses the other three quarters.
        if (bytes > resources_of(task).write_memory / 4) pass_on();
      }
    });
    pass_on();
  }

 private:
  struct Held {
    std::size_t size() const { return 2 * sizeof(Held) + key.capacity() + value.capacity(); }

    std::string key;
    std::string value;
  };

  std::uint64_t count_;
};

// Gives the first records of a dataset that has one partition.
template <OnDemand...>
class FirstRecords final : public SourceFilter {
 public:
  FirstRecords(const DatasetPtr& sorted, std::uint64_t count)
      : SourceFilter(sorted), sorted_(*sorted), count_(count) {
    MRJOIN_ASSERT(sorted->splits() == 1);
    properties_.ordered = true;
  }

  void read(Task& task, const Sink& sink) override {
    while (task.next_split(1)) {
      std::uint64_t left = count_;
      for (Cursor records(sorted_, 0, task); records && left-- > 0; records.next()) {
        sink({&*records, 1});
      }
    }
  }

 private:
  const Dataset& sorted_;
  std::uint64_t count_;
};

template <OnDemand...>
class TopNode final : public PlanNode {
 public:
  TopNode(PlanPtr input, std::uint64_t count) : PlanNode({std::move(input)}), count_(count) {}

  std::string name() const override { return message("top ", count_); }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    Stage stage{.partitions = 1, .sorted = true, .sort_values = true};
    stage.inputs.push_back(
        std::make_shared<BestOfEachWorker<>>(std::move(inputs[0].records), count_));
    return {.records = std::make_shared<FirstRecords<>>(runner.run(std::move(stage)), count_),
            .phase = Phase::shuffle};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {{.size = inputs[0].size}, "  sort: the best that each worker has met\n"};
  }

 private:
  std::uint64_t count_;
};

}  // namespace mrjoin::detail

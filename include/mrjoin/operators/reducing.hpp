// Groups sorted records and calls a reducer: after a shuffle, or before one as a combiner.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/sort/sort_buffer.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

// Calls a new copy of the reducer for each key. `Records` has the interface of a `Cursor`.
template <class Records>
void reduce_groups(const ReduceLoopMaker& make_reducer, Records& records, ValueGroup& group,
                   TaskState& state) {
  const std::unique_ptr<ReduceLoop> reducer = make_reducer(state);
  ByteBuffer key_bytes;
  reducer->setup();
  while (records) {
    const bool null = (*records).null;
    key_bytes.clear();
    key_bytes.append((*records).key);
    group.clear();
    do {
      group.append((*records).tag, (*records).value);
      records.next();
    } while (records && (*records).null == null && equal_bytes((*records).key, key_bytes.view()));
    group.seal();
    reducer->reduce(key_bytes.view(), null, group);
  }
  reducer->cleanup();
  state.writer.flush();
}

template <OnDemand...>
class ReducedSource final : public SourceFilter {
 public:
  ReducedSource(const DatasetPtr& sorted, const ReduceLoopMaker& reducer, CacheStore& cache,
                Encoding values)
      : SourceFilter(sorted), sorted_(*sorted), reducer_(reducer), cache_(cache), values_(values) {
    properties_.ordered = true;
  }

  void read(Task& task, const Sink& sink) override {
    TaskState state{task, cache_, {task, sink, {}}};
    ValueGroup group(task, resources_of(task).read_memory / 4, values_);
    while (const auto partition = task.next_split(splits())) {
      Cursor records(sorted_, *partition, task);
      reduce_groups(reducer_, records, group, state);
      task.count("shuffled_records", sorted_.extent(*partition).records);
    }
  }

 private:
  const Dataset& sorted_;
  const ReduceLoopMaker& reducer_;
  DistributedCache cache_;
  Encoding values_;
};

// Runs a combiner over as many of a mapper's records at a time as fit the processor's cache.
template <OnDemand...>
class CombinedSource final : public SourceFilter {
 public:
  CombinedSource(SourcePtr input, const ReduceLoopMaker& combiner, CacheStore& cache,
                 Encoding values)
      : SourceFilter(std::move(input)), combiner_(combiner), cache_(cache), values_(values) {}

  void read(Task& task, const Sink& sink) override {
    const std::size_t memory = std::min(resources_of(task).write_memory / 8, mib);
    TaskState state{task, cache_, {task, sink, {.values = values_}}};
    SortBuffer<> buffer(memory, values_ != Encoding::value);
    ValueGroup group(task, SIZE_MAX, values_);  // a group is no larger than the buffer
    const auto combine = [&] {
      Sorted records{buffer, buffer.sort(task)};
      reduce_groups(combiner_, records, group, state);
      buffer.clear();
    };
    input().read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        while (!buffer.add(0, record)) combine();
      }
    });
    if (buffer.count() > 0) combine();
  }

 private:
  struct Sorted {
    const SortBuffer<>& buffer;
    std::span<const SortBuffer<>::Entry> entries;

    explicit operator bool() const { return !entries.empty(); }
    Record operator*() const { return buffer.record(entries.front()); }
    void next() { entries = entries.subspan(1); }
  };

  const ReduceLoopMaker& combiner_;
  DistributedCache cache_;
  Encoding values_;
};

}  // namespace mrjoin::detail

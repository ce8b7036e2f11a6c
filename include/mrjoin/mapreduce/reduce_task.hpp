// Groups sorted records and calls a reducer: after a shuffle, or before one as a combiner.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/sort_buffer.hpp"
#include "mrjoin/mapreduce/reducer.hpp"

namespace mrjoin::detail {

// `Records` is read as a `Cursor` is.
template <class User, class Records>
void reduce_groups(User reducer, Records& records, Tape& tape, TaskState& state) {
  using Traits = ReducerTraits<User>;
  typename Traits::Context context(state);
  typename Traits::Key key{};
  RecordDecoder decoder;
  ByteBuffer key_bytes;
  call_setup(reducer, context);
  while (records) {
    const bool null = (*records).null;
    key_bytes.clear();
    key_bytes.append((*records).key);
    tape.clear();
    do {
      tape.append((*records).tag, (*records).value);
      records.next();
    } while (records && (*records).null == null && equal_bytes((*records).key, key_bytes.view()));
    tape.seal();
    decoder.next_record();
    decoder.key(key_bytes.view(), null, key);
    typename Traits::Values values(tape);
    Traits::call(reducer, key, values, context);
  }
  call_cleanup(reducer, context);
  state.writer.flush();
}

template <class User>
class ReducedSource final : public Source {
 public:
  ReducedSource(DatasetPtr sorted, User reducer, const DistributedCache& cache, Encoding values)
      : sorted_(std::move(sorted)), reducer_(std::move(reducer)), cache_(cache), values_(values) {}

  std::size_t splits() const override { return sorted_->splits(); }
  std::uint64_t size_hint() const override { return sorted_->size_hint(); }
  Upstream upstream() const override { return sorted_->upstream(); }

  void read(Task& task, const Sink& sink) override {
    TaskState state{task, cache_, {task, sink, {}}};
    Tape tape(task, task.environment().resources().head / 4, values_);
    while (const auto partition = task.next_split(splits())) {
      Cursor records(*sorted_, *partition, task);
      reduce_groups(reducer_, records, tape, state);
      task.count("shuffled_records", sorted_->extent(*partition).records);
    }
  }

 private:
  DatasetPtr sorted_;
  User reducer_;
  const DistributedCache& cache_;
  Encoding values_;
};

// Reduces as many of a mapper's records at a time as fit the cache.
template <class User>
class CombinedSource final : public SourceFilter {
 public:
  CombinedSource(SourcePtr input, User combiner, const DistributedCache& cache, Encoding values)
      : SourceFilter(std::move(input)),
        combiner_(std::move(combiner)),
        cache_(cache),
        values_(values) {}

  void read(Task& task, const Sink& sink) override {
    const std::size_t memory = std::min(task.environment().resources().tail / 8, mib);
    TaskState state{task, cache_, {task, sink, {.values = values_}}};
    SortBuffer buffer(memory, values_ != Encoding::value);
    Tape tape(task, SIZE_MAX, values_);  // a group is no larger than the buffer
    const auto combine = [&] {
      Sorted records{buffer, buffer.sort(task)};
      reduce_groups(combiner_, records, tape, state);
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
    const SortBuffer& buffer;
    std::span<const SortBuffer::Entry> entries;

    explicit operator bool() const { return !entries.empty(); }
    Record operator*() const { return buffer.record(entries.front()); }
    void next() { entries = entries.subspan(1); }
  };

  User combiner_;
  const DistributedCache& cache_;
  Encoding values_;
};

}  // namespace mrjoin::detail

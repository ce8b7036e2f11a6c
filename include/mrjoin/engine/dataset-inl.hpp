#pragma once

#include <cstddef>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/pull_channel.hpp"

namespace mrjoin {

MRJOIN_INLINE Extent Dataset::total() const {
  Extent sum;
  for (std::size_t partition = 0; partition < splits(); ++partition) sum += extent(partition);
  return sum;
}

MRJOIN_INLINE void Dataset::read_partition(std::size_t partition, Task& task,
                                           const Sink& sink) const {
  detail::Buffer memory;
  read_pages(partition, task, memory, sink);
}

MRJOIN_INLINE void Dataset::read(Task& task, const Sink& sink) {
  detail::Buffer memory;
  while (const auto partition = task.next_split(splits())) {
    read_pages(*partition, task, memory, sink);
    task.advance(extent(*partition).bytes);
  }
}

MRJOIN_INLINE void Dataset::read_pages(std::size_t partition, Task& task, detail::Buffer& memory,
                                       const Sink& sink) const {
  detail::BatchReader batches;
  const auto reader = pages(partition, task);
  while (const auto room = reader->room()) {
    task.check_stop();
    batches.read(reader->next(memory.at_least(*room)), sink);
  }
}

}  // namespace mrjoin

namespace mrjoin::detail {

// Turns a source's batches into pages, which a second thread produces. A page is valid only until
// the next call of `room`.
template <OnDemand...>
class PulledPages final : public PageReader {
 public:
  // With `is_live`, a slow reader passes on its rows before it waits.
  PulledPages(Source& source, Environment& environment, bool is_live)
      : channel_(environment, [&source, &environment, is_live](PullChannel<>& channel) {
          SharedPass pass;
          Task task(environment, pass, 0);
          Unbuffered output;
          output.is_live = is_live;
          outputs_of(task).first = &output;
          ByteBuffer page;
          source.read(task, [&](Batch batch) {
            page.clear();
            for (const Record& record : batch) stored::append(page, record);
            channel.push(page.view());
          });
          environment.add_counts(counts_of(task));
        }) {}

  std::optional<std::size_t> room() override {
    page_ = channel_.pull();
    return page_.empty() ? std::nullopt : std::optional<std::size_t>(0);
  }

  std::string_view next(char* /*memory*/) override { return page_; }

 private:
  struct Unbuffered final : TaskOutput {
    void end_split() override {}
    void flush() override {}
  };

  PullChannel<> channel_;
  std::string_view page_;
};

MRJOIN_ON_DEMAND std::unique_ptr<PageReader> pull_pages(Source& source, Task& task) {
  Environment& environment = environment_of(task);
  environment.budget().ask_machine();  // the resources must not change under a second thread
  return std::make_unique<PulledPages<>>(source, environment, outputs_of(task).has_live());
}

}  // namespace mrjoin::detail

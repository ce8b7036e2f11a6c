// Records between tasks go in pages, so an engine handles one object for thousands of them. In a
// file, each page follows its size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mrjoin/cluster/wire.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/engine/record_log.hpp"

namespace mrjoin::detail {

// Gives the records of a file of pages to `consume`. After each page it calls `passed` with the
// page's size.
template <class Passed>
void read_pages(ByteStreamPtr stream, const Sink& consume, Passed passed) {
  SizedReader pages(std::move(stream));
  BatchReader batches;
  while (const auto page = pages.next()) {
    batches.read(*page, consume);
    passed(page->size());
  }
}

// A file of pages as a source with one split.
class PageSource final : public Source {
 public:
  explicit PageSource(ByteStreamPtr stream) : stream_(std::move(stream)) { properties_.size = 0; }

  std::size_t splits() const override { return 1; }

  void read(Task& task, const Sink& sink) override {
    while (task.next_split(1)) {
      read_pages(std::move(stream_), sink, [&](std::size_t size) { task.advance(size); });
    }
  }

 private:
  ByteStreamPtr stream_;
};

// The pages that a reducer has received for one dataset.
class ReceivedPages final : public Source {
 public:
  explicit ReceivedPages(Environment& environment) : log_(environment, 64 * kib) {
    properties_.size = 0;
  }

  void add(std::string_view page) { log_.append_entry(page); }
  std::uint64_t bytes() const { return log_.size(); }

  std::size_t splits() const override { return 1; }

  void read(Task& task, const Sink& sink) override {
    log_.seal();
    RecordLog::Window window;
    BatchReader batches;
    for (std::uint64_t offset = task.next_split(1) ? 0 : bytes(); offset < bytes();
         task.advance(0)) {
      batches.read(log_.read_entry(offset, window), sink);
    }
    task.next_split(1);
  }

 private:
  RecordLog log_;
};

}  // namespace mrjoin::detail

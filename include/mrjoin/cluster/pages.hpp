// Records between tasks go in pages, so an engine handles one object for thousands of them. In a
// file, each page follows its size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mrjoin/cluster/wire.hpp"
#include "mrjoin/core/run/source.hpp"

namespace mrjoin::detail {

inline void add_to_page(ByteBuffer& page, const Record& record) {
  page.set_end(stored::write(page.room(stored::size(record)), record));
}

// Tells `passed` the size of each page, once its records are consumed.
template <class Passed>
void read_pages(ByteStreamPtr stream, const Sink& consume, Passed passed) {
  SizedReader pages(std::move(stream));
  BatchReader batches;
  while (const auto page = pages.next()) {
    batches.read(*page, consume);
    passed(page->size());
  }
}

class PageSource final : public Source {
 public:
  explicit PageSource(ByteStreamPtr stream) : stream_(std::move(stream)) {}

  std::size_t splits() const override { return 1; }
  std::uint64_t size_hint() const override { return 0; }

  void read(Task& task, const Sink& sink) override {
    while (task.next_split(1)) {
      read_pages(std::move(stream_), sink, [&](std::size_t size) { task.advance(size); });
    }
  }

 private:
  ByteStreamPtr stream_;
};

}  // namespace mrjoin::detail

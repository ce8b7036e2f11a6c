// Records between tasks go in pages, so an engine handles one object for thousands of them. Each
// page has a checksum, since Spark has none for a shuffle that is not compressed. In a file:
//
//   | size (4) | checksum (8) | page |
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "mrjoin/cluster/wire.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/engine/record_log.hpp"
#include "mrjoin/join/prepared/layout.hpp"

namespace mrjoin::detail {

// Returns what stands before a page in a file.
inline ByteBuffer front_of_page(std::string_view page) {
  ByteBuffer front;
  put_size(front, sizeof(std::uint64_t) + page.size());
  front.append_raw(prepared::checksum_of(page, 0));
  return front;
}

// Returns the bytes that follow a checksum, or throws if they do not have it.
inline std::string_view checked_page(std::string_view block, std::uint64_t seed,
                                     std::string_view where) {
  constexpr std::size_t front = sizeof(std::uint64_t);
  if (block.size() >= front &&
      load<std::uint64_t>(block.data()) == prepared::checksum_of(block.substr(front), seed)) {
    return block.substr(front);
  }
  throw Error(message("a page was damaged ", where, ": it does not have its checksum"));
}

inline void for_each_page(ByteStreamPtr file, FunctionRef<void(std::string_view)> visit) {
  SizedReader blocks(std::move(file), 256 * kib);
  while (const auto block = blocks.next()) visit(checked_page(*block, 0, "in a file of this run"));
}

// A file of pages as a source with one split.
class PageSource final : public Source {
 public:
  // Without a stream, it stands for pages that other processes read.
  explicit PageSource(ByteStreamPtr stream, Properties properties = {.size = 0})
      : stream_(std::move(stream)), splits_(stream_ ? 1 : 0) {
    properties_ = std::move(properties);
  }

  std::size_t splits() const override { return splits_; }

  void read(Task& task, const Sink& sink) override {
    BatchReader batches;
    while (task.next_split(splits())) {
      for_each_page(std::move(stream_), [&](std::string_view page) {
        batches.read(page, sink);
        task.advance(page.size());
      });
    }
  }

 private:
  ByteStreamPtr stream_;
  std::size_t splits_;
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

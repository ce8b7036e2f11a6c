#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/run/source.hpp"

namespace mrjoin {

// The size of a dataset, or of one of its partitions.
struct Extent {
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
  std::uint64_t spilled = 0;  // those of the bytes that are on disk

  Extent& operator+=(const Extent& other) {
    records += other.records;
    bytes += other.bytes;
    spilled += other.spilled;
    return *this;
  }
};

namespace detail {

// Reads a partition as pages of whole stored records. The caller provides the memory, so that a
// hash table can have pages read straight into its own buffer.
class PageReader : public Interface {
 public:
  // The most by which `room` can exceed the size of the page.
  static constexpr std::size_t slack = 16;

  // Returns how many bytes `next` needs, or nothing at the end. If that is 0, the page is in memory
  // already and lives as long as its dataset.
  virtual std::optional<std::size_t> room() = 0;
  virtual std::string_view next(char* memory) = 0;

  // Appends the remaining pages to `pages`. `memory` must have room for the bytes that are on disk,
  // and the slack. Returns the end of the memory that it has used.
  [[gnu::noinline]] char* read_all(char* memory, std::vector<std::string_view>& pages) {
    while (const auto needed = room()) {
      pages.push_back(next(memory));
      if (*needed > 0) memory += pages.back().size();
    }
    return memory;
  }
};

MRJOIN_ON_DEMAND std::unique_ptr<PageReader> pull_pages(Source& source, Task& task);

}  // namespace detail

// Records that a stage has stored, in memory or on disk.
// Each partition is a split, and can be read any number of times by any task.
class Dataset : public Source {
 public:
  Dataset() {
    properties_ = {.is_repeatable = true,
                   .lineage = {.partitioned = {this}},
                   .holder = static_cast<Source*>(this)};
  }

  // The result is exact, except that the record count of a range of keys is an estimate.
  virtual Extent extent(std::size_t partition) const = 0;
  Extent total() const;
  void read_partition(std::size_t partition, Task& task, const Sink& sink) const;

  MRJOIN_INLINE void read(Task& task, const Sink& sink) final;

 private:
  virtual std::unique_ptr<detail::PageReader> pages(std::size_t partition, Task& task) const = 0;
  friend std::unique_ptr<detail::PageReader> pages_of(const Dataset& dataset, std::size_t partition,
                                                      Task& task) {
    return dataset.pages(partition, task);
  }

  void read_pages(std::size_t partition, Task& task, detail::Buffer& memory,
                  const Sink& sink) const;
};

using DatasetPtr = std::shared_ptr<Dataset>;

// Reads records one at a time, which suits sorted ones. Their `hash` is not set.
class Cursor {
 public:
  Cursor(const Dataset& dataset, std::size_t partition, Task& task)
      : task_(task), pages_(pages_of(dataset, partition, task)) {
    next();
  }

  // Reads a whole source, split by split in order. One more thread produces its records, a few
  // pages ahead.
  template <detail::OnDemand...>
  Cursor(Source& source, Task& task) : task_(task), pages_(detail::pull_pages(source, task)) {
    next();
  }

  explicit operator bool() const { return valid_; }
  // The record is valid until `next`.
  const Record& operator*() const { return record_; }
  const Record* operator->() const { return &record_; }

  void next() {
    if (rest_.empty()) [[unlikely]] {
      const auto room = pages_->room();
      valid_ = room.has_value();
      if (!room) return;
      task_.check_stop();
      rest_ = pages_->next(memory_.at_least(*room));
      task_.advance(rest_.size());
    }
    detail::stored::read(rest_.data(), record_);
    rest_.remove_prefix(static_cast<std::size_t>(detail::stored::end_of(record_) - rest_.data()));
  }

 private:
  Task& task_;
  std::unique_ptr<detail::PageReader> pages_;
  detail::Buffer memory_;
  std::string_view rest_;
  Record record_;
  bool valid_ = false;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/dataset-inl.hpp"
#endif

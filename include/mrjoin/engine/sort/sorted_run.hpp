// A sorted run of records, in memory or on disk.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/record_log.hpp"

namespace mrjoin::detail {

// The records are ordered by partition, and then by `sorts_before`. If there are several
// partitions, each record follows a four-byte label with its partition, so that a sorted run needs
// no list of them.
struct SortedRun {
  // Marks are a sample to choose ranges from, and a sparse index. Without labels, a mark has the
  // start of the key at `offset`. With labels, it has the partition of the record before `offset`.
  struct Mark {
    std::string key;
    std::uint64_t offset;
    std::uint32_t partition;
  };
  static constexpr std::size_t mark_bytes = 96;

  explicit SortedRun(MemoryPool& pool) : reservation(pool) {}

  MemoryReservation reservation;
  ByteBuffer memory;
  std::shared_ptr<RecordLog> file;  // null if the records are in memory
  std::uint64_t file_offset = 0;
  std::uint64_t size = 0;
  std::size_t label_size = 0;  // 0 if there are no labels
  std::vector<Mark> marks;
  std::size_t largest_record = 0;
};

using SortedRunPtr = std::unique_ptr<const SortedRun>;

// A `SortedRunWriter` buffers its own blocks, so this log holds nothing in memory.
inline std::shared_ptr<RecordLog> new_run_file(const Task& task) {
  return std::make_shared<RecordLog>(environment_of(task), 0);
}

inline std::size_t label_size_for(bool partitioned) {
  return partitioned ? sizeof(std::uint32_t) : 0;
}

template <OnDemand...>
class SortedRunWriter {
 public:
  // The sorted run will have `size` bytes, labels included. It stays in memory if the pool has
  // room, and is otherwise appended to `file`.
  SortedRunWriter(Task& task, std::uint64_t size, bool partitioned,
                  const std::shared_ptr<RecordLog>& file)
      : task_(task), run_(std::make_unique<SortedRun>(environment_of(task).budget())) {
    const Resources& resources = resources_of(task);
    // Marks are outside the budget, so a small budget, which makes many sorted runs, gets fewer
    // marks in each.
    const std::size_t marks = std::clamp<std::size_t>(resources.write_memory / (64 * kib), 16, 256);
    mark_spacing_ = size / marks + 1;
    run_->label_size = label_size_for(partitioned);
    if (run_->reservation.grow(size, resources.shared / 2)) {
      run_->memory.reserve(size);
    } else {
      run_->file = file;
      run_->file_offset = file->size();
      flush_at_ = resources.chunk;
    }
  }

  [[gnu::always_inline]] void add(std::uint32_t partition, const Record& record) {
    const std::string_view bytes(stored::start_of(record), stored::end_of(record));
    SortedRun& run = *run_;
    if (run.size >= next_mark_ && (run.label_size == 0 || partition != partition_)) [[unlikely]] {
      mark(record);
    }
    partition_ = partition;
    run.largest_record = std::max(run.largest_record, bytes.size());
    run.size += run.label_size + bytes.size();
    if (run.label_size > 0) run.memory.append_raw(partition);
    if (run.memory.size() + bytes.size() >= flush_at_) [[unlikely]] {
      return flush(bytes);
    }
    run.memory.append(bytes);
    prefetch_to_write(run.memory.end() + 8 * cache_line);
    prefetch_to_write(run.memory.end() + 9 * cache_line);
  }

  SortedRunPtr finish() {
    if (run_->file) {
      flush({});
      run_->memory = {};
    }
    task_.count("sorted_runs");
    return std::move(run_);
  }

 private:
  void mark(const Record& record) {
    const std::size_t key_size = run_->label_size == 0 ? SortedRun::mark_bytes : 0;
    run_->marks.push_back({std::string(record.key.substr(0, key_size)), run_->size, partition_});
    next_mark_ = run_->size + mark_spacing_;
  }

  // A huge record goes to the file without a copy.
  void flush(std::string_view record) {
    if (!run_->memory.empty()) run_->file->append(run_->memory.view());
    run_->memory.clear();
    record.size() < flush_at_ ? run_->memory.append(record) : run_->file->append(record);
  }

  Task& task_;
  std::unique_ptr<SortedRun> run_;
  std::size_t flush_at_ = SIZE_MAX;
  std::uint32_t partition_ = 0;  // of the last record
  std::uint64_t mark_spacing_ = 0;
  std::uint64_t next_mark_ = 0;
};

// Reads the records between the offsets `begin` and `end` of a sorted run.
class SortedRunReader {
 public:
  SortedRunReader(const SortedRun& run, std::uint64_t begin, std::uint64_t end,
                  std::size_t buffer_size)
      : run_(&run),
        label_size_(run.label_size),
        offset_(begin),
        end_(end),
        buffer_size_(buffer_size) {
    MRJOIN_ASSERT(begin <= end && end <= run.size);
    if (run.file) return;
    rest_ = run.memory.view().substr(begin, end - begin);
    offset_ = end;
  }

  std::uint32_t partition() const { return partition_; }
  // Returns the offset of the next record in the sorted run.
  std::uint64_t position() const { return offset_ - rest_.size(); }

  // The record is valid until `next`.
  const Record& record() const { return record_; }

  // Returns false at the end.
  [[gnu::always_inline]] bool next() {
    if (offset_ < end_) {
      const std::size_t header = label_size_ + stored::long_header;
      if (rest_.size() < header) refill(header);
      const std::size_t needed =
          label_size_ + stored::header(rest_.data() + label_size_).record_size();
      if (rest_.size() < needed) refill(needed);
    }
    if (rest_.empty()) return false;
    if (label_size_ > 0) partition_ = load<std::uint32_t>(rest_.data());
    stored::read(rest_.data() + label_size_, record_);
    const auto size = static_cast<std::size_t>(stored::end_of(record_) - rest_.data());
    rest_.remove_prefix(size);
    prefetch_lines(rest_.data() + 2 * cache_line, size);
    return true;
  }

 private:
  [[gnu::noinline]] void refill(std::size_t needed) {
    const std::size_t kept = rest_.size();
    const std::size_t size =
        std::min<std::size_t>(std::max(needed, buffer_size_), kept + end_ - offset_);
    Buffer larger = size > buffer_.size() ? Buffer(size) : std::move(buffer_);
    if (kept > 0) std::memmove(larger.data(), rest_.data(), kept);
    buffer_ = std::move(larger);
    run_->file->read(run_->file_offset + offset_, {buffer_.data() + kept, size - kept});
    offset_ += size - kept;
    rest_ = {buffer_.data(), size};
  }

  const SortedRun* run_;
  std::size_t label_size_;
  std::uint64_t offset_;  // of the first byte that is not in `rest_` yet
  std::uint64_t end_;
  std::size_t buffer_size_;
  Buffer buffer_;
  std::string_view rest_;
  Record record_;
  std::uint32_t partition_ = 0;
};

}  // namespace mrjoin::detail

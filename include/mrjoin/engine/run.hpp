// A sorted run of records, in memory or on disk.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/spill_file.hpp"

namespace mrjoin::detail {

struct Run {
  // The start of a record's key. Marks are a sample to choose ranges from, and an index to them.
  struct Mark {
    std::string key;
    std::uint64_t offset;
  };
  static constexpr std::size_t mark_bytes = 96;

  explicit Run(MemoryPool& pool) : reservation(pool) {}

  std::uint64_t size() const { return starts.back(); }

  Reservation reservation;
  ByteBuffer memory;
  std::shared_ptr<SpillFile> file;  // null if it is in memory
  std::uint64_t file_offset = 0;
  std::vector<std::uint64_t> starts;  // of each partition, and then the end
  std::vector<std::uint64_t> counts;  // of each partition's records
  std::vector<Mark> marks;
  std::size_t largest_record = 0;
};

using RunPtr = std::unique_ptr<const Run>;

class RunWriter {
 public:
  // The run will have `size` bytes. It goes to the end of `file`, unless the pool has room.
  RunWriter(Task& task, std::uint64_t size, std::size_t partitions, bool with_marks,
            const std::shared_ptr<SpillFile>& file)
      : task_(task), run_(std::make_unique<Run>(task.environment().pool())) {
    const Resources& resources = task.environment().resources();
    // Marks are outside the budget, so a small one, which makes many runs, gets fewer.
    const std::size_t marks = std::clamp<std::size_t>(resources.tail / (64 * kib), 16, 256);
    mark_spacing_ = with_marks ? size / marks + 1 : 0;
    run_->counts.resize(partitions);
    if (run_->reservation.grow(size, resources.shared / 2)) {
      run_->memory.reserve(size);
    } else {
      run_->file = file;
      run_->file_offset = file->size();
      flush_at_ = resources.chunk;
    }
  }

  // In the order of partitions.
  [[gnu::always_inline]] void add(std::size_t partition, const Record& record) {
    const std::string_view bytes(stored::start_of(record), stored::end_of(record));
    while (run_->starts.size() <= partition) run_->starts.push_back(size_);
    if (mark_spacing_ > 0 && size_ >= next_mark_) [[unlikely]] {
      run_->marks.push_back({std::string(record.key.substr(0, Run::mark_bytes)), size_});
      next_mark_ = size_ + mark_spacing_;
    }
    ++run_->counts[partition];
    run_->largest_record = std::max(run_->largest_record, bytes.size());
    run_->memory.append(bytes);
    size_ += bytes.size();
    if (run_->memory.size() >= flush_at_) flush();
  }

  RunPtr finish() {
    run_->starts.resize(run_->counts.size() + 1, size_);
    if (run_->file) {
      flush();
      run_->memory = {};
    }
    task_.count("sorted_runs");
    return std::move(run_);
  }

 private:
  void flush() {
    task_.check_stop();
    run_->file->append(task_, run_->memory.view());
    run_->memory.clear();
  }

  Task& task_;
  std::unique_ptr<Run> run_;
  std::size_t flush_at_ = SIZE_MAX;
  std::uint64_t size_ = 0;
  std::uint64_t mark_spacing_ = 0;
  std::uint64_t next_mark_ = 0;
};

// The records that lie from `begin` to `end` in a run.
class RunReader {
 public:
  RunReader(const Run& run, std::uint64_t begin, std::uint64_t end, std::size_t buffer_size)
      : run_(&run), offset_(begin), end_(end), buffer_size_(buffer_size) {
    if (run.file) return;
    rest_ = run.memory.view().substr(begin, end - begin);
    offset_ = end;
  }

  // Valid until `next`.
  const Record& record() const { return record_; }

  // Returns false at the end.
  [[gnu::always_inline]] bool next() {
    if (offset_ < end_) {
      if (rest_.size() < stored::long_header) refill(stored::long_header);
      const std::size_t size = stored::header(rest_.data()).record_size();
      if (rest_.size() < size) refill(size);
    }
    if (rest_.empty()) return false;
    stored::read(rest_.data(), record_);
    rest_.remove_prefix(static_cast<std::size_t>(stored::end_of(record_) - rest_.data()));
    prefetch(rest_.data() + 2 * cache_line);
    return true;
  }

 private:
  [[gnu::noinline]] void refill(std::size_t needed) {
    const std::size_t kept = rest_.size();
    const std::size_t size = std::min(std::max(needed, buffer_size_), kept + end_ - offset_);
    Buffer larger = size > buffer_.size() ? Buffer(size) : std::move(buffer_);
    if (kept > 0) std::memmove(larger.data(), rest_.data(), kept);
    buffer_ = std::move(larger);
    run_->file->read(run_->file_offset + offset_, {buffer_.data() + kept, size - kept});
    offset_ += size - kept;
    rest_ = {buffer_.data(), size};
  }

  const Run* run_;
  std::uint64_t offset_;  // of what is not in `rest_` yet
  std::uint64_t end_;
  std::size_t buffer_size_;
  Buffer buffer_;
  std::string_view rest_;
  Record record_;
};

}  // namespace mrjoin::detail

// An input that is open: a file, a range, or the result of a step of the plan.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "mrjoin/core/environment.hpp"
#include "mrjoin/core/source.hpp"
#include "mrjoin/io/format.hpp"

namespace mrjoin::detail {

// Lines that gave the mapper nothing, or not what the file had.
struct SkippedRows {
  std::atomic<std::uint64_t> bad = 0;
  std::atomic<std::uint64_t> blank = 0;

  void add_bad(Environment& environment, std::uint64_t count) {
    if (count == 0) return;
    environment.count("bad_rows", count);
    bad += count;
  }

  void add_blank(Environment& environment, std::uint64_t count) {
    if (count == 0) return;
    environment.count("blank_rows", count);
    blank += count;
  }
};

// How a result lies in a directory. Other destinations heed only the order.
struct OutputShape {
  enum class Parts : std::uint8_t { one, per_split, per_worker };

  bool ordered = false;
  Parts parts = Parts::one;
  char phase = 'm';  // as in part-m-00000: 'r' after a shuffle
};

// What one worker does with a reader's items.
class BatchVisitor {
 public:
  BatchVisitor() = default;
  BatchVisitor(const BatchVisitor&) = delete;
  BatchVisitor& operator=(const BatchVisitor&) = delete;
  virtual ~BatchVisitor() = default;

  // These two come around each file that the worker meets.
  virtual void begin(Origin& /*origin*/) {}
  virtual void end() {}
  virtual void visit(ItemBatch& batch) = 0;
  // Passes on what it holds of the current batch.
  virtual void flush() {}
};

class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader() = default;

  // These mean what they do in `BasicSource`.
  virtual std::size_t splits() const = 0;
  virtual std::uint64_t size_hint() const = 0;
  virtual Lineage lineage() const { return {}; }
  virtual std::size_t useful_workers() const { return splits(); }
  virtual void read(Task& task, BatchVisitor& visitor) = 0;

  virtual OutputShape shape() const { return {.ordered = true}; }
  // Shared, because a join reports it after the reader is gone.
  const std::shared_ptr<SkippedRows>& skipped() const { return skipped_; }

 private:
  std::shared_ptr<SkippedRows> skipped_ = std::make_shared<SkippedRows>();
};

}  // namespace mrjoin::detail

// The marks of any number of right rows, two bits each.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "mrjoin/io/files/file.hpp"
#include "mrjoin/join/inexact/partner_search.hpp"

namespace mrjoin::detail {

// The marks that all workers have written back.
template <OnDemand...>
class DiskMarks {
 public:
  static constexpr std::size_t block_bytes = kib;
  using Block = std::array<std::uint8_t, block_bytes>;

  // Adds the marks that are stored for that block to `marks`. With `stores`, it also writes the
  // result back.
  void exchange(std::size_t block, Block& marks, bool stores, Task& task) {
    const std::lock_guard lock(mutex_);
    Block stored{};
    if (file_) {
      file_->read_at(block * block_bytes, {reinterpret_cast<char*>(stored.data()), block_bytes});
    }
    for (std::size_t i = 0; i < block_bytes; ++i) marks[i] |= stored[i];
    if (!stores) return;
    if (!file_) file_.emplace(create_spill_file(environment_of(task)));
    file_->write_at(block * block_bytes, {reinterpret_cast<char*>(marks.data()), block_bytes});
    task.count("spilled_bytes", block_bytes);
  }

 private:
  std::mutex mutex_;
  std::optional<File> file_;  // a gap in it reads as zeros
};

// A write-back cache of some blocks of marks. Each worker has its own.
template <OnDemand...>
class MarkCache {
  using Marks = DiskMarks<>;

 public:
  MarkCache(Marks& all, std::size_t memory, Task& task)
      : all_(all),
        task_(task),
        slots_(std::bit_floor(std::clamp<std::size_t>(memory / sizeof(Slot), 4, 256))) {}

  bool is_marked(std::size_t row, RowMark bit) {
    return (byte_of(slot_of(row), row) & flag_of(row, bit)) != 0;
  }

  void mark(std::size_t row, RowMark bit) {
    Slot& slot = slot_of(row);
    slot.has_changed |= (byte_of(slot, row) & flag_of(row, bit)) == 0;
    byte_of(slot, row) |= flag_of(row, bit);
  }

  void write_back() {
    for (Slot& slot : slots_) write_back(slot);
  }

 private:
  static constexpr std::size_t block_rows = 4 * Marks::block_bytes;

  struct Slot {
    std::size_t block = SIZE_MAX;
    bool has_changed = false;
    Marks::Block marks{};
  };

  static std::uint8_t& byte_of(Slot& slot, std::size_t row) {
    return slot.marks[row % block_rows / 4];
  }
  static std::uint8_t flag_of(std::size_t row, RowMark bit) {
    return static_cast<std::uint8_t>(static_cast<unsigned>(bit) << 2 * (row % 4));
  }

  Slot& slot_of(std::size_t row) {
    const std::size_t block = row / block_rows;
    Slot& slot = slots_[rehash(block, 1) & (slots_.size() - 1)];
    if (slot.block != block) [[unlikely]] {
      write_back(slot);
      slot = {block};
      all_.exchange(block, slot.marks, false, task_);
    }
    return slot;
  }

  void write_back(Slot& slot) {
    if (std::exchange(slot.has_changed, false)) all_.exchange(slot.block, slot.marks, true, task_);
  }

  Marks& all_;
  Task& task_;
  std::vector<Slot> slots_;
};

}  // namespace mrjoin::detail

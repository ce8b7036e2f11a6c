#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/engine/record_log.hpp"

namespace mrjoin {

// Records that a strategy has to go through more than once, such as all with one key. What does not
// fit an eighth of the worker's memory goes to disk, so a task can have two and keep to the budget.
class RecordGroup {
 public:
  // An iterator's record is valid until it is incremented. Any number of iterators can be in use at
  // once.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Record;
    using difference_type = std::ptrdiff_t;
    using pointer = const Record*;
    using reference = const Record&;

    Iterator() = default;
    Iterator(const detail::RecordLog& log, std::size_t count) : log_(&log), left_(count) { read(); }

    const Record& operator*() const { return record_; }
    const Record* operator->() const { return &record_; }

    Iterator& operator++() {
      --left_;
      read();
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }

    friend bool operator==(const Iterator& a, const Iterator& b) { return a.left_ == b.left_; }

   private:
    void read() {
      if (left_ > 0) detail::stored::read(log_->read_entry(offset_, window_).data(), record_);
    }

    const detail::RecordLog* log_ = nullptr;
    std::size_t left_ = 0;
    std::uint64_t offset_ = 0;
    detail::RecordLog::Window window_;
    Record record_;
  };

  // The task must outlive the group.
  explicit RecordGroup(Task& task);

  // Copies the record, without its hash. `add` and `clear` invalidate all iterators.
  void add(const Record& record);
  void clear() {
    log_.clear();
    size_ = 0;
    has_spilled_ = false;
  }

  std::size_t size() const { return size_; }
  Iterator begin();
  static Iterator end() { return {}; }

 private:
  // Until the group has spilled, its records stay where they are.
  friend bool has_spilled(const RecordGroup& group) { return group.log_.spilled() > 0; }

  Task& task_;
  detail::RecordLog log_;
  std::size_t size_ = 0;
  bool has_spilled_ = false;
  detail::ByteBuffer stored_;  // the last record that was added
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/record_group-inl.hpp"
#endif

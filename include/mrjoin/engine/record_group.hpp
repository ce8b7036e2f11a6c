#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/engine/tape.hpp"

namespace mrjoin {

// Records that a strategy has to go through more than once, such as all with one key. What does not
// fit an eighth of the worker's memory goes to disk, so a task can have two and keep to the budget.
class RecordGroup {
 public:
  // Its record is valid until its next step. Any number can be in use at once.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Record;
    using difference_type = std::ptrdiff_t;
    using pointer = const Record*;
    using reference = const Record&;

    Iterator() = default;
    Iterator(const detail::Tape& tape, std::size_t count) : tape_(&tape), left_(count) { read(); }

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
      if (left_ > 0) detail::stored::read(tape_->read(offset_, view_).data(), record_);
    }

    const detail::Tape* tape_ = nullptr;
    std::size_t left_ = 0;
    std::uint64_t offset_ = 0;
    detail::Tape::View view_;
    Record record_;
  };

  // The task must outlive it.
  explicit RecordGroup(Task& task);

  // Copies the record, without its hash. Both of these end the life of all iterators.
  void add(const Record& record);
  void clear() { tape_.clear(); }

  std::size_t size() const { return tape_.all().count; }
  Iterator begin();
  static Iterator end() { return {}; }

 private:
  detail::Tape tape_;
  detail::ByteBuffer stored_;  // the last record that was added
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/record_group-inl.hpp"
#endif

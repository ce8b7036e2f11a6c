#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/engine/tape.hpp"
#include "mrjoin/mapreduce/tagged.hpp"
#include "mrjoin/mapreduce/whole_element.hpp"

namespace mrjoin {
namespace detail {

// With `Untag`, each value is a Tagged, and a T is what it holds.
template <class T, bool Untag>
class ValueRange {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = const T&;

    Iterator() = default;
    Iterator(const Tape& tape, const Tape::Section& section)
        : tape_(&tape), offset_(section.begin), left_(section.count) {
      decode();
    }

    const T& operator*() const { return value_; }
    const T* operator->() const { return &value_; }

    Iterator& operator++() {
      --left_;
      decode();
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }

    friend bool operator==(const Iterator& a, const Iterator& b) { return a.left_ == b.left_; }

   private:
    void decode() {
      if (left_ == 0) return;
      const std::string_view bytes = tape_->read(offset_, view_);
      decoder_.next_record();
      if constexpr (Untag) {
        decoder_.part(bytes.substr(1), value_, tape_->encoding());
      } else if constexpr (lacks_codec<T>()) {
        ForReducer<T> carried;
        decoder_.value(bytes, carried, tape_->encoding());
        assign_resolved(value_, carried);
      } else if constexpr (NeedsWholeElement<T>) {
        decode_whole(bytes, value_, tape_->encoding(), decoder_.unescaped());
      } else {
        decoder_.value(bytes, value_, tape_->encoding());
      }
    }

    const Tape* tape_ = nullptr;
    std::uint64_t offset_ = 0;
    std::size_t left_ = 0;
    Tape::View view_;
    RecordDecoder decoder_;
    T value_{};
  };

  ValueRange(const Tape& tape, Tape::Section section) : tape_(&tape), section_(section) {}

  Iterator begin() const {
    tape_->task().check_stop();
    return {*tape_, section_};
  }
  Iterator end() const { return {}; }
  std::size_t size() const { return section_.count; }
  bool empty() const { return size() == 0; }

 private:
  const Tape* tape_;
  Tape::Section section_;
};

}  // namespace detail

// The values of one key, valid until `reduce` returns. They can be iterated any number of times,
// also in nested loops, however many there are: what does not fit in memory is read from disk.
// An iterator holds its current value. Copy that to keep it; a view in it dies with the next step.
template <class Value>
class Values {
 public:
  using Iterator = typename detail::ValueRange<Value, false>::Iterator;

  explicit Values(const detail::Tape& tape) : tape_(&tape), all_(tape, tape.all()) {}

  Iterator begin() const { return all_.begin(); }
  Iterator end() const { return all_.end(); }
  std::size_t size() const { return all_.size(); }
  bool empty() const { return all_.empty(); }

  // Those with one tag, without it. Reaching them costs nothing.
  template <std::size_t Index>
  auto tagged() const {
    static_assert(detail::is_instance<Value, Tagged>,
                  "mrjoin: tagged<I>() needs values that are a mrjoin::Tagged<...>");
    return detail::ValueRange<typename Value::template Type<Index>, true>(*tape_,
                                                                          tape_->tagged(Index));
  }

 private:
  const detail::Tape* tape_;
  detail::ValueRange<Value, false> all_;
};

}  // namespace mrjoin

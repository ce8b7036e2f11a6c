#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/engine/value_group.hpp"
#include "mrjoin/mapreduce/tagged.hpp"
#include "mrjoin/mapreduce/whole_element.hpp"

namespace mrjoin {
namespace detail {

// A range of the values in one section of a group. With `Untag`, each value is a `Tagged`, and a T
// is what it holds.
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
    Iterator(const ValueGroup& group, const ValueGroup::Section& section)
        : group_(&group), offset_(section.begin), left_(section.count) {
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
      const std::string_view bytes = group_->log().read_entry(offset_, window_);
      decoder_.next_record();
      if constexpr (Untag) {
        decoder_.part(bytes.substr(1), value_, group_->encoding());
      } else if constexpr (lacks_codec<T>()) {
        ForReducer<T> carried;
        decoder_.value(bytes, carried, group_->encoding());
        assign_resolved(value_, carried);
      } else if constexpr (NeedsWholeElement<T>) {
        decode_whole(bytes, value_, group_->encoding(), decoder_.unescaped());
      } else {
        decoder_.value(bytes, value_, group_->encoding());
      }
    }

    const ValueGroup* group_ = nullptr;
    std::uint64_t offset_ = 0;
    std::size_t left_ = 0;
    RecordLog::Window window_;
    RecordDecoder decoder_;
    T value_{};
  };

  ValueRange(const ValueGroup& group, ValueGroup::Section section)
      : group_(&group), section_(section) {}

  Iterator begin() const {
    group_->task().check_stop();
    return {*group_, section_};
  }
  Iterator end() const { return {}; }
  std::size_t size() const { return section_.count; }
  bool empty() const { return size() == 0; }

 private:
  const ValueGroup* group_;
  ValueGroup::Section section_;
};

}  // namespace detail

// The values of one key, valid until `reduce` returns. They can be iterated any number of times,
// also in nested loops, however many there are: what does not fit in memory is read from disk.
// An iterator holds its current value. Copy that to keep it; a view in it dies with the next step.
template <class Value>
class Values {
 public:
  using Iterator = typename detail::ValueRange<Value, false>::Iterator;

  explicit Values(const detail::ValueGroup& group) : group_(&group), all_(group, group.all()) {}

  Iterator begin() const { return all_.begin(); }
  Iterator end() const { return all_.end(); }
  std::size_t size() const { return all_.size(); }
  bool empty() const { return all_.empty(); }

  // Returns a range of the values with that tag, without the tag. Skipping the others costs
  // nothing.
  template <std::size_t Index>
  auto tagged() const {
    static_assert(detail::is_instance<Value, Tagged>,
                  "mrjoin: tagged<I>() needs values that are a mrjoin::Tagged<...>");
    return detail::ValueRange<typename Value::template Type<Index>, true>(*group_,
                                                                          group_->tagged(Index));
  }

 private:
  const detail::ValueGroup* group_;
  detail::ValueRange<Value, false> all_;
};

}  // namespace mrjoin

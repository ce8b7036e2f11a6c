#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin::detail {

// A fixed-capacity array whose items never move. Unlike a vector, a large one has huge pages.
template <class T>
class ItemBlock {
 public:
  explicit ItemBlock(std::size_t capacity)
      : memory_(capacity * sizeof(T) + alignof(T)),
        begin_(reinterpret_cast<T*>(
            memory_.data() + -reinterpret_cast<std::uintptr_t>(memory_.data()) % alignof(T))),
        end_(begin_),
        limit_(begin_ + capacity) {}
  ItemBlock(const ItemBlock&) = delete;
  ItemBlock& operator=(const ItemBlock&) = delete;
  ~ItemBlock() { clear(); }

  T* begin() const { return begin_; }
  T* end() const { return end_; }
  bool is_full() const { return end_ == limit_; }

  template <class From>
  [[gnu::always_inline]] T& add(From&& from) {
    MRJOIN_ASSERT(!is_full());
    std::construct_at(end_, std::forward<From>(from));
    return *end_++;
  }

  // Destroys the items, and frees the memory too.
  void clear() {
    std::destroy(begin_, end_);
    begin_ = end_ = limit_ = nullptr;
    memory_ = {};
  }

 private:
  Buffer memory_;
  T* begin_;
  T* end_;
  T* limit_;
};

}  // namespace mrjoin::detail

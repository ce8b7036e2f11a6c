// Uninitialised memory. Large blocks bypass malloc, so freeing one lowers resident memory at once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/bytes.hpp"

namespace mrjoin::detail {

class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : data_(allocate(size), Release{size, true}) {}

  // Borrows the caller's memory, which must outlive the buffer.
  explicit Buffer(std::span<char> lent) : data_(lent.data(), Release{lent.size(), false}) {}

  char* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? data_.get_deleter().size : 0; }

  // Returns memory of at least `size` bytes. If the buffer has to grow, its content is lost.
  char* at_least(std::size_t size) {
    if (size > this->size() || !data_) renew(size + size / 8);
    return data();
  }

  // Returns the memory as an array of a trivial type.
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

 private:
  struct Release {
    std::size_t size;
    bool is_owned;
    void operator()(char* data) const {
      if (is_owned) release(data, size);
    }
  };

  void renew(std::size_t size);
  static char* allocate(std::size_t size);
  static void release(char* data, std::size_t size);

  std::unique_ptr<char, Release> data_;
};

// Asks for huge pages for memory outside a `Buffer` that is about to be filled, if it is large.
void prepare_to_fill(void* data, std::size_t size);

// Faults the memory's pages in now, where the system supports that. The content stays as it is.
void touch_pages(void* data, std::size_t size);

// A byte string that grows at its end. Growing moves the bytes, as in a vector.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  // Starts in the caller's memory, such as an array on the stack.
  explicit ByteBuffer(std::span<char> lent)
      : buffer_(lent), end_(lent.data()), limit_(lent.data() + lent.size()) {}
  ByteBuffer(ByteBuffer&& other) noexcept { *this = std::move(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    end_ = std::exchange(other.end_, nullptr);
    limit_ = std::exchange(other.limit_, nullptr);
    return *this;
  }

  char* data() const { return buffer_.data(); }
  char* end() const { return end_; }
  char* limit() const { return limit_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - data()); }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - data()); }
  bool empty() const { return end_ == data(); }
  std::string_view view() const { return {data(), size()}; }

  // Returns room for `bytes` more. What is written there counts once `set_end` has been called.
  [[gnu::always_inline]] char* room(std::size_t bytes) {
    if (static_cast<std::size_t>(limit_ - end_) < bytes) [[unlikely]] {
      grow(bytes);
    }
    return end_;
  }
  void set_end(char* end) { end_ = end; }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    end_ = copy_bytes(room(bytes.size()), bytes);
  }

  // Appends out of line, for bytes that are long or rare. It is much less to compile than `append`.
  void append_long(std::string_view bytes);

  template <class T>
  [[gnu::always_inline]] void append_raw(T value) {
    char* to = room(sizeof value);
    store(to, value);
    end_ = to + sizeof value;
  }

  void truncate(std::size_t size) { end_ = data() + size; }
  void clear() { truncate(0); }

  void reserve(std::size_t bytes);

 private:
  // Makes room for `bytes` more. It adds some slack after a huge piece, or else the next byte would
  // move the buffer again.
  void grow(std::size_t bytes);

  Buffer buffer_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/memory/buffer-inl.hpp"
#endif

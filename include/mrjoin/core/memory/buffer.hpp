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

  // Memory of the caller's, which must outlive it.
  explicit Buffer(std::span<char> lent) : data_(lent.data(), Release{lent.size(), false}) {}

  char* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? data_.get_deleter().size : 0; }

  // At least `size` bytes. If it has to grow, the content is lost.
  char* at_least(std::size_t size) {
    if (size > this->size() || !data_) renew(size + size / 8);
    return data();
  }

  // The memory as an array of a trivial type.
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

// For other memory that is about to be filled: asks for huge pages, if it is large enough.
void prepare_to_fill(void* data, std::size_t size);

// Has the system provide its pages now, where it can. The content stays as it is.
void touch_pages(void* data, std::size_t size);

// Bytes that grow at the end. Growing moves them, as in a vector.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  // It starts in memory of the caller's, such as an array on the stack.
  explicit ByteBuffer(std::span<char> lent)
      : buffer_(lent), end_(lent.data()), limit_(lent.data() + lent.size()) {}
  ByteBuffer(const ByteBuffer&) = delete;
  ByteBuffer& operator=(const ByteBuffer&) = delete;
  ByteBuffer(ByteBuffer&& other) noexcept { *this = std::move(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    end_ = std::exchange(other.end_, nullptr);
    limit_ = std::exchange(other.limit_, nullptr);
    return *this;
  }
  ~ByteBuffer() = default;

  char* data() const { return buffer_.data(); }
  char* end() const { return end_; }
  char* limit() const { return limit_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - data()); }
  std::size_t capacity() const { return static_cast<std::size_t>(limit_ - data()); }
  bool empty() const { return end_ == data(); }
  std::string_view view() const { return {data(), size()}; }

  // Room for `bytes` more. They count once `set_end` is told how far they were filled.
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

  // The same as a call, for bytes that are many or seldom. It is much less to compile.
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
  // With some to spare after a huge piece, or the next byte would make it move again.
  void grow(std::size_t bytes);

  Buffer buffer_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/memory/buffer-inl.hpp"
#endif

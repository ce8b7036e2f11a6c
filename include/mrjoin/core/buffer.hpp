// Uninitialised memory. Large blocks bypass malloc, so freeing one lowers resident memory at once.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

#include "mrjoin/core/bytes.hpp"

namespace mrjoin::detail {

class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : data_(allocate(size), Release{size}) {}

  char* data() const { return data_.get(); }
  std::size_t size() const { return data_ ? data_.get_deleter().size : 0; }

  // The memory as an array of a trivial type.
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

 private:
  static constexpr std::size_t mapped_from = 128 * kib;

  struct Release {
    std::size_t size;
    void operator()(char* data) const {
      if (size >= mapped_from) {
        ::munmap(data, size);
      } else {
        ::operator delete(data);
      }
    }
  };

  static char* allocate(std::size_t size) {
    if (size < mapped_from) return static_cast<char*>(::operator new(size));
    void* data = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    // First touch costs a tenth as much with huge pages, most of all on virtual machines.
    if (size >= 2 * mib) ::madvise(data, size, MADV_HUGEPAGE);
#endif
    return static_cast<char*>(data);
  }

  std::unique_ptr<char, Release> data_;
};

// Bytes that grow at the end. Growing moves them, as in a vector.
class ByteBuffer {
 public:
  ByteBuffer() = default;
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
  std::size_t size() const { return static_cast<std::size_t>(end_ - data()); }
  std::size_t capacity() const { return buffer_.size(); }
  bool empty() const { return end_ == data(); }
  std::string_view view() const { return {data(), size()}; }

  // Room for `bytes` more. They count once `set_end` is told how far they were filled.
  [[gnu::always_inline]] char* room(std::size_t bytes) {
    if (static_cast<std::size_t>(limit_ - end_) < bytes) [[unlikely]] {
      reserve(std::max({size() + bytes, 2 * capacity(), std::size_t{256}}));
    }
    return end_;
  }
  void set_end(char* end) { end_ = end; }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    end_ = copy_bytes(room(bytes.size()), bytes);
  }

  template <class T>
  [[gnu::always_inline]] void append_raw(T value) {
    char* to = room(sizeof value);
    store(to, value);
    end_ = to + sizeof value;
  }

  void truncate(std::size_t size) { end_ = data() + size; }
  void clear() { truncate(0); }

  [[gnu::noinline]] void reserve(std::size_t bytes) {
    if (bytes <= capacity()) return;
    Buffer larger(bytes);
    end_ = std::copy(data(), end_, larger.data());
    buffer_ = std::move(larger);
    limit_ = data() + bytes;
  }

 private:
  Buffer buffer_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace mrjoin::detail

// Uninitialised memory. Large blocks bypass malloc, so freeing one lowers resident memory at once.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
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

  // At least `size` bytes. If it has to grow, the content is lost.
  char* at_least(std::size_t size) {
    if (size > this->size() || !data_) {
      data_.reset();
      *this = Buffer(size + size / 8);
    }
    return data();
  }

  // The memory as an array of a trivial type.
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

 private:
  static constexpr std::size_t mapped_from = 128 * kib;
  static constexpr std::size_t huge_page = 2 * mib;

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
    if (size < huge_page) return map(size);
    // First touch costs a tenth as much with huge pages, most of all on virtual machines.
    // Only aligned ones can be had, so a larger mapping is trimmed.
    const std::size_t pages = (size + huge_page - 1) / huge_page * huge_page;
    char* const mapping = map(pages + huge_page);
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
    const auto page = static_cast<std::size_t>(::getpagesize());
    const std::size_t end = lead + (size + page - 1) / page * page;
    if (lead > 0) ::munmap(mapping, lead);
    ::munmap(mapping + end, pages + huge_page - end);
#ifdef MADV_HUGEPAGE
    ::madvise(mapping + lead, size, MADV_HUGEPAGE);
#endif
    return mapping + lead;
  }

  static char* map(std::size_t size) {
    void* data = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) throw std::bad_alloc();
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
  char* end() const { return end_; }
  char* limit() const { return limit_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - data()); }
  std::size_t capacity() const { return buffer_.size(); }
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
  // With some to spare after a huge piece, or the next byte would make it move again.
  [[gnu::noinline]] void grow(std::size_t bytes) {
    reserve(std::max({size() + bytes + bytes / 8, 2 * capacity(), cache_line}));
  }

  Buffer buffer_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace mrjoin::detail

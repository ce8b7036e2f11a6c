#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/platform/memory.hpp"

namespace mrjoin::detail {

inline constexpr std::size_t mapped_from = 128 * kib;

[[gnu::noinline]] MRJOIN_INLINE void Buffer::renew(std::size_t size) {
  data_.reset();
  *this = Buffer(size);
}

[[gnu::noinline]] MRJOIN_INLINE char* Buffer::allocate(std::size_t size) {
  return size < mapped_from ? static_cast<char*>(::operator new(size)) : platform::map_memory(size);
}

[[gnu::noinline]] MRJOIN_INLINE void Buffer::release(char* data, std::size_t size) {
  size < mapped_from ? ::operator delete(data) : platform::unmap_memory(data, size);
}

MRJOIN_INLINE void prepare_to_fill(void* data, std::size_t size) {
  platform::prefer_huge_pages(static_cast<char*>(data), size);
}

MRJOIN_INLINE void touch_pages(void* data, std::size_t size) {
  platform::populate(static_cast<char*>(data), size);
}

[[gnu::noinline]] MRJOIN_INLINE void ByteBuffer::append_long(std::string_view bytes) {
  end_ = std::copy(bytes.begin(), bytes.end(), room(bytes.size()));
}

[[gnu::noinline]] MRJOIN_INLINE void ByteBuffer::reserve(std::size_t bytes) {
  if (bytes <= capacity()) return;
  Buffer larger(bytes);
  end_ = std::copy(data(), end_, larger.data());
  buffer_ = std::move(larger);
  limit_ = data() + bytes;
}

[[gnu::noinline]] MRJOIN_INLINE void ByteBuffer::grow(std::size_t bytes) {
  reserve(std::max({size() + bytes + bytes / 8, 2 * capacity(), cache_line}));
}

}  // namespace mrjoin::detail

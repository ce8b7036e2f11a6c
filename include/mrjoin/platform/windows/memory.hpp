#pragma once

#include <cstddef>
#include <new>

#include "mrjoin/platform/windows/api.hpp"

namespace mrjoin::detail::platform {

inline char* map_memory(std::size_t size) {
  constexpr win32::Dword reserve_and_commit = 0x3000;
  constexpr win32::Dword read_and_write = 4;
  void* const data = win32::allocate_pages(nullptr, size, reserve_and_commit, read_and_write);
  if (data == nullptr) throw std::bad_alloc();
  return static_cast<char*>(data);
}

inline void unmap_memory(char* data, std::size_t /*size*/) {
  constexpr win32::Dword release = 0x8000;
  win32::free_pages(data, 0, release);
}

// Large pages need a privilege that programs seldom have, and no call faults pages in.
inline void prefer_huge_pages(char* /*data*/, std::size_t /*size*/) {}
inline void populate(char* /*data*/, std::size_t /*size*/) {}

}  // namespace mrjoin::detail::platform

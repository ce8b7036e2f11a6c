// Memory straight from the system, which gets it back as soon as it is unmapped.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace mrjoin::detail::platform {

inline char* map_pages(std::size_t size) {
  void* data = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(data);
}

inline char* map_memory(std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (size < huge_page) return map_pages(size);
  // First touch costs a tenth as much with huge pages, most of all on virtual machines.
  // Only aligned ones can be had, so a larger mapping is trimmed.
  const std::size_t pages = (size + huge_page - 1) / huge_page * huge_page;
  char* const mapping = map_pages(pages + huge_page);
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

inline void unmap_memory(char* data, std::size_t size) { ::munmap(data, size); }

}  // namespace mrjoin::detail::platform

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

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

// Asks for huge pages, whose first touch costs a tenth as much, most of all on virtual machines.
inline void prefer_huge_pages([[maybe_unused]] char* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(data) % huge_page;
  if (size < lead + huge_page) return;
  ::madvise(data + lead, (size - lead) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

// Faults the pages in now, where the system supports that.
inline void populate([[maybe_unused]] char* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_POPULATE_WRITE
  const std::size_t lead =
      -reinterpret_cast<std::uintptr_t>(data) % static_cast<std::size_t>(::getpagesize());
  if (size > lead) ::madvise(data + lead, size - lead, MADV_POPULATE_WRITE);
#endif
}

inline char* map_memory(std::size_t size) {
  if (size < huge_page) return map_pages(size);
  // Huge pages must be aligned, so this maps more than it needs and trims both ends.
  const std::size_t pages = (size + huge_page - 1) / huge_page * huge_page;
  char* const mapping = map_pages(pages + huge_page);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
  const auto page = static_cast<std::size_t>(::getpagesize());
  const std::size_t end = lead + (size + page - 1) / page * page;
  if (lead > 0) ::munmap(mapping, lead);
  ::munmap(mapping + end, pages + huge_page - end);
  prefer_huge_pages(mapping + lead, size);
  return mapping + lead;
}

inline void unmap_memory(char* data, std::size_t size) { ::munmap(data, size); }

}  // namespace mrjoin::detail::platform

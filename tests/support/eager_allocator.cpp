// Replaces operator new with one that hands out the block that was freed last, and overwrites what
// it frees. Code that trusts an address after a free then gives wrong results at once. The
// sanitizers hide that kind of fault, since they delay reuse.

#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

namespace eager_allocator {

struct alignas(std::max_align_t) Header {
  std::size_t size;  // that was asked for
};

// Each class holds 16 times as much as the one before, so a buffer can grow several times within
// it.
constexpr std::size_t classes = 4;
constexpr std::size_t capacity_of(std::size_t size_class) { return 512UL << (4 * size_class); }

std::size_t class_of(std::size_t size) {
  std::size_t size_class = 0;
  while (size_class < classes && capacity_of(size_class) < size) ++size_class;
  return size_class;
}

thread_local std::array<Header*, classes + 1> last_freed{};

struct FreedAtThreadEnd {
  ~FreedAtThreadEnd() {
    for (Header*& block : last_freed) std::free(std::exchange(block, nullptr));
  }
};

}  // namespace eager_allocator

void* operator new(std::size_t size) {
  using namespace eager_allocator;
  const std::size_t size_class = class_of(size);
  Header* block = std::exchange(last_freed[size_class], nullptr);
  if (block == nullptr) {
    const std::size_t capacity = size_class < classes ? capacity_of(size_class) : size;
    block = static_cast<Header*>(std::malloc(sizeof(Header) + capacity));
  }
  if (block == nullptr) throw std::bad_alloc();
  block->size = size;
  return block + 1;
}

void operator delete(void* memory) noexcept {
  using namespace eager_allocator;
  if (memory == nullptr) return;
  Header* const block = static_cast<Header*>(memory) - 1;
  const std::size_t size_class = class_of(block->size);
  if (size_class == classes) return std::free(block);
  std::memset(memory, 0xdd, block->size);
  thread_local const FreedAtThreadEnd cleanup;
  std::free(std::exchange(last_freed[size_class], block));
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

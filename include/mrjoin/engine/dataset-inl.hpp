#pragma once

#include <cstddef>

#include "mrjoin/engine/dataset.hpp"

namespace mrjoin {

MRJOIN_INLINE Extent Dataset::total() const {
  Extent sum;
  for (std::size_t partition = 0; partition < splits(); ++partition) sum += extent(partition);
  return sum;
}

MRJOIN_INLINE void Dataset::read_partition(std::size_t partition, Task& task,
                                           const Sink& sink) const {
  detail::Buffer memory;
  read_pages(partition, task, memory, sink);
}

MRJOIN_INLINE void Dataset::read(Task& task, const Sink& sink) {
  detail::Buffer memory;
  while (const auto partition = task.next_split(splits())) {
    read_pages(*partition, task, memory, sink);
    task.advance(extent(*partition).bytes);
  }
}

MRJOIN_INLINE void Dataset::read_pages(std::size_t partition, Task& task, detail::Buffer& memory,
                                       const Sink& sink) const {
  detail::BatchReader batches;
  const auto reader = pages(partition, task);
  while (const auto room = reader->room()) {
    task.check_stop();
    batches.read(reader->next(memory.at_least(*room)), sink);
  }
}

}  // namespace mrjoin

#pragma once

#include <cstddef>
#include <cstdint>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/hash/join_table.hpp"

namespace mrjoin::detail {

// A hash table of one partition at a time. Each worker has its own.
class PartitionTable : public JoinTable {
 public:
  // Returns false, and does nothing, if the hash table would take more than the worker's read
  // memory.
  bool load(const Dataset& dataset, std::size_t partition, Task& task) {
    const Extent extent = dataset.extent(partition);
    const std::uint64_t index = index_bytes(extent.records);
    if (index + extent.spilled > resources_of(task).read_memory) return false;
    char* const memory = memory_.at_least(index + extent.spilled + PageReader::slack);
    clear();
    add_pages(*pages_of(dataset, partition, task), memory + index);
    build(task, extent.records, memory_at(memory, extent.records));
    return true;
  }

 private:
  Buffer memory_;
};

}  // namespace mrjoin::detail

// Gathers what workers write to one file, at any offsets, into aligned blocks.
//
// Linux caches a write in units as large as its size and alignment allow, and fewer units cost it
// less. So whole blocks repay the copy, and are quicker to read back and to free too. Workers copy
// their pieces side by side, and the one that completes a block writes it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <string_view>
#include <vector>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/io/files/file.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class SharedBlocks {
 public:
  // The file must outlive this object. A block is at most `memory` bytes, and there are up to two
  // for each writing worker.
  SharedBlocks(const File& file, std::size_t memory)
      : file_(file), block_size_(std::bit_floor(memory)) {}

  void write_at(std::uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, block_size_ - offset % block_size_);
      part.size() == block_size_ ? file_.write_at(offset, part) : gather(offset, part);
      offset += part.size();
      bytes.remove_prefix(part.size());
    }
  }

  // Writes the last block, which is the only one that is not full, and gives the memory back.
  void finish() {
    for (const Block& block : blocks_) {
      if (block.start != unused) file_.write_at(block.start, {block.memory.data(), block.filled});
    }
    blocks_.clear();
  }

 private:
  static constexpr std::uint64_t unused = UINT64_MAX;

  struct Block {
    Buffer memory;
    std::uint64_t start = unused;
    std::size_t filled = 0;
  };

  // Copies a part into its block, and writes the block once it is full.
  void gather(std::uint64_t offset, std::string_view part) {
    const std::uint64_t start = offset - offset % block_size_;
    MRJOIN_ASSERT(offset + part.size() <= start + block_size_);
    std::unique_lock lock(mutex_);
    const std::size_t block = open(start);
    char* const memory = blocks_[block].memory.data();
    lock.unlock();
    std::memcpy(memory + (offset - start), part.data(), part.size());
    lock.lock();
    blocks_[block].filled += part.size();
    if (blocks_[block].filled < block_size_) return;
    lock.unlock();
    file_.write_at(start, {memory, block_size_});
    lock.lock();
    blocks_[block].start = unused;
    blocks_[block].filled = 0;
  }

  // Returns the index of the block that starts at offset `start`, and begins one if there is none.
  std::size_t open(std::uint64_t start) {
    std::size_t vacant = blocks_.size();
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      if (blocks_[block].start == start) return block;
      if (blocks_[block].start == unused) vacant = block;
    }
    if (vacant == blocks_.size()) blocks_.push_back({Buffer(block_size_)});
    blocks_[vacant].start = start;
    return vacant;
  }

  const File& file_;
  std::size_t block_size_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
};

}  // namespace mrjoin::detail

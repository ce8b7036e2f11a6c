#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "mrjoin/core/run/task.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

// One task writes it; once that is done, any may read it. It exists from the first write.
class SpillFile {
 public:
  void append(Task& task, std::string_view bytes) { write_at(task, size_, bytes); }

  // A gap that it leaves reads as zeros.
  void write_at(Task& task, std::uint64_t offset, std::string_view bytes) {
    if (!file_) file_.emplace(create_spill_file(task.environment()));
    file_->write_at(offset, bytes);
    task.count("spilled_bytes", bytes.size());
    size_ = std::max(size_, offset + bytes.size());
  }

  void read(std::uint64_t offset, std::span<char> to) const {
    if (file_) file_->read_exactly(offset, to);
  }

  std::uint64_t size() const { return size_; }
  // What is appended next takes the place of the content.
  void rewind() { size_ = 0; }

 private:
  std::optional<File> file_;
  std::uint64_t size_ = 0;
};

// Destroys the pointees on up to `workers` threads. The last close of a spill file frees its cached
// pages, at a tenth of the cost of a whole shuffle, which would otherwise be a serial phase.
template <class Pointer>
void release_spilled(std::vector<Pointer>& owners, std::uint64_t spilled_bytes,
                     std::size_t workers) noexcept {
  const auto shares = std::min<std::size_t>({workers, owners.size(), spilled_bytes / (8 * mib)});
  if (shares < 2) return;
  const auto release = [&](std::size_t share) {
    const std::size_t end = owners.size() * (share + 1) / shares;
    for (std::size_t i = owners.size() * share / shares; i < end; ++i) owners[i].reset();
  };
  platform::Threads threads;
  // What no thread can start for is left to `owners`.
  for (std::size_t share = 1; share < shares; ++share) {
    if (threads.start([&release, share] { release(share); })) break;
  }
  release(0);
}

}  // namespace mrjoin::detail

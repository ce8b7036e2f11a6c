// Brings the workers' pieces of output to one destination, in the order of their splits if asked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/io/output/destination.hpp"

namespace mrjoin::detail {

// A piece gets its offset when its turn comes, and any worker may then write it. Some file systems
// let only one write to a file at a time, and a stream always does. So a worker that finds enough
// others writing leaves its piece for them and goes on computing, until too much is waiting.
class PieceQueue {
 public:
  PieceQueue(Destination& destination, bool ordered, const Resources& resources)
      : destination_(destination),
        ordered_(ordered && resources.workers > 1),
        most_writers_(destination.takes_offsets() ? (resources.workers + 1) / 2 : 1),
        most_ready_(2 * resources.chunk * resources.workers),
        most_early_(resources.write_memory / 2 * resources.workers),
        largest_spare_(4 * resources.chunk) {}

  // Queues a piece, and writes or waits as needed. It leaves `piece` empty. A piece outside any
  // split, such as what a mapper's `cleanup` writes, has no turn to wait for.
  [[gnu::cold]] void add(const Task& task, std::optional<std::size_t> split, std::size_t part,
                         ByteBuffer& piece, bool ends_split) {
    std::unique_lock lock(mutex_);
    if (!ordered_) split.reset();
    const auto is_early = [&] { return split && *split > turn_; };
    if (!piece.empty() || (ends_split && split)) {
      Piece full{part, split.value_or(0), ends_split};
      if (!piece.empty()) full.bytes = std::exchange(piece, spare());
      is_early() ? keep_early(full) : make_ready(full);
      if (ends_split && split == turn_) advance_turn(lock);
    }
    const auto is_within = [&](std::size_t divisor) {
      return ready_bytes_ <= most_ready_ / divisor &&
             (!is_early() || early_bytes_ <= most_early_ / divisor);
    };
    // No piece is left behind: if this worker cannot write, others are writing, in this same loop.
    while (can_write()) write_next(lock);
    if (is_within(1)) return;
    // The worker sleeps until half the room is free. Else all would wake for one piece's room.
    waiters_.await(environment_of(task), lock, [&] { return is_within(2); });
  }

 private:
  struct Piece {
    std::size_t part;
    std::size_t split;
    bool ends_split;
    ByteBuffer bytes{};        // empty if it only ends its split
    std::uint64_t offset = 0;  // set once it is ready

    std::size_t memory() const { return 2 * sizeof(Piece) + bytes.capacity(); }
  };

  ByteBuffer spare() {
    if (spares_.empty()) return {};
    ByteBuffer bytes = std::move(spares_.back().bytes);
    spares_.pop_back();
    return bytes;
  }

  void make_ready(Piece& piece) {
    if (piece.bytes.empty()) return;
    piece.offset = std::exchange(end_, end_ + piece.bytes.size());
    ready_bytes_ += piece.bytes.capacity();
    ready_.push_back(std::move(piece));
  }

  bool can_write() const { return taken_ < ready_.size() && writers_ < most_writers_; }

  void keep_early(Piece& piece) {
    early_bytes_ += piece.memory();
    early_.push_back(std::move(piece));
    for (auto at = early_.end() - 1; at != early_.begin() && at[-1].split > at->split; --at) {
      std::swap(at[-1], *at);
    }
  }

  void advance_turn(std::unique_lock<std::mutex>& lock) {
    ++turn_;
    auto next = early_.begin();
    for (; next != early_.end() && next->split == turn_; ++next) {
      early_bytes_ -= next->memory();
      if (next->ends_split) ++turn_;
      make_ready(*next);
    }
    early_.erase(early_.begin(), next);
    waiters_.wake_ready(lock);
  }

  // If the write throws, its writer stays counted, so that in a stream nothing follows the gap.
  [[gnu::cold]] void write_next(std::unique_lock<std::mutex>& lock) {
    Piece piece = std::move(ready_[taken_++]);
    if (2 * taken_ >= ready_.size()) {
      ready_.erase(ready_.begin(),
                   ready_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
    }
    ++writers_;
    lock.unlock();
    destination_.takes_offsets() ? destination_.write_at(piece.offset, piece.bytes.view())
                                 : destination_.write(piece.part, piece.bytes.view());
    piece.bytes.clear();
    lock.lock();
    ready_bytes_ -= piece.bytes.capacity();
    // A buffer that grew for a huge row is not reused, as it would stay that large.
    if (piece.bytes.capacity() <= largest_spare_) spares_.push_back(std::move(piece));
    --writers_;
    waiters_.wake_ready(lock);
  }

  Destination& destination_;
  bool ordered_;
  std::size_t most_writers_;
  std::size_t most_ready_;
  std::size_t most_early_;
  std::size_t largest_spare_;

  std::mutex mutex_;
  Waiters waiters_;
  std::size_t turn_ = 0;  // the split whose pieces can be written now
  std::vector<Piece> ready_;
  std::size_t taken_ = 0;     // the number of those, from the first, that writers have taken
  std::uint64_t end_ = 0;     // the end of the last piece that has an offset
  std::vector<Piece> early_;  // pieces of later splits, in the order of their splits
  std::vector<Piece> spares_;
  std::size_t ready_bytes_ = 0;
  std::size_t early_bytes_ = 0;
  std::size_t writers_ = 0;
};

}  // namespace mrjoin::detail

// Reads some of a side before a strategy decides, and gives those records later, in their order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/engine/spill_file.hpp"
#include "mrjoin/engine/workers.hpp"

namespace mrjoin::detail {

class ReadAhead final : public Source {
 public:
  // How many rows of output a record is good for.
  using Cost = FunctionRef<std::size_t(const Record&)>;

  static constexpr std::size_t sampled_splits = 4;

  // With `is_whole` it reads all, and then has a split for each piece. Otherwise it reads the first
  // few splits of an input that can resume, and guesses its size from those.
  [[gnu::cold]] ReadAhead(Runner& runner, SourcePtr input, bool is_whole, Cost cost)
      : input_(std::move(input)),
        is_whole_(is_whole),
        size_hint_(input_->size_hint()),
        reservation_(runner.reservation()) {
    const std::size_t sample = sampled_splits * runner.environment().resources().split;
    const std::size_t memory = 2 * (is_whole ? size_hint_ : sample) + piece_bytes;
    if (reservation_.grow(memory, memory)) memory_.reserve(memory);
    runner.execute(1, 0, [&](Task& task) {
      if (!is_whole) task.pass().end_split = sampled_splits;
      hold(task, cost);
    });
    // Twice, since a table has its index too.
    const std::uint64_t held = memory_.size() + file_.size();
    if (!is_whole) size_hint_ = std::min(size_hint_, 2 * (held + 1) * (size_hint_ / sample));
  }

  std::size_t splits() const override { return is_whole_ ? pieces() : input_->splits(); }
  std::uint64_t size_hint() const override { return size_hint_; }
  bool ordered() const override { return input_->ordered(); }

  void read(Task& task, const Sink& sink) override {
    Buffer memory;
    while (const auto split = task.next_split(is_whole_ ? pieces() : sampled_splits)) {
      const std::size_t end = is_whole_ ? *split + 1 : *split == 0 ? pieces() : 0;
      for (std::size_t piece = *split; piece < end; ++piece) {
        BatchReader().read(bytes_of(piece, memory), sink);
      }
    }
    if (!is_whole_) input_->read(task, sink);
  }

  // Shows what it has read ahead, which `read` will still give.
  void show(const Sink& sink) const {
    Buffer memory;
    for (std::size_t piece = 0; piece < pieces(); ++piece) {
      BatchReader().read(bytes_of(piece, memory), sink);
    }
  }

 private:
  static constexpr std::size_t piece_bytes = 8 * kib;
  static constexpr std::size_t piece_cost = 16384;

  std::size_t pieces() const { return ends_.size() - 1; }

  [[gnu::cold]] void hold(Task& task, Cost cost_of) {
    ByteBuffer piece;
    std::size_t cost = 0;
    const auto end_piece = [&]() __attribute__((noinline, cold)) {
      const bool fits = file_.size() == 0 && piece.size() <= memory_.capacity() - memory_.size();
      fits ? memory_.append_long(piece.view()) : file_.append(task, piece.view());
      ends_.push_back(memory_.size() + file_.size());
      piece.clear();
      cost = 0;
    };
    input_->read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        piece.set_end(stored::write(piece.room(stored::size(record)), record));
        cost += cost_of(record);
        if (cost >= piece_cost || piece.size() >= piece_bytes) end_piece();
      }
    });
    if (!piece.empty()) end_piece();
  }

  std::string_view bytes_of(std::size_t piece, Buffer& memory) const {
    const std::size_t size = ends_[piece + 1] - ends_[piece];
    if (ends_[piece] < memory_.size()) return {memory_.data() + ends_[piece], size};
    file_.read(ends_[piece] - memory_.size(), {memory.at_least(size), size});
    return {memory.data(), size};
  }

  SourcePtr input_;
  bool is_whole_;
  std::uint64_t size_hint_;
  MemoryReservation reservation_;
  // The pieces, each of whole stored records, are in memory and then in the file.
  ByteBuffer memory_;
  SpillFile file_;
  std::vector<std::size_t> ends_{0};
};

// The side with a size hint that goes by what its mapper writes, where that can be had.
inline SourcePtr sampled(Runner& runner, SourcePtr side) {
  if (!runner.shares_memory() || !side->can_resume()) return side;
  const auto cost = [](const Record& /*record*/) { return std::size_t{0}; };
  return shared_as<Source, ReadAhead>(runner, std::move(side), false, ReadAhead::Cost(cost));
}

// From so many rows of one key on, a table can give far more than streams past it.
inline constexpr std::size_t least_hot_rows = 256;

// Whether a stream has too few splits to share out what a key with so many rows may give. It must
// also be short enough for one worker to read.
inline bool is_short_stream(Runner& runner, const Source& stream, std::uint64_t hot_rows) {
  const Resources& resources = runner.environment().resources();
  return runner.shares_memory() && hot_rows >= least_hot_rows &&
         stream.size_hint() / resources.split <
             std::max<std::uint64_t>(8 * resources.workers, hot_rows / 64);
}

// The stream in splits that each give a bounded number of rows.
inline SourcePtr divided(Runner& runner, SourcePtr stream, ReadAhead::Cost cost) {
  if (Workers::count(runner.environment(), SIZE_MAX) == 1) return stream;
  return shared_as<Source, ReadAhead>(runner, std::move(stream), true, ReadAhead::Cost(cost));
}

}  // namespace mrjoin::detail

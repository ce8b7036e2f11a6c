// A Bloom filter of a dataset's keys.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/engine_runner.hpp"

namespace mrjoin::detail {

// A key sets four bits of one word, so a test is one cache miss and no loop. Each partition has a
// part of its own, which is built when it is first needed. Where tasks share no memory, one process
// builds all parts for the others.
class KeyFilter {
 public:
  [[gnu::cold]] KeyFilter(DatasetPtr keys, EngineRunner& runner)
      : keys_(std::move(keys)), reservation_(runner.reservation()), parts_(keys_->splits()) {
    const std::uint64_t records = keys_->total().records;
    // 16 bits for each key let 0.5% of other keys pass. A small filter takes more bits.
    const std::size_t wanted =
        std::max(2 * records, std::min<std::uint64_t>(8 * records, 256 * kib));
    const std::size_t bytes = std::min(wanted, reservation_.available() / 4 * 3);
    words_per_part_ = (reservation_.grow(bytes) ? bytes : 0) / sizeof(Word) / parts_.size() + 1;
    words_ = Buffer(words_per_part_ * parts_.size() * sizeof(Word));
    const bool is_built = runner.broadcast_digest(*keys_, [this](Batch batch) { add(batch); },
                                                  {words_.data(), words_.size()});
    for (Part& part : parts_) part.built = is_built;
  }

  std::size_t parts() const { return parts_.size(); }

  void build(std::size_t part, Task& task) {
    const std::lock_guard lock(parts_[part].mutex);
    build_locked(part, task);
  }

  // Tasks that call this at once share the work.
  void build_all(Task& task) {
    for (std::size_t part = 0; part < parts(); ++part) {
      if (const std::unique_lock lock(parts_[part].mutex, std::try_to_lock); lock) {
        build_locked(part, task);
      }
    }
    for (std::size_t part = 0; part < parts(); ++part) build(part, task);
  }

  // These two need the key's part to have been built.
  void prefetch(std::uint64_t hash) const { detail::prefetch(&word(hash)); }
  bool may_hold(std::uint64_t hash) const { return (bits(hash) & ~word(hash)) == 0; }

 private:
  using Word = std::uint64_t;

  struct Part {
    std::mutex mutex;
    bool built = false;
  };

  Word& word(std::uint64_t hash) const {
    return words_.as<Word>()[partition_of(hash, parts()) * words_per_part_ +
                             scale(static_cast<std::uint32_t>(hash), words_per_part_)];
  }

  static Word bits(std::uint64_t hash) {
    // The bits come from the low end of each half of the hash. The high ends chose the part and the
    // word.
    const auto bit = [hash](unsigned from) { return Word{1} << (hash >> from & 63U); };
    return bit(0) | bit(6) | bit(32) | bit(38);
  }

  void add(Batch batch) {
    for (const Record& record : batch) {
      if (!record.null) word(record.hash) |= bits(record.hash);
    }
  }

  void build_locked(std::size_t part, Task& task) {
    if (parts_[part].built) return;
    std::fill_n(words_.as<Word>() + part * words_per_part_, words_per_part_, 0);
    keys_->read_partition(part, task, [&](Batch batch) { add(batch); });
    parts_[part].built = true;
  }

  DatasetPtr keys_;
  MemoryReservation reservation_;
  std::vector<Part> parts_;
  std::size_t words_per_part_;
  Buffer words_;
};

}  // namespace mrjoin::detail

// One worker's hash table from keys to the states of a fold.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/operators/fold/fold_loop.hpp"

namespace mrjoin::detail {

// A slot has 16 bits of the hash and an entry's address, or is 0. Entries never move.
//
//   entry   | key size (56) | null (8) | key | padding | state |
template <OnDemand...>
class FoldTable {
 public:
  // Returns whether the hash table may grow to that total number of bytes.
  using MayGrow = FunctionRef<bool(std::size_t)>;

  explicit FoldTable(FoldLoop& fold)
      : fold_(fold), state_(fold.shape()), alignment_(std::max<std::size_t>(state_.alignment, 8)) {
    resize(256);
  }
  FoldTable(const FoldTable&) = delete;
  FoldTable& operator=(const FoldTable&) = delete;
  ~FoldTable() { destroy_states(); }

  std::size_t keys() const { return keys_; }

  // A full hash table takes no new key until it is drained. An empty one takes any key.
  bool is_full() const { return is_full_; }

  // Once the states have outgrown their memory, the hash table takes no record at all. A single key
  // may grow without limit.
  bool is_overgrown() const { return is_overgrown_; }

  // Folds up to `batch_size` records. Calls `refused` with each record that it has no room for.
  void add(Batch batch, MayGrow may_grow, FunctionRef<void(const Record&)> refused) {
    MRJOIN_ASSERT(batch.size() <= batch_size);
    if (keys_ > 1000) look_ahead(batch);
    if (state_.growth == FoldLoop::StateShape::none) return fold(batch, may_grow, refused);
    // How much records make their states grow is known only afterwards.
    const bool is_small =
        state_.growth == FoldLoop::StateShape::steady && value_bytes(batch) <= 8 * kib;
    const std::size_t step = is_small ? batch.size() : 1;
    for (; !batch.empty() && !is_overgrown_; batch = batch.subspan(step)) {
      const std::size_t owned_before = owned_;
      fold(batch.first(step), may_grow, refused);
      // New keys stop early, so that the states of the others have room to double.
      if (owned_ <= owned_before || may_grow(bytes_ + 2 * owned_)) continue;
      is_full_ = true;
      is_overgrown_ = keys_ > 1 && !may_grow(bytes_ + owned_);
    }
    for (const Record& record : batch) refused(record);
  }

  // Gives all keys to the sink, each with what `write(key, state, to)` appends, and forgets them.
  template <class Write>
  void drain(const Task& task, const Sink& sink, Write write) {
    std::array<Record, batch_size> records;
    std::array<std::size_t, batch_size + 1> ends{};
    std::size_t count = 0;
    ByteBuffer values;
    const auto flush = [&] {
      task.check_stop();
      for (std::size_t i = 0; i < count; ++i) {
        records[i].value = {values.data() + ends[i], ends[i + 1] - ends[i]};
      }
      if (count > 0) sink({records.data(), std::exchange(count, 0)});
      values.clear();
    };
    for_each_entry([&](char* entry) {
      Record& record = records[count];
      record.key = key_of(entry);
      record.hash = hash_bytes(record.key);
      record.tag = entry[7] != 0 ? FoldTag::null_key : 0;
      write(record, entry + state_offset(record.key.size()), values);
      ends[++count] = values.size();
      if (count == batch_size || values.size() >= 16 * kib) flush();
    });
    flush();
    clear();
  }

  // Gives all keys to the sink with their states, for another `FoldTable` to merge.
  void drain_states(const Task& task, const Sink& sink) {
    drain(task, sink, [&](Record& record, const void* state, ByteBuffer& to) {
      record.tag |= FoldTag::has_state;
      fold_.write_state(state, to);
    });
  }

  // Forgets all keys, but keeps the memory for the next ones.
  void clear() {
    destroy_states();
    if (keys_ > 0) std::fill_n(slots_.as<std::uint64_t>(), mask_ + 1, 0);
    for (Chunk& chunk : chunks_) chunk.end = chunk.begin;
    keys_ = current_ = owned_ = 0;
    is_full_ = is_overgrown_ = false;
  }

 private:
  static constexpr std::uint64_t address_bits = (std::uint64_t{1} << 48U) - 1;

  struct Chunk {
    Buffer memory;
    char* begin;
    char* end;  // of its entries
  };

  static std::size_t value_bytes(Batch batch) {
    std::size_t sum = 0;
    for (const Record& record : batch) sum += record.value.size();
    return sum;
  }

  static char* address_in(std::uint64_t slot) {
    return reinterpret_cast<char*>(slot & address_bits);  // NOLINT(*-no-int-to-ptr)
  }
  static std::string_view key_of(const char* entry) {
    return {entry + 8, load<std::uint64_t>(entry) << 8U >> 8U};
  }
  // Partitions have taken the highest bits of the hash, and the slot its lowest.
  static std::uint64_t hash_bits(std::uint64_t hash) { return hash << 16U & ~address_bits; }

  std::size_t aligned(std::size_t size) const {
    return (size + alignment_ - 1) & ~(alignment_ - 1);
  }
  std::size_t state_offset(std::size_t key_size) const { return aligned(8 + key_size); }
  std::size_t entry_size(std::size_t key_size) const {
    return state_offset(key_size) + aligned(state_.size);
  }

  std::uint64_t* home(std::uint64_t hash) const {
    return slots_.as<std::uint64_t>() + (hash & mask_);
  }

  void fold(Batch batch, MayGrow may_grow, FunctionRef<void(const Record&)> refused) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      char* entry = address_in(*find(batch[i]));
      if (entry == nullptr) [[unlikely]] {
        entry = insert(batch[i], may_grow);
        if (entry == nullptr) refused(batch[i]);
      }
      states_[i] = entry != nullptr ? entry + state_offset(batch[i].key.size()) : nullptr;
    }
    owned_ += static_cast<std::size_t>(fold_.fold(batch, states_.data()));
  }

  void look_ahead(Batch batch) const {
    for (const Record& record : batch) prefetch(home(record.hash));
    for (const Record& record : batch) {
      // Most keys are in their own slot or the next. A prefetch of null would walk the page tables.
      const bool is_other = (*home(record.hash) & ~address_bits) != hash_bits(record.hash);
      const std::array<const char*, 2> choices{record.key.data(),
                                               address_in(*home(record.hash + (is_other ? 1 : 0)))};
      prefetch(choices[choices[1] != nullptr ? 1 : 0] + 16);
    }
  }

  // Returns the slot that has the key, or the vacant one where it would go.
  [[gnu::always_inline]] std::uint64_t* find(const Record& record) const {
    const std::uint64_t header = header_of(record);
    for (std::uint64_t at = record.hash;; ++at) {
      std::uint64_t* const slot = home(at);
      if (*slot == 0) return slot;
      const char* const entry = address_in(*slot);
      if ((*slot & ~address_bits) == hash_bits(record.hash) &&
          load<std::uint64_t>(entry) == header &&
          equal_bytes({entry + 8, record.key.size()}, record.key)) {
        return slot;
      }
    }
  }

  static std::uint64_t header_of(const Record& record) {
    return record.key.size() | std::uint64_t{record.null || (record.tag & FoldTag::null_key) != 0}
                                   << 56U;
  }

  // Returns the new entry, or null if there is no room.
  char* insert(const Record& record, MayGrow may_grow) {
    const std::size_t size = entry_size(record.key.size());
    if (is_full_ || ((keys_ == most_keys_ || size > room()) && !grow(size, may_grow))) {
      is_full_ = true;
      return nullptr;
    }
    char* const entry = chunks_[current_].end;
    store(entry, header_of(record));
    copy_bytes(entry + 8, record.key);
    fold_.construct(entry + state_offset(record.key.size()));
    chunks_[current_].end += size;
    place(entry, record.hash);
    ++keys_;
    return entry;
  }

  void place(char* entry, std::uint64_t hash) {
    std::uint64_t at = hash;
    while (*home(at) != 0) ++at;
    *home(at) = hash_bits(hash) | reinterpret_cast<std::uintptr_t>(entry);
  }

  std::size_t room() const {
    if (chunks_.empty()) return 0;
    const Chunk& chunk = chunks_[current_];
    return static_cast<std::size_t>(chunk.memory.data() + chunk.memory.size() - chunk.end);
  }

  [[gnu::noinline]] bool grow(std::size_t entry_size, MayGrow may_grow) {
    const auto may_take = [&](std::size_t more) {
      return may_grow(bytes_ + owned_ + more) || keys_ == 0;
    };
    if (keys_ == most_keys_) {
      const std::size_t slots = (mask_ + 1) * (mask_ < 65536 ? 4 : 2);
      if (!may_take(slots * sizeof(std::uint64_t) - slots_.size())) return false;
      resize(slots);
    }
    while (entry_size > room() && current_ + 1 < chunks_.size()) ++current_;
    if (entry_size <= room()) return true;
    // A large hash table takes whole huge pages, or its look-ups would miss the TLB too.
    const std::size_t usual = bytes_ < 2 * mib ? std::max(bytes_ / 4, 4 * kib) : 2 * mib;
    const std::size_t size = std::max(entry_size + alignment_, usual);
    if (!may_take(size)) return false;
    Buffer memory(size);
    char* const begin =
        memory.data() + (0 - reinterpret_cast<std::uintptr_t>(memory.data())) % alignment_;
    chunks_.push_back({std::move(memory), begin, begin});
    current_ = chunks_.size() - 1;
    bytes_ += size;
    return true;
  }

  void resize(std::size_t slots) {
    bytes_ += slots * sizeof(std::uint64_t) - slots_.size();
    slots_ = {};
    slots_ = Buffer(slots * sizeof(std::uint64_t));
    std::fill_n(slots_.as<std::uint64_t>(), slots, 0);
    mask_ = slots - 1;
    // Passing a slot mispredicts a branch, so a small hash table is kept sparser.
    most_keys_ = slots / (slots <= 4096 ? 8 : 2);
    for_each_entry([&](char* entry) { place(entry, hash_bytes(key_of(entry))); });
  }

  template <class Visit>
  void for_each_entry(Visit visit) {
    for (const Chunk& chunk : chunks_) {
      for (char* entry = chunk.begin; entry != chunk.end;
           entry += entry_size(key_of(entry).size())) {
        visit(entry);
      }
    }
  }

  void destroy_states() noexcept {
    if (state_.growth == FoldLoop::StateShape::none) return;
    for_each_entry([&](char* entry) { fold_.destroy(entry + state_offset(key_of(entry).size())); });
  }

  FoldLoop& fold_;
  FoldLoop::StateShape state_;
  std::size_t alignment_;
  std::array<void*, batch_size> states_{};  // of the current batch
  Buffer slots_;
  std::size_t mask_ = 0;
  std::size_t most_keys_ = 0;
  std::vector<Chunk> chunks_;
  std::size_t current_ = 0;
  std::size_t keys_ = 0;
  std::size_t bytes_ = 0;
  std::size_t owned_ = 0;  // bytes that the states own, beside `bytes_`
  bool is_full_ = false;
  bool is_overgrown_ = false;
};

}  // namespace mrjoin::detail

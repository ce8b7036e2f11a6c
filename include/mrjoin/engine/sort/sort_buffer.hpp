// Sorts as many records as fit a fixed amount of memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/engine/sort/prefix_sort.hpp"

namespace mrjoin::detail {

// A key's prefix is its first seven bytes and then its size, capped at eight. Prefixes order as
// their keys do, and two equal ones with a size under eight belong to equal keys.
inline constexpr std::size_t prefix_bytes = 7;

inline std::uint64_t key_prefix(std::string_view key) {
  std::uint64_t word = 0;
  if (key.size() > prefix_bytes) {
    word = load<std::uint64_t>(key.data());
  } else {
    word = load_short(key);
  }
  return (reverse_bytes(word) & ~std::uint64_t{0xff}) | std::min(key.size(), prefix_bytes + 1);
}

inline bool key_goes_on(std::uint64_t prefix) { return (prefix & 0xffU) > prefix_bytes; }

inline bool sorts_before(const Record& a, const Record& b, bool by_value) {
  if (const int order = a.key.compare(b.key); order != 0) return order < 0;
  if (a.null != b.null) return a.null;
  if (a.tag != b.tag) return a.tag < b.tag;
  return by_value && a.value < b.value;
}

template <OnDemand...>
class SortBuffer {
 public:
  struct Entry {
    std::uint64_t prefix;
    std::uint32_t offset;
    std::uint32_t partition;
  };

  SortBuffer(std::size_t memory, bool by_value) : most_(memory), by_value_(by_value) {}

  // Returns false if the buffer is full. An empty buffer takes any record.
  [[gnu::always_inline]] bool add(std::size_t partition, const Record& record) {
    const std::size_t size = stored::size(record);
    const std::size_t needed = (count_ + 1) * sizeof(Entry) + bytes_ + size;
    if (needed > memory_.size() && !grow(needed)) return false;
    bytes_ += size;
    const std::size_t offset = memory_.size() - bytes_;
    memory_.as<Entry>()[count_++] = {key_prefix(record.key), static_cast<std::uint32_t>(offset),
                                     static_cast<std::uint32_t>(partition)};
    // The processor does not foresee writes that go backwards.
    char* const ahead = memory_.data() + offset - std::min(offset, 16 * cache_line);
    prefetch_to_write(ahead);
    prefetch_to_write(ahead + size / 2);
    stored::write(memory_.data() + offset, record);
    return true;
  }

  // Sorts the entries by partition and then by `sorts_before`, and returns them.
  std::span<const Entry> sort(const Task& task) {
    sort_from(task, entries(), 0);
    return entries();
  }

  const char* address(const Entry& entry) const { return memory_.data() + entry.offset; }
  [[gnu::always_inline]] Record record(const Entry& entry) const {
    return stored::read(address(entry));
  }
  std::size_t count() const { return count_; }
  std::size_t bytes() const { return bytes_; }

  void clear() {
    count_ = bytes_ = 0;
    if (memory_.size() > most_) memory_ = {};  // a huge record has stretched it
  }

 private:
  std::span<Entry> entries() const { return {memory_.as<Entry>(), count_}; }

  // The buffer starts small, for a small job. It then takes all its memory at once, since growing
  // needs two copies.
  [[gnu::noinline]] bool grow(std::size_t needed) {
    if (count_ > 0 && needed > most_) return false;
    Buffer larger(std::max(needed, memory_.size() == 0 ? std::min(most_, 64 * kib) : most_));
    const std::size_t start = memory_.size() - bytes_;
    const std::size_t shift = larger.size() - memory_.size();
    std::copy_n(memory_.data() + start, bytes_, larger.data() + start + shift);
    std::copy_n(memory_.as<Entry>(), count_, larger.as<Entry>());
    memory_ = std::move(larger);
    for (Entry& each : entries()) each.offset += static_cast<std::uint32_t>(shift);
    return true;
  }

  static constexpr auto before = prefix_order<Entry>;

  // Sorts by the prefixes, which are those of the keys from `depth` on. Where they tie, it moves on
  // to the next prefixes, so that keys which share a long start are not compared whole.
  // NOLINTNEXTLINE(*-recursion)
  void sort_from(const Task& task, std::span<Entry> entries, std::size_t depth) {
    constexpr std::size_t deepest = 256;
    if (!std::is_sorted(entries.begin(), entries.end(), before)) sort_prefixes(task, entries);
    auto fetched = entries.begin();
    for (auto first = entries.begin(); first != entries.end();) {
      const auto last = std::find_if(first, entries.end(),
                                     [&](const Entry& each) { return before(*first, each); });
      const std::span ties(first, last);
      first = last;
      if (ties.size() == 1) continue;
      if (depth == 0) {  // later, the records are in the cache
        // Where some tie, the next are likely to, and their records lie far apart.
        const auto wanted = last + std::min<std::ptrdiff_t>(entries.end() - last, 24);
        for (fetched = std::max(fetched, last); fetched < wanted; ++fetched) {
          prefetch(address(*fetched));
        }
      }
      if (key_goes_on(ties[0].prefix) && depth < deepest) {
        for (Entry& each : ties) {
          each.prefix = key_prefix(record(each).key.substr(depth + prefix_bytes));
        }
        sort_from(task, ties, depth + prefix_bytes);
      } else {
        sort_ties(task, ties);
      }
    }
  }

  void sort_ties(const Task& task, std::span<Entry> ties) const {
    const auto by_record = [&](const Entry& a, const Entry& b) {
      return sorts_before(record(a), record(b), by_value_);
    };
    if (std::is_sorted(ties.begin(), ties.end(), by_record)) return;
    task.check_stop();
    std::sort(ties.begin(), ties.end(), by_record);
  }

  std::size_t most_;
  bool by_value_;
  Buffer memory_;  // entries from its start, and records from its end
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace mrjoin::detail

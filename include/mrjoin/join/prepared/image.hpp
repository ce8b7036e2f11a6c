// Reads the bytes of a lookup file. Each block's checksum is checked when it is first used.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/codec/record_codec.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/io/text/signatures.hpp"
#include "mrjoin/join/inexact/end_tree.hpp"
#include "mrjoin/join/prepared/layout.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail::prepared {

// Which indexes to write.
struct Indexes {
  bool by_key = true;
  std::shared_ptr<const KeyLayout> by_position{};
  bool has_intervals = false;
};

// Turns one value into another, which is valid until the next call. Each task has its own copy.
using ValueMapper = std::function<std::string_view(std::string_view)>;

// Some rows: one record, a group's entries, or a list of records.
struct FoundRows {
  void add(std::uint64_t record) {
    if (count == 1) listed.push_back(first);
    count++ == 0 ? void(first = record) : listed.push_back(record);
  }

  std::uint64_t first = 0;
  std::size_t count = 0;
  std::vector<std::uint64_t> listed{};
};

// Any threads may use it at once.
class Image {
 public:
  // `name` is for messages. `owner` keeps the bytes.
  [[gnu::cold]] Image(std::string name, std::string_view bytes, std::shared_ptr<const void> owner)
      : name_(std::move(name)), bytes_(bytes.data()), owner_(std::move(owner)) {
    if (!bytes.starts_with(lookup_magic)) fail("this is not a lookup file");
    if (bytes.size() < first_record + sizeof(Footer)) fail("it is cut short");
    if (const auto own = load<std::uint64_t>(bytes_ + lookup_magic.size()); own != version) {
      fail(message("it is a lookup file of version ", own, ", and this mrjoin reads only ",
                   version));
    }
    const std::uint64_t end = bytes.size() - sizeof(Footer);
    footer_ = load<Footer>(bytes_ + end);
    const std::uint64_t blocks = (footer_.checksums + block_bytes - 1) / block_bytes;
    if (checksum_of(footer_) != footer_.own_checksum || footer_.checksums > end ||
        end - footer_.checksums != 8 * blocks) {
      fail("it is cut short, or its footer is damaged");
    }
    // The system zeroes the pages of a large allocation only when they are first used.
    is_checked_.reset(static_cast<Bits*>(std::calloc(blocks / 64 + 1, sizeof(Bits))));
    if (!is_checked_) throw std::bad_alloc();
  }

  const std::string& name() const { return name_; }
  const Footer& footer() const { return footer_; }

  [[gnu::cold]] Description description() const {
    const std::uint64_t size = footer_.checksums - footer_.description;
    Description description;
    RecordDecoder().value({at(footer_.description, size), size}, description);
    return description;
  }

  // Splits divide the records, which are in the order of the input.
  std::size_t splits() const { return (footer_.description - footer_.splits) / 8 - 1; }
  std::uint64_t start_of_split(std::size_t split) const { return word(footer_.splits + 8 * split); }
  std::string_view split(std::size_t number) const {
    const std::uint64_t size = start_of_split(number + 1) - start_of_split(number);
    return {at(start_of_split(number), size), size};
  }

  // The record's value starts with its row id.
  [[gnu::always_inline]] Record record(std::uint64_t offset) const {
    const char* const start = at(offset, stored::long_header);
    return stored::read(at(offset, stored::header(start).record_size()));
  }

  [[gnu::always_inline]] Record record(const FoundRows& rows, std::size_t index) const {
    return record(rows.count == 1       ? rows.first
                  : rows.listed.empty() ? word(rows.first + index * sizeof(Entry) + 8)
                                        : rows.listed[index]);
  }

  // Returns the rows of a key, in the order of the input.
  [[gnu::always_inline]] FoundRows find(std::string_view key, std::uint64_t key_hash) const {
    const std::uint64_t slot =
        find_slot(footer_.by_key, key_hash,
                  [&](const Record& found) MRJOIN_INLINED { return equal_bytes(found.key, key); });
    if ((slot & group_bit) == 0) return {offset_in(slot), slot == 0 ? 0U : 1U};
    const std::uint64_t count = word(offset_in(slot));
    return {offset_in(slot) - count * sizeof(Entry), count};
  }

  // A batch calls these two in turn before `find`, so that its cache misses overlap.
  void expect_slot(std::uint64_t key_hash) const {
    prefetch(bytes_ + home(footer_.by_key, key_hash));
  }
  void expect_record(std::uint64_t key_hash) const {
    prefetch(bytes_ + std::min(offset_in(word(home(footer_.by_key, key_hash))), footer_.checksums));
  }

  // The remaining functions use the index by position, in which a row is the number of an entry.

  [[gnu::always_inline]] RowRange find_group(std::string_view group,
                                             const KeyLayout& layout) const {
    const std::uint64_t slot =
        find_slot(footer_.by_position, hash(group), [&](const Record& found) {
          KeyParts key;
          layout.split_right(found.key, key);
          return equal_bytes(key.group, group);
        });
    if (slot == 0) return {};
    const std::size_t end = (offset_in(slot) - footer_.by_position.entries) / sizeof(Entry);
    return {end - word(offset_in(slot)), end};
  }

  // Returns rows of the group among which are all that have the prefix. Those before are lower.
  [[gnu::always_inline]] RowRange rows_near(RowRange group, std::uint64_t prefix) const {
    // The fences are few enough to stay in the cache. The entries between two then load at once.
    const auto fence_from = [](std::size_t row) { return (row + fence_step - 1) / fence_step; };
    const std::size_t fence = first_not_below(
        prefix, {fence_from(group.begin), fence_from(group.end)}, footer_.by_position.fences, 8);
    const RowRange between{std::max(group.begin + fence_step, fence * fence_step) - fence_step,
                           std::min(group.end, fence * fence_step)};
    for (std::size_t row = between.begin; row <= between.end; row += cache_line / sizeof(Entry)) {
      prefetch(bytes_ + entry_at(row));
    }
    const std::size_t first =
        first_not_below(prefix, between, footer_.by_position.entries, sizeof(Entry));
    // The partner is most often the row just before. Its node and its record can load at once.
    if (first > group.begin) {
      prefetch(bytes_ + footer_.by_position.nodes + (first - 1) * sizeof(EndNode));
      prefetch(bytes_ + std::min(record_of(first - 1), footer_.checksums));
    }
    std::size_t step = 0;
    while (first + step < group.end && low_prefix(first + step) == prefix) step = 2 * step + 1;
    return {first, std::min(first + step, group.end)};
  }

  [[gnu::always_inline]] std::uint64_t low_prefix(std::size_t row) const {
    return word(entry_at(row));
  }
  [[gnu::always_inline]] std::uint64_t record_of(std::size_t row) const {
    return word(entry_at(row) + 8);
  }
  [[gnu::always_inline]] EndNode node(std::size_t row) const {
    if (footer_.by_position.nodes == footer_.by_position.slots) {
      return node_of_point(low_prefix(row));
    }
    return load<EndNode>(at(footer_.by_position.nodes + row * sizeof(EndNode), sizeof(EndNode)));
  }

 private:
  using Bits = std::atomic<std::uint64_t>;
  struct Free {
    void operator()(Bits* bits) const { std::free(bits); }
  };

  // Searches ascending numbers, of which the first is at `offset` and each is `stride` bytes on.
  [[gnu::always_inline]] std::size_t first_not_below(std::uint64_t sought, RowRange range,
                                                     std::uint64_t offset,
                                                     std::size_t stride) const {
    std::size_t first = range.begin;
    for (std::size_t count = range.end - first; count > 0; count /= 2) {
      const bool is_below = word(offset + (first + count / 2) * stride) < sought;
      first += (count - count / 2) & (0 - std::size_t{is_below});
    }
    return first;
  }

  [[gnu::always_inline]] bool is_checked(std::uint64_t block) const {
    return (is_checked_.get()[block / 64].load(std::memory_order_relaxed) >> block % 64 & 1U) != 0;
  }

  [[gnu::always_inline]] const char* at(std::uint64_t offset, std::uint64_t size) const {
    if (offset >= footer_.checksums || size > block_bytes - offset % block_bytes ||
        !is_checked(offset / block_bytes)) [[unlikely]] {
      check(offset, size);
    }
    return bytes_ + offset;
  }

  [[gnu::always_inline]] std::uint64_t word(std::uint64_t offset) const {
    return load<std::uint64_t>(at(offset, 8));
  }

  [[gnu::noinline]] void check(std::uint64_t offset, std::uint64_t size) const {
    const std::uint64_t end = footer_.checksums;
    if (offset > end || size > end - offset) fail("it is damaged: it points beyond its end");
    for (std::uint64_t block = offset / block_bytes; block * block_bytes < offset + size; ++block) {
      if (is_checked(block)) continue;
      const std::uint64_t start = block * block_bytes;
      if (checksum_of({bytes_ + start, std::min(block_bytes, end - start)}, block) !=
          load<std::uint64_t>(bytes_ + end + 8 * block)) {
        fail(message("it is damaged: the block at byte ", start, " does not match its checksum"));
      }
      is_checked_.get()[block / 64].fetch_or(std::uint64_t{1} << block % 64,
                                             std::memory_order_relaxed);
    }
  }

  static std::uint64_t home(const Index& index, std::uint64_t key_hash) {
    return index.slots + 8 * home_of(key_hash, index.homes);
  }
  std::uint64_t entry_at(std::size_t row) const {
    return footer_.by_position.entries + row * sizeof(Entry);
  }

  // Returns the slot whose record `is_wanted`, or 0.
  template <class IsWanted>
  [[gnu::always_inline]] std::uint64_t find_slot(const Index& index, std::uint64_t key_hash,
                                                 IsWanted is_wanted) const {
    for (std::uint64_t offset = home(index, key_hash);; offset += 8) {
      const std::uint64_t slot = word(offset);
      if (slot == 0) return 0;
      if ((slot ^ tag_of(key_hash)) >= 2 * group_bit) continue;
      if (is_wanted(
              record((slot & group_bit) == 0 ? offset_in(slot) : word(offset_in(slot) + 8)))) {
        return slot;
      }
    }
  }

  [[noreturn, gnu::cold]] void fail(std::string_view cause) const {
    throw InputError(name_, 0, cause);
  }

  std::string name_;
  const char* bytes_;
  std::shared_ptr<const void> owner_;
  Footer footer_;
  std::unique_ptr<Bits, Free> is_checked_;  // a bit for each block
};

}  // namespace mrjoin::detail::prepared

// The right side as an index in memory, over stored records that it does not copy.
//
//   slots ──► groups ──► directory ──► entries ──► records
//   by hash              by prefix     sorted
//
// A large group's directory divides the span of its prefixes into even buckets, and has the first
// entry of each. So a search in a hot key takes few steps, which a batch of left rows can take
// together. A larger group first divides the span into bands, and gives each band as many buckets
// as its rows need, since prefixes are seldom spread evenly.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/engine/sort/prefix_sort.hpp"
#include "mrjoin/join/inexact/partner_search.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class MemoryIndex {
 public:
  struct Group {
    const char* key;
    std::uint64_t key_start;  // its first eight bytes, which save a short key a cache miss
    std::uint64_t least_prefix = 0;
    std::uint32_t key_size;
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
    std::uint32_t shift = 0;  // turns a prefix into its bucket, or its band
  };

  struct Entry {
    static constexpr std::uint32_t partition = 0;

    std::uint64_t prefix;  // of the low end
    std::uint64_t word;    // the record's address, and above its 48 bits the marks
  };

  // Returns the bytes that the index takes beyond the records, if all groups differ.
  static std::uint64_t bytes_for(std::uint64_t records, const InexactRule& rule) {
    if (records > UINT32_MAX / 4) return unknown_size / 2;
    return (records + 1) * (sizeof(Entry) + sizeof(Group) + 3 * sizeof(std::uint32_t) +
                            (rule.has_intervals ? sizeof(EndNode) : 0));
  }

  // `right` and `rule` must outlive the index. It has a shard for each partition if those are by
  // group, and otherwise one.
  MemoryIndex(const Dataset& right, const InexactRule& rule, bool is_by_group)
      : right_(right), rule_(rule), shards_(is_by_group ? right.splits() : 1) {}

  std::size_t shards() const { return shards_.size(); }
  RowRange rows_of(std::size_t shard) const { return shards_[shard].rows; }

  // Call this once, before any shard is built.
  void lay_out() {
    MRJOIN_ASSERT(entries_.size() == 0);
    std::size_t rows = 0;
    std::size_t page_bytes = 0;
    for (std::size_t partition = 0; partition < right_.splits(); ++partition) {
      Shard& shard = shards_[partition % shards()];
      if (partition < shards()) shard = {{rows, rows}, page_bytes};
      shard.rows.end = rows += right_.extent(partition).records;
      page_bytes += right_.extent(partition).spilled + PageReader::slack;
    }
    largest_shard_ = static_cast<std::size_t>(
        std::ranges::max_element(
            shards_, {}, [](const Shard& each) { return each.rows.end - each.rows.begin; }) -
        shards_.begin());
    pages_ = Buffer(page_bytes);
    entries_ = Buffer((rows + 1) * sizeof(Entry));
    entries()[rows] = {};  // where a search may look past the last
    groups_ = Buffer((rows + shards() * groups_at_once) * sizeof(Group));
    directories_ = Buffer(rows * sizeof(std::uint32_t));
    nodes_ = Buffer(rule_.has_intervals ? rows * sizeof(EndNode) : 0);
  }

  // A shard with a hot group takes the longest to build, so it should be built first.
  std::size_t largest_shard() const { return largest_shard_; }

  // Puts the entries of each of a shard's groups together, and gives the group to `finish`. That
  // must see to it that they are sorted, and then get their directory and their nodes.
  void group_rows(std::size_t number, Task& task, FunctionRef<void(Group&)> finish) {
    MRJOIN_ASSERT(entries_.size() > 0);
    Shard& shard = shards_[number];
    const std::vector<std::string_view> pages = load_pages(number, task);
    std::vector<std::span<Group>> groups;
    std::size_t group_count = 0;
    grow_slots(shard, groups);
    for_each_row(pages, task, [&](const Record& /*record*/, const KeyParts& key) {
      if (4 * group_count > shard.slot_count) grow_slots(shard, groups);
      std::uint32_t& slot = *find_slot(shard, key.group, hash_bytes(key.group));
      if (slot == 0) {
        Group& group = add_group(groups);
        group = {.key = key.group.data(),
                 .key_start = position_prefix(key.group),
                 .key_size = static_cast<std::uint32_t>(key.group.size())};
        slot = slot_for(group);
        ++group_count;
      }
      ++group_at(slot).size;
    });
    auto begin = static_cast<std::uint32_t>(shard.rows.begin);
    for (const std::span<Group> some : groups) {
      for (Group& group : some) {
        group.begin = begin;
        begin += std::exchange(group.size, 0);
      }
    }
    shard.rows.end = begin;
    for_each_row(pages, task, [&](const Record& record, const KeyParts& key) {
      Group& group = group_at(*find_slot(shard, key.group, hash_bytes(key.group)));
      entries()[group.begin + group.size++] = {
          detail::low_prefix(key), reinterpret_cast<std::uintptr_t>(stored::start_of(record))};
    });
    for (const std::span<Group> some : groups) std::ranges::for_each(some, finish);
  }

  std::span<Entry> entries_of(const Group& group) const {
    return {entries() + group.begin, group.size};
  }

  static void sort(std::span<Entry> all, const Task& task) {
    const auto by_record = [&](const Entry& a, const Entry& b) {
      const Record first = stored::read(address_in(a.word));
      const Record second = stored::read(address_in(b.word));
      const int order = first.key.compare(second.key);
      return order != 0 ? order < 0
                        : row_id_of(first.value.data()) < row_id_of(second.value.data());
    };
    if (all.size() > 1) sort_prefixes(task, all);
    for (auto first = all.begin(); first != all.end();) {
      const auto last = std::find_if(
          first, all.end(), [&](const Entry& each) { return each.prefix != first->prefix; });
      if (last - first > 1) std::sort(first, last, by_record);
      first = last;
    }
  }

  void make_directory(Group& group) const {
    if (group.size < least_with_directory) return;
    const bool has_bands = group.size >= least_with_bands;
    const std::size_t bands = bands_in(group);
    // The span leaves out the outermost rows, which may be far from all others.
    const std::size_t end = std::size_t{group.begin} + group.size;
    const std::size_t outermost = group.size / (has_bands ? 1024 : 64);
    group.least_prefix = low_prefix(group.begin + outermost);
    const std::uint64_t span = low_prefix(end - 1 - outermost) - group.least_prefix;
    const std::size_t parts = has_bands ? bands : group.size / 2;
    group.shift = 64 - static_cast<std::uint32_t>(std::countl_zero(span / parts));
    const auto find_starts = [&](std::span<std::uint32_t> starts, std::uint32_t first,
                                 auto part_of) {
      std::fill(starts.begin(), starts.end(), 0);
      for (std::size_t row = group.begin; row < end; ++row) ++starts[part_of(low_prefix(row)) + 1];
      starts[0] = first;
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
    };
    if (has_bands) {
      find_starts({bands_of(group), bands + 2}, 0,
                  [&](std::uint64_t prefix) { return even_bucket(group, prefix, bands); });
    }
    find_starts({directory_of(group), group.size / 2 + 2}, group.begin,
                [&](std::uint64_t prefix) { return bucket_of(group, prefix); });
  }

  bool has_nodes() const { return rule_.has_intervals; }
  std::span<EndNode> nodes_of(RowRange rows) const {
    return {nodes_.as<EndNode>() + rows.begin, rows.end - rows.begin};
  }

  // Returns true if intervals seem to overlap often, which matters only for prefetching.
  bool has_overlaps() const { return overlaps_ > entries_.size() / sizeof(Entry) / 8; }

  void add_nodes(RowRange rows, EndTreeBuilder<>& tree) {
    std::size_t overlaps = 0;
    for (std::size_t row = rows.begin; has_nodes() && row < rows.end; ++row) {
      prefetch(address_of(std::min(row + 8, rows.end - 1)));
      nodes_.as<EndNode>()[row] =
          tree.add(key_of(record(row)), row_id_of(record(row).value.data()));
      overlaps += node(row).earlier_end > low_prefix(row) ? 1U : 0U;
    }
    if (overlaps > 0) overlaps_ += overlaps;
  }

  // A batch takes these steps of a search in turn. Each prefetches what the next one reads.

  void expect_slot(std::uint64_t hash) const { prefetch(home(shard_of(hash), hash)); }

  void expect_group(std::uint64_t hash) const {
    prefetch(&group_at(std::max(*home(shard_of(hash), hash), 1U)));
  }

  // Returns null if no right row has that group.
  [[gnu::always_inline]] const Group* find_group(std::string_view key, std::uint64_t hash) const {
    const std::uint32_t slot = *find_slot(shard_of(hash), key, hash);
    return slot == 0 ? nullptr : &group_at(slot);
  }

  // Returns the prefix's bucket in the group's directory, or null if the group has no directory.
  [[gnu::always_inline]] const std::uint32_t* find_bucket(const Group& group,
                                                          std::uint64_t prefix) const {
    if (group.size < least_with_directory) return nullptr;
    const std::uint32_t* const bucket = directory_of(group) + bucket_of(group, prefix);
    prefetch(bucket);
    return bucket;
  }

  [[gnu::always_inline]] RowRange rows_near(const Group& group, const std::uint32_t* bucket) const {
    const RowRange near = bucket != nullptr
                              ? RowRange{bucket[0], bucket[1]}
                              : RowRange{group.begin, std::size_t{group.begin} + group.size};
    // The partner is often the row just before the bucket.
    prefetch(entries() + near.begin - (near.begin > 0 ? 1 : 0));
    prefetch(entries() + near.end);
    return near;
  }

  // Drops the rows whose prefixes are lower. Most buckets are small enough to do that in a fixed
  // number of steps.
  [[gnu::always_inline]] RowRange without_lower(RowRange near, std::uint64_t prefix) const {
    if (near.end - near.begin >= 8) return near;
    MRJOIN_UNROLL(3)
    for (std::size_t step = 4; step > 0; step /= 2) {
      const std::size_t row = near.begin + step - 1;
      const bool is_inside = row < near.end;
      const bool is_lower = low_prefix(is_inside ? row : near.begin) < prefix;
      near.begin += step & (0 - (std::size_t{is_inside} & std::size_t{is_lower}));
    }
    return {near.begin, low_prefix(near.begin) == prefix ? near.end : near.begin};
  }

  [[gnu::always_inline]] void expect_row(std::size_t row) const {
    prefetch(address_of(row));
    prefetch(address_of(row) + 40);
    if (rule_.has_intervals) prefetch(nodes_.as<EndNode>() + row);
  }

  // Where intervals overlap, the search goes on through the rows before the first that it tries.
  [[gnu::always_inline]] void expect_earlier_rows(RowRange rows, const KeyParts& key) const {
    if (node(rows.end - 1).earlier_end < detail::low_prefix(key)) return;
    for (std::size_t row = rows.end - std::min<std::size_t>(rows.end - rows.begin, 8);
         row < rows.end; ++row) {
      prefetch(address_of(row));
      prefetch(&node(row));
    }
  }

  // A `PartnerSearch` uses these. Any number of tasks may call them at once.

  std::uint64_t low_prefix(std::size_t row) const { return entries()[row].prefix; }
  const EndNode& node(std::size_t row) const { return nodes_.as<EndNode>()[row]; }
  [[gnu::always_inline]] Record record(std::size_t row) const {
    return stored::read(address_of(row));
  }
  [[gnu::always_inline]] Record result(std::size_t row) const { return unnumbered(record(row)); }

  bool is_marked(std::size_t row, RowMark bit) const { return (word_of(row) & flag_of(bit)) != 0; }
  void mark(std::size_t row, RowMark bit) const {
    if (is_marked(row, bit)) return;
    // A row is marked before its node is. So a racing task can clear only `node_matched`, which
    // merely saves time.
    std::atomic_ref(entries()[row].word)
        .store(word_of(row) | flag_of(bit), std::memory_order_relaxed);
  }

 private:
  struct Shard {
    RowRange rows;
    std::size_t page_offset = 0;
    Buffer slots{};
    std::size_t slot_count = 0;
  };

  static constexpr std::size_t groups_at_once = 16;
  static constexpr std::size_t least_with_directory = 16;
  static constexpr std::size_t least_with_bands = 1024;

  static std::uint64_t flag_of(RowMark bit) { return static_cast<std::uint64_t>(bit) << 48U; }

  static const char* address_in(std::uint64_t word) {
    return reinterpret_cast<const char*>(word << 16U >> 16U);  // NOLINT(*-no-int-to-ptr)
  }

  Entry* entries() const { return entries_.as<Entry>(); }
  std::uint64_t word_of(std::size_t row) const {
    return std::atomic_ref(entries()[row].word).load(std::memory_order_relaxed);
  }
  const char* address_of(std::size_t row) const { return address_in(word_of(row)); }

  KeyParts key_of(const Record& right) const {
    KeyParts key;
    rule_.layout->split_right(right.key, key);
    return key;
  }

  // Shards take a few groups at a time from the front of `groups_`, so that the rest of that memory
  // stays untouched.
  Group& add_group(std::vector<std::span<Group>>& own) {
    if (own.empty() || own.back().size() == groups_at_once) {
      own.emplace_back(groups_.as<Group>() + groups_taken_.fetch_add(groups_at_once),
                       std::size_t{0});
    }
    own.back() = {own.back().data(), own.back().size() + 1};
    return own.back().back();
  }

  // A slot has the number of its group, from 1.
  Group& group_at(std::uint32_t slot) const { return groups_.as<Group>()[slot - 1]; }
  std::uint32_t slot_for(const Group& group) const {
    return static_cast<std::uint32_t>(&group - groups_.as<Group>() + 1);
  }
  const Shard& shard_of(std::uint64_t hash) const { return shards_[partition_of(hash, shards())]; }
  static std::uint32_t* home(const Shard& shard, std::uint64_t hash) {
    return shard.slots.template as<std::uint32_t>() +
           scale(static_cast<std::uint32_t>(hash), shard.slot_count);
  }

  // Most joins have far fewer groups than rows, and then the slots stay in the cache.
  void grow_slots(Shard& shard, std::span<const std::span<Group>> groups) const {
    const std::size_t most = 2 * (shard.rows.end - shard.rows.begin) + 1;
    if (shard.slot_count == most) return;
    shard.slot_count = std::min(most, std::max<std::size_t>(64, 8 * shard.slot_count));
    std::fill_n(reinterpret_cast<std::uint32_t*>(
                    shard.slots.at_least(shard.slot_count * sizeof(std::uint32_t))),
                shard.slot_count, 0);
    for (const std::span<Group> some : groups) {
      for (const Group& group : some) {
        const std::string_view key(group.key, group.key_size);
        *find_slot(shard, key, hash_bytes(key)) = slot_for(group);
      }
    }
  }

  [[gnu::always_inline]] std::uint32_t* find_slot(const Shard& shard, std::string_view key,
                                                  std::uint64_t hash) const {
    std::uint32_t* const first = home(shard, 0);
    std::uint32_t* slot = home(shard, hash);
    const auto is_group = [key, start = position_prefix(key)](const Group& group) {
      return group.key_start == start && group.key_size == key.size() &&
             (key.size() <= 8 || equal_bytes({group.key, key.size()}, key));
    };
    while (*slot != 0 && !is_group(group_at(*slot))) {
      if (++slot == first + shard.slot_count) slot = first;
    }
    return slot;
  }

  std::vector<std::string_view> load_pages(std::size_t shard, Task& task) const {
    std::vector<std::string_view> pages;
    char* memory = pages_.data() + shards_[shard].page_offset;
    for (std::size_t partition = shard; partition < right_.splits(); partition += shards()) {
      memory = pages_of(right_, partition, task)->read_all(memory, pages);
    }
    return pages;
  }

  template <class Visit>
  void for_each_row(std::span<const std::string_view> pages, const Task& task, Visit visit) const {
    for (const std::string_view page : pages) {
      task.check_stop();
      for (const char* at = page.data(); at != page.data() + page.size();) {
        prefetch(at + 16 * cache_line);
        const Record right = stored::read(at);
        if (right.tag != never_matches) visit(right, key_of(right));
        at = stored::end_of(right);
      }
    }
  }

  // The directory has a bucket for every two entries or so, and then the group's end.
  std::uint32_t* directory_of(const Group& group) const {
    return directories_.as<std::uint32_t>() + group.begin;
  }
  // The directory is followed by the number of rows before each band, and before the group's end.
  std::uint32_t* bands_of(const Group& group) const {
    return directory_of(group) + group.size / 2 + 2;
  }

  static std::size_t bands_in(const Group& group) {
    return std::min<std::size_t>(group.size / 64, 512);
  }

  static std::size_t even_bucket(const Group& group, std::uint64_t prefix, std::size_t last) {
    const std::uint64_t above = prefix - std::min(prefix, group.least_prefix);
    return std::min<std::uint64_t>(above >> group.shift, last);
  }

  [[gnu::always_inline]] std::size_t bucket_of(const Group& group, std::uint64_t prefix) const {
    if (group.size < least_with_bands) return even_bucket(group, prefix, group.size / 2);
    const std::size_t bands = bands_in(group);
    const std::size_t band = even_bucket(group, prefix, bands);
    const std::uint32_t* const before = bands_of(group) + band;
    const std::uint64_t above = prefix - std::min(prefix, group.least_prefix);
    // The last band has no end to measure by.
    const std::uint64_t fraction = band == bands ? 0 : above << 1U << (63 - group.shift) >> 32U;
    return (before[0] + (fraction * (before[1] - before[0]) >> 32U)) / 2;
  }

  const Dataset& right_;
  const InexactRule& rule_;
  std::vector<Shard> shards_;
  std::size_t largest_shard_ = 0;
  Buffer groups_;
  std::atomic<std::size_t> groups_taken_ = 0;
  std::atomic<std::size_t> overlaps_ = 0;  // rows that start before an earlier one has ended
  // Each shard has its own stretch of these.
  Buffer pages_;  // those that were on disk
  Buffer entries_;
  Buffer directories_;
  Buffer nodes_;
};

}  // namespace mrjoin::detail

// All of a `LookupTable` that does not depend on its types.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/join/hash/probe.hpp"
#include "mrjoin/join/lookup/lookup_values.hpp"
#include "mrjoin/join/lookup/number_slots.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// The values lie in one array, those of a key side by side and in the order of the input. The hash
// table's shards index a record for each row, whose value is an address in that array:
//
//   slots    ... | entry | ...
//                    v
//   records  ... | key, address | ...
//                         v
//   values   ... | value | value | ...
//
// Once the index is built, nothing in it changes.
template <OnDemand...>
class LookupIndex {
 public:
  using Entry = JoinTable::Entry;

  explicit LookupIndex(std::unique_ptr<LookupValues> values) : values_(std::move(values)) {}

  // Takes a copy of some stored records. Returns how much of the budget they will need during
  // `build`.
  std::size_t stage(std::string_view records) {
    if (records.empty()) return 0;
    std::size_t needed = records.size() + sizeof(Page);
    Page& page = staged_.emplace_back(Page{Buffer(records.size()), record_bytes_});
    copy_bytes(page.bytes.data(), records);
    stored::for_each(records, [&](const Record& record) {
      const std::size_t size = stored::size({record.key, {}}) + sizeof(void*);
      ++page.rows;
      null_keys_ += record.null ? 1 : 0;
      record_bytes_ += size;
      needed += size + entry_bytes + values_->memory_for(record.value);
    });
    rows_ += page.rows;
    return needed;
  }

  void build(ParallelFor parallel_for) {
    records_ = Buffer(record_bytes_);
    pages_.resize(staged_.size());
    shards_.resize(std::clamp<std::size_t>(rows_ / usual_shard_rows, 1, most_shards));
    parallel_for(staged_.size(), [&](std::size_t page) { write_records(page); });
    build_shards(parallel_for);
    is_unique_ = std::ranges::all_of(
        shards_, [](const JoinTable& shard) { return shard.largest_group() == 1; });
    make_values(parallel_for);
    for (Page& page : staged_) page.by_shard = std::vector<std::uint32_t>();
    if (!values_->has_views()) staged_ = std::vector<Page>();
  }

  // Fills `numbers`, if the keys suit that and the memory can be had. Call it after `build`.
  void index_numbers(ParallelFor parallel_for, MemoryReservation& memory) {
    if (!values_->has_number_keys() || !is_unique_ || !memory.grow(NumberSlots::bytes_for(rows_))) {
      return;
    }
    numbers_ = NumberSlots(rows_);
    parallel_for(shards_.size(), [&](std::size_t part) { numbers_.clear(part, shards_.size()); });
    parallel_for(pages_.size(), [&](std::size_t page) {
      stored::for_each(pages_[page], [&](const Record& record) {
        if (!record.null) numbers_.add(record.key, load<const void*>(record.value.data()));
      });
    });
  }

  const NumberSlots& numbers() const { return numbers_; }

  // `key` must be encoded, and not null. The usual path is short, so that the processor can work on
  // several calls while it waits for memory.
  [[gnu::always_inline]] FoundValues find(std::string_view key) const {
    const std::uint64_t hash = hash_bytes(key);
    const Entry entry = *shards_[partition_of(hash, shard_count_)].candidate(hash);
    if (entry == 0) return {};
    if (!JoinTable::is_group(entry) && key.size() < stored::long_marker) {
      prefetch(likely_value(entry));
      // This does not wait for the record's header to find its key and its value.
      const char* const record = JoinTable::address_of(entry);
      const char* const own_key = record + stored::short_header;
      if (load<std::uint8_t>(record) == key.size() && equal_bytes({own_key, key.size()}, key)) {
        [[likely]] { return {load<const void*>(own_key + key.size()), 1}; }
      }
    }
    return find_slowly(key);
  }

  static Record record_of(Entry entry) { return stored::read(JoinTable::address_of(entry)); }

  std::span<const JoinTable> shards() const { return shards_; }
  // Returns the records, in the order of the input.
  const std::vector<std::string_view>& pages() const { return pages_; }
  // Returns the memory of all slots and members of groups.
  std::span<Entry> entries() const {
    return {entries_.as<Entry>(), entries_.size() / sizeof(Entry)};
  }
  std::size_t rows() const { return rows_; }
  std::size_t null_keys() const { return null_keys_; }
  std::size_t record_bytes() const { return record_bytes_; }
  bool is_unique() const { return is_unique_; }

 private:
  static constexpr std::size_t entry_bytes = 36;  // bounds a row's index, with `by_shard`
  static constexpr std::size_t usual_shard_rows = 32768;
  static constexpr std::size_t most_shards = 64;

  // Some rows as they were staged.
  struct Page {
    Buffer bytes;  // kept only for views to point into
    std::size_t record_offset;
    std::size_t rows = 0;
    // Where its records start in their page, sorted by shard, and where each shard's are in that.
    std::vector<std::uint32_t> by_shard{};
    std::array<std::uint32_t, most_shards + 1> shard_starts{};
  };

  // The record must have its hash. Returns the vacant slot alone if no row has its key.
  std::span<Entry> entries_of(const Record& record) const {
    const JoinTable& shard = shard_of(shards_, record);
    return shard.records_in(shard.confirm(shard.candidate(record.hash), record));
  }

  [[gnu::noinline]] FoundValues find_slowly(std::string_view key) const {
    const std::span<Entry> entries = entries_of({.key = key, .value = {}, .hash = hash_bytes(key)});
    if (entries[0] == 0) return {};
    return {load<const void*>(record_of(entries[0]).value.data()), entries.size()};
  }

  // Where keys are unique and of one size, a value lies as far into its array as its record does.
  // So it can be loaded together with the record, and not after it.
  const void* likely_value(Entry entry) const {
    const auto offset = static_cast<std::uint64_t>(JoinTable::address_of(entry) - records_.data());
    return first_value_ + static_cast<std::size_t>(UInt128{offset} * value_scale_ >> 32U);
  }

  // Until `make_values`, the value of each record is the address of its staged copy.
  void write_records(std::size_t number) {
    Page& page = staged_[number];
    char* const start = records_.data() + page.record_offset;
    char* end = start;
    std::vector<std::pair<std::size_t, std::uint32_t>> places;
    places.reserve(page.rows);
    stored::for_each({page.bytes.data(), page.bytes.size()}, [&](Record record) {
      const char* const address = stored::start_of(record);
      record.value = {reinterpret_cast<const char*>(&address), sizeof address};
      places.emplace_back(partition_of(hash_bytes(record.key), shards_.size()), end - start);
      ++page.shard_starts[places.back().first + 1];
      end = stored::write(end, record);
    });
    pages_[number] = {start, end};
    std::partial_sum(page.shard_starts.begin(), page.shard_starts.end(), page.shard_starts.begin());
    page.by_shard.resize(page.rows);
    std::array next = page.shard_starts;
    for (const auto& [shard, offset] : places) page.by_shard[next[shard]++] = offset;
  }

  void build_shards(ParallelFor parallel_for) {
    shard_count_ = shards_.size();
    std::array<std::size_t, most_shards> rows{};
    std::array<std::size_t, most_shards + 1> slots{};
    std::array<std::size_t, most_shards + 1> groups{};
    for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
      for (const Page& page : staged_) {
        rows[shard] += page.shard_starts[shard + 1] - page.shard_starts[shard];
      }
      slots[shard + 1] = slots[shard] + JoinTable::slot_bytes(rows[shard], shards_.size());
      groups[shard + 1] = groups[shard] + JoinTable::group_bytes(rows[shard]);
    }
    const std::size_t all_slots = slots[shards_.size()];
    entries_ = Buffer(all_slots + groups[shards_.size()]);
    parallel_for(shards_.size(), [&](std::size_t shard) {
      shards_[shard].build_from(
          rows[shard], record_bytes_ / std::max<std::size_t>(rows_, 1) * rows[shard],
          {{entries_.data() + slots[shard], entries_.data() + slots[shard + 1]},
           entries_.data() + all_slots + groups[shard]},
          [&](FunctionRef<void(Batch)> visit) { read_shard(shard, visit); });
    });
  }

  void read_shard(std::size_t shard, FunctionRef<void(Batch)> visit) const {
    std::array<Record, batch_size> batch;
    for (const Page& page : staged_) {
      const char* const start = records_.data() + page.record_offset;
      for (std::size_t at = page.shard_starts[shard]; at < page.shard_starts[shard + 1];
           at += batch_size) {
        const std::size_t count =
            std::min<std::size_t>(batch_size, page.shard_starts[shard + 1] - at);
        for (std::size_t i = 0; i < count; ++i) prefetch(start + page.by_shard[at + i]);
        for (std::size_t i = 0; i < count; ++i) {
          stored::read(start + page.by_shard[at + i], batch[i]);
          batch[i].hash = hash_bytes(batch[i].key);
        }
        visit({batch.data(), count});
      }
    }
  }

  // The first record of a key stands for all of that key's. Calls `visit` with each record that
  // those of the page stand for.
  template <class Visit>
  void for_each_row_of(std::size_t page, Visit visit) const {
    if (is_unique_) return stored::for_each(pages_[page], visit);
    BatchReader().read(pages_[page], [&](Batch batch) {
      for (const Record& record : batch) prefetch(shard_of(shards_, record).home(record.hash));
      for (const Record& record : batch) {
        if (record.null) {
          visit(record);
        } else if (const auto entries = entries_of(record);
                   JoinTable::address_of(entries[0]) == stored::start_of(record)) {
          for (const Entry entry : entries) visit(record_of(entry));
        }
      }
    });
  }

  void make_values(ParallelFor parallel_for) {
    const std::span<const char> values = values_->reserve(rows_);
    first_value_ = values.data();
    value_scale_ = static_cast<std::uint64_t>((UInt128{values.size()} << 32U) /
                                              std::max<std::size_t>(record_bytes_, 1)) +
                   1;
    std::vector<std::size_t> starts(pages_.size() + 1);
    parallel_for(pages_.size(), [&](std::size_t page) {
      std::size_t count = 0;
      for_each_row_of(page, [&](const Record& /*record*/) { ++count; });
      starts[page + 1] = count;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    parts_.resize(pages_.size());
    parallel_for(pages_.size(), [&](std::size_t page) {
      parts_[page] = values_->part_from(starts[page]);
      for_each_row_of(page, [&part = *parts_[page]](const Record& record) {
        char* const address = const_cast<char*>(record.value.data());
        store(address, part.add(stored::read(load<const char*>(address)).value));
      });
    });
  }

  std::vector<Page> staged_;
  std::unique_ptr<LookupValues> values_;
  std::vector<std::unique_ptr<LookupValues::Part>> parts_;
  const char* first_value_ = nullptr;
  std::uint64_t value_scale_ = 0;  // bytes of values for 2^32 bytes of records
  Buffer records_;
  std::vector<std::string_view> pages_;
  Buffer entries_;
  std::vector<JoinTable> shards_;
  NumberSlots numbers_;
  std::size_t shard_count_ = 0;  // saves `find` a division by the size of a shard
  std::size_t rows_ = 0;
  std::size_t null_keys_ = 0;
  std::size_t record_bytes_ = 0;
  bool is_unique_ = true;
};

}  // namespace mrjoin::detail

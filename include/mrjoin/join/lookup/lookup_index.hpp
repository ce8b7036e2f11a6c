// All of a `LookupTable` that does not depend on its types.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/join/hash/join_table.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// The array of a `LookupTable`'s values, which alone knows their type.
class LookupValues : public Interface {
 public:
  // Returns whether the values point into the bytes that they were made from.
  virtual bool has_views() const = 0;
  virtual std::size_t memory_for(std::string_view encoded) const = 0;
  // Allocates the array, and returns its memory. Call it once, before any `add`.
  virtual std::span<const char> reserve(std::size_t count) = 0;
  // Returns the new value's address.
  virtual const void* add(std::string_view encoded) = 0;
};

struct FoundValues {
  const void* first = nullptr;
  std::size_t count = 0;
};

// The values lie in one array, those of a key side by side and in the order of the input. The hash
// table indexes a record for each row, whose value is an address in that array:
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
    std::size_t needed = records.size();
    copy_bytes(staged_.emplace_back(records.size()).data(), records);
    stored::for_each(records, [&](const Record& record) {
      const std::size_t size = stored::size({record.key, {}}) + sizeof(void*);
      ++rows_;
      null_keys_ += record.null ? 1 : 0;
      record_bytes_ += size;
      needed += size + entry_bytes + values_->memory_for(record.value);
    });
    return needed;
  }

  void build(const Task& task) {
    write_records();
    entries_ = Buffer(JoinTable::index_bytes(rows_));
    table_.build(task, rows_, {entries_.data(), entries_.data() + JoinTable::slot_bytes(rows_)});
    const std::span<const char> values = values_->reserve(rows_);
    first_value_ = values.data();
    value_scale_ = static_cast<std::uint64_t>((UInt128{values.size()} << 32U) /
                                              std::max<std::size_t>(record_bytes_, 1)) +
                   1;
    for (const std::string_view page : table_.pages()) {
      task.check_stop();
      BatchReader().read(page, [&](Batch batch) { make_values(batch); });
    }
    if (!values_->has_views()) staged_.clear();
  }

  // `key` must be encoded, and not null. The usual path is short, so that the processor can work on
  // several calls while it waits for memory.
  [[gnu::always_inline]] FoundValues find(std::string_view key) const {
    Entry* const slot = table_.candidate(hash_bytes(key));
    const Entry entry = *slot;
    if (entry == 0) return {};
    if (!JoinTable::is_group(entry)) {
      prefetch(likely_value(entry));
      const Record found = record_of(entry);
      if (equal_bytes(found.key, key)) [[likely]] {
        return {load<const void*>(found.value.data()), 1};
      }
    }
    return find_from(slot, key);
  }

  static Record record_of(Entry entry) { return stored::read(JoinTable::address_of(entry)); }

  const JoinTable& table() const { return table_; }
  // Returns the slots, followed by the members of groups.
  std::span<Entry> entries() const { return {entries_.as<Entry>(), table_.slots().size() + rows_}; }
  std::size_t rows() const { return rows_; }
  std::size_t null_keys() const { return null_keys_; }
  std::size_t record_bytes() const { return record_bytes_; }
  bool is_unique() const { return is_unique_; }

 private:
  static constexpr std::size_t entry_bytes = 32;  // bounds `JoinTable::index_bytes` for a row

  [[gnu::noinline]] FoundValues find_from(Entry* slot, std::string_view key) const {
    slot = table_.confirm(slot, {.key = key, .value = {}, .hash = hash_bytes(key)});
    if (*slot == 0) return {};
    const std::span<Entry> entries = table_.records_in(slot);
    return {load<const void*>(record_of(entries[0]).value.data()), entries.size()};
  }

  // Where keys are unique and of one size, a value lies as far into its array as its record does.
  // So it can be loaded together with the record, and not after it.
  const void* likely_value(Entry entry) const {
    const auto offset = static_cast<std::uint64_t>(JoinTable::address_of(entry) - records_.data());
    return first_value_ + static_cast<std::size_t>(UInt128{offset} * value_scale_ >> 32U);
  }

  // Until `make_value`, the value of each record is the address of its staged copy.
  void write_records() {
    records_ = Buffer(record_bytes_);
    char* end = records_.data();
    for (const Buffer& staged : staged_) {
      const char* const page = end;
      stored::for_each({staged.data(), staged.size()}, [&](Record record) {
        const char* const address = stored::start_of(record);
        record.value = {reinterpret_cast<const char*>(&address), sizeof address};
        end = stored::write(end, record);
      });
      table_.add_page({page, end});
    }
  }

  // The first record of a key makes the values of all that key's records.
  void make_values(Batch batch) {
    for (const Record& record : batch) prefetch(table_.home(record.hash));
    for (const Record& record : batch) {
      if (record.null) {
        make_value(record);
        continue;
      }
      const auto entries = table_.records_in(table_.confirm(table_.candidate(record.hash), record));
      if (JoinTable::address_of(entries[0]) != stored::start_of(record)) continue;
      is_unique_ &= entries.size() == 1;
      for (const Entry entry : entries) make_value(record_of(entry));
    }
  }

  void make_value(const Record& record) {
    char* const address = const_cast<char*>(record.value.data());
    store(address, values_->add(stored::read(load<const char*>(address)).value));
  }

  std::vector<Buffer> staged_;  // kept only for views to point into
  std::unique_ptr<LookupValues> values_;
  const char* first_value_ = nullptr;
  std::uint64_t value_scale_ = 0;  // bytes of values for 2^32 bytes of records
  Buffer records_;
  Buffer entries_;
  JoinTable table_;
  std::size_t rows_ = 0;
  std::size_t null_keys_ = 0;
  std::size_t record_bytes_ = 0;
  bool is_unique_ = true;
};

}  // namespace mrjoin::detail

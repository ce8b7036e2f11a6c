// Writes a lookup file from front to back, within the budget. Records go out as they come. Each
// index then takes one sort, by the hash of the group, which is also the order of its slots.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/assign_text.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/engine/record_log.hpp"
#include "mrjoin/engine/stage.hpp"
#include "mrjoin/join/prepared/image.hpp"

namespace mrjoin::detail::prepared {

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Calls `visit` with each entry of a log, and empties the log.
template <class Visit>
void drain(RecordLog& log, const Visit& visit) {
  log.seal();
  RecordLog::Window window;
  for (std::uint64_t at = 0; at < log.size();) visit(log.read_entry(at, window));
  log.clear();
}

// Passes bytes on in whole blocks, and notes their checksums.
template <OnDemand...>
class CheckedOutput {
 public:
  using Write = std::function<void(std::string_view)>;

  CheckedOutput(Write write, RecordLog checksums)
      : write_(std::move(write)), checksums_(std::move(checksums)) {}

  std::uint64_t size() const { return written_ + waiting_.size(); }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    waiting_.append(bytes);
    if (waiting_.size() >= 16 * block_bytes) send(waiting_.size() / block_bytes * block_bytes);
  }

  // Returns the offset of the next section.
  std::uint64_t align() {
    append(std::string((0 - size()) % sizeof(Entry), '\0'));
    return size();
  }

  void finish(Footer footer) {
    footer.checksums = size();
    footer.own_checksum = checksum_of(footer);
    send(waiting_.size());
    drain(checksums_, write_);
    write_(bytes_of(footer));
  }

 private:
  void send(std::size_t size) {
    const std::string_view bytes = waiting_.view().substr(0, size);
    ByteBuffer checksums;
    for (std::size_t at = 0; at < size; at += block_bytes) {
      checksums.append_raw(
          checksum_of(bytes.substr(at, block_bytes), (written_ + at) / block_bytes));
    }
    checksums_.append_entry(checksums.view());
    write_(bytes);
    written_ += size;
    const std::string rest(waiting_.view().substr(size));
    waiting_.clear();
    waiting_.append(rest);
  }

  Write write_;
  RecordLog checksums_;
  ByteBuffer waiting_;
  std::uint64_t written_ = 0;
};

// Gives each key that can have a partner, after the hash of its group. Its value is the offset of
// its record. Both numbers are big-endian, so that they sort.
template <OnDemand...>
class HashedKeys final : public Source {
 public:
  // `pages` has the offset of each entry of `keys`. The arguments must outlive this object.
  HashedKeys(const RecordLog& keys, const std::vector<std::uint64_t>& pages,
             const KeyLayout& layout)
      : keys_(keys), pages_(pages), layout_(layout) {
    properties_ = {.size = keys.size() * 3 / 2};
  }

  std::size_t splits() const override { return pages_.size(); }

  void read(Task& task, const Sink& sink) override {
    RecordLog::Window window;
    std::vector<Record> hashed;
    Buffer memory;
    BatchReader batches;
    while (const auto split = task.next_split(splits())) {
      std::uint64_t offset = pages_[*split];
      const std::string_view page = keys_.read_entry(offset, window);
      batches.read(page, [&](Batch batch) {
        hashed.clear();
        char* end =
            memory.at_least(page.size());  // a record's header and value make up for the hash
        for (const Record& record : batch) {
          KeyParts key;
          layout_.split_right(record.key, key);
          if (can_never_match(record, key, true, task) || layout_.is_unordered(record.key)) {
            continue;
          }
          store(end, reverse_bytes(hash(key.group)));
          char* const start = std::exchange(end, copy_bytes(end + 8, record.key));
          hashed.push_back({{start, end}, record.value});
        }
        if (!hashed.empty()) sink(hashed);
      });
      task.advance(page.size() * 3 / 2);
    }
  }

 private:
  const RecordLog& keys_;
  const std::vector<std::uint64_t>& pages_;
  const KeyLayout& layout_;
};

template <OnDemand... None>
class Writer {
 public:
  Writer(EngineRunner& runner, Indexes indexes, CheckedOutput<>::Write write)
      : runner_(runner),
        indexes_(std::move(indexes)),
        memory_(runner.reservation()),
        out_(std::move(write), new_log()),
        keys_(new_log()),
        splits_(new_log()) {
    out_.append(lookup_magic);
    out_.append(bytes_of(version));
  }

  // Takes the rows in their order.
  [[gnu::always_inline]] void add(Record record) {
    const std::uint64_t offset = out_.size();
    if (offset >= next_split_) {
      splits_.append_entry(bytes_of(offset));
      next_split_ = offset + split_bytes;
    }
    ++footer_.rows;
    footer_.null_keys += record.null ? 1 : 0;
    if (!record.null) {
      stored::append(page_, {record.key, bytes_of(reverse_bytes(offset))});
      if (page_.size() >= split_bytes) end_page();
    }
    value_.clear();
    value_.set_end(row_ids_.write(value_.room(longest_row_id), 0));
    value_.append(record.value);
    record.value = value_.view();
    record.tag = 0;
    record_.clear();
    stored::append(record_, record);
    out_.append(record_.view());
  }

  void finish(const Description& description) {
    splits_.append_entry(bytes_of(out_.size()));
    end_page();
    keys_.seal();
    if (indexes_.by_key) footer_.by_key = write_index(KeyLayout(), false);
    if (indexes_.by_position) footer_.by_position = write_index(*indexes_.by_position, true);
    footer_.splits = out_.align();
    drain(splits_, [&](std::string_view offset) { out_.append(offset); });
    footer_.description = out_.size();
    value_.clear();
    Encoder(value_, Encoding::value)(description);
    out_.append(value_.view());
    out_.finish(footer_);
  }

 private:
  static constexpr std::size_t split_bytes = 32 * kib;

  struct HashedSlot {
    std::uint64_t hash;
    std::uint64_t slot;
  };

  // The parts of an index that follow its entries.
  struct Sections {
    RecordLog fences;
    RecordLog nodes;
    RecordLog slots;
  };

  // A log's buffer may grow to twice what it holds.
  RecordLog new_log() {
    runner_.budget().ask_machine();
    const std::size_t bytes =
        std::bit_floor(std::max<std::size_t>(memory_.available() / 32, 4 * kib));
    static_cast<void>(memory_.grow(2 * bytes));
    return {runner_.environment(), bytes};
  }

  void end_page() {
    if (page_.empty()) return;
    pages_.push_back(keys_.size());
    keys_.append_entry(page_.view());
    page_.clear();
  }

  Index write_index(const KeyLayout& layout, bool by_position) {
    Sections later{new_log(), new_log(), new_log()};
    runner_.passes().enter_step(by_position ? "index by position" : "index by key");
    Stage stage{.sorted = true, .sort_values = true, .by_range = true};
    stage.inputs.push_back(std::make_shared<HashedKeys<None...>>(keys_, pages_, layout));
    const DatasetPtr sorted = runner_.run(std::move(stage));
    Index index{.entries = out_.align()};
    runner_.execute(1, [&](Task& task) {
      index.homes = 2 * write_entries(*sorted, layout, by_position, later, task) + 1;
    });
    const auto copy = [&](std::string_view bytes) { out_.append(bytes); };
    index.fences = out_.size();
    drain(later.fences, copy);
    index.nodes = out_.align();
    drain(later.nodes, copy);
    index.slots = out_.size();
    std::uint64_t count = 0;
    const auto fill_to = [&](std::uint64_t end) {
      for (; count < end; ++count) out_.append(bytes_of(std::uint64_t{0}));
    };
    drain(later.slots, [&](std::string_view bytes) {
      const auto [group_hash, slot] = load<HashedSlot>(bytes.data());
      fill_to(home_of(group_hash, index.homes));
      out_.append(bytes_of(slot));
      ++count;
    });
    fill_to(std::max(index.homes, count + 1));  // the last slot is empty, and ends any search
    return index;
  }

  // Returns the number of groups. In the index by key, one of a single row has no entries.
  std::uint64_t write_entries(const Dataset& sorted, const KeyLayout& layout, bool by_position,
                              Sections& later, Task& task) {
    const bool has_nodes = by_position && indexes_.has_intervals;
    EndTreeBuilder<> tree;
    std::uint64_t groups = 0;
    std::string group;  // after its hash
    Entry last{};
    std::uint64_t rows = 0;
    std::uint64_t entries = 0;
    const auto add_entry = [&](const Entry& entry) {
      if (by_position && entries++ % fence_step == 0) {
        later.fences.append_entry(bytes_of(entry.prefix));
      }
      out_.append(bytes_of(entry));
    };
    const auto end_group = [&] {
      const std::uint64_t group_hash = reverse_bytes(load<std::uint64_t>(group.data()));
      std::uint64_t target = last.record;
      if (by_position || rows > 1) {
        add_entry(last);
        target = group_bit | out_.size();
        add_entry({rows, last.record});
      }
      if (has_nodes) later.nodes.append_entry(bytes_of(EndNode{}));
      later.slots.append_entry(bytes_of(HashedSlot{group_hash, tag_of(group_hash) | target}));
      tree.start_group();
      ++groups;
      rows = 0;
    };
    for (std::size_t range = 0; range < sorted.splits(); ++range) {
      for (Cursor keys(sorted, range, task); keys; keys.next()) {
        KeyParts key;
        layout.split_right(keys->key.substr(8), key);
        const std::string_view own = keys->key.substr(0, 8 + key.group.size());
        if (rows > 0) equal_bytes(own, group) ? add_entry(last) : end_group();
        if (rows++ == 0) assign_text(group, own);
        last = {low_prefix(key), reverse_bytes(load<std::uint64_t>(keys->value.data()))};
        if (has_nodes) later.nodes.append_entry(bytes_of(tree.add(key, keys->value)));
      }
    }
    if (rows > 0) end_group();
    return groups;
  }

  EngineRunner& runner_;
  Indexes indexes_;
  MemoryReservation memory_;
  CheckedOutput<None...> out_;
  Footer footer_;
  RowIdWriter row_ids_;
  ByteBuffer value_;
  ByteBuffer record_;
  ByteBuffer page_;  // of keys, each with the offset of its record
  RecordLog keys_;
  std::vector<std::uint64_t> pages_;
  RecordLog splits_;
  std::uint64_t next_split_ = 0;
};

}  // namespace mrjoin::detail::prepared

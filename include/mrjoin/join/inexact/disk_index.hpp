// The right side as an index on disk. Left rows search it in their sorted order, so a small cache
// serves, and any worker can take any of them: nothing is carried from one range of keys to the
// next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/engine/block_cache.hpp"
#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/inexact/disk_marks.hpp"
#include "mrjoin/join/lasting_records.hpp"

namespace mrjoin::detail {

// The index consists of parts, laid end to end. Each part is a partition of a sorted dataset.
template <OnDemand...>
class DiskIndex {
 public:
  class Rows;

  // The rule must outlive the index.
  DiskIndex(Environment& environment, const InexactRule& rule, std::size_t parts,
            std::size_t workers)
      : rule_(rule), parts_(parts), nodes_(new_log(environment)) {
    while (files_.size() < workers) files_.push_back({new_log(environment), new_log(environment)});
  }

  RowRange rows_of(std::size_t part) const { return parts_[part].rows; }

  // Tasks may add different parts at once.
  void add_part(std::size_t number, const Dataset& right, std::size_t partition, Task& task) {
    MRJOIN_ASSERT(task.worker() < files_.size());
    Files& files = files_[task.worker()];
    Part& part = parts_[number] = {&files, files.entries.size()};
    RecordLog& records = files.records;
    const auto pages = pages_of(right, partition, task);
    Buffer memory;
    while (const auto room = pages->room()) {
      task.check_stop();
      const std::string_view page = pages->next(memory.at_least(*room));
      for (std::size_t at = 0; at < page.size();) {
        const Record record = stored::read(page.data() + at);
        const std::string_view bytes = page.substr(at, stored::size(record));
        at += bytes.size();
        if (record.tag == never_matches) continue;
        KeyParts key;
        rule_.layout->split_right(record.key, key);
        files.entries.append(as_bytes(Entry{low_prefix(key), records.size()}));
        records.append(bytes);
        ++part.rows.end;
      }
    }
    files.entries.append(as_bytes(Entry{0, records.size()}));  // the last record's end
    records.flush();
    files.entries.flush();
  }

  // Call this once, when all parts have been added.
  void finish(Task& task);

 private:
  struct Entry {
    std::uint64_t prefix;  // the first bytes of the row's point, or of its interval's start
    std::uint64_t offset;  // of the record
  };

  struct Files {
    RecordLog records;
    RecordLog entries;
  };

  struct Part {
    const Files* files = nullptr;
    std::uint64_t entries_offset = 0;
    RowRange rows{};
  };

  static RecordLog new_log(Environment& environment) {
    return {environment, std::bit_floor(environment.resources().chunk)};
  }

  template <class T>
  static std::string_view as_bytes(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  const InexactRule& rule_;
  std::vector<Files> files_;  // for each worker
  std::vector<Part> parts_;
  RecordLog nodes_;
  DiskMarks<> marks_;
};

// One worker's view of the index, as a `PartnerSearch` needs it. It takes under half of the read
// memory, since the merge of the left side has the other half.
template <OnDemand... Later>
class DiskIndex<Later...>::Rows {
 public:
  // `out` may be null if `result` is never called.
  Rows(DiskIndex& index, Task& task, MatchWriter* out)
      : index_(index),
        out_(out),
        part_(index.parts_.data()),
        blocks_(std::min(resources_of(task).read_memory / 4, 8 * mib)),
        marks_(index.marks_, resources_of(task).read_memory / 16, task) {
    if (!index.rule_.has_intervals) return;
    const std::size_t memory = std::min(resources_of(task).read_memory / 16, mib);
    recent_nodes_.resize(std::max<std::size_t>(memory / sizeof(RecentNode), 1));
  }

  std::size_t size() const { return index_.parts_.back().rows.end; }

  [[gnu::always_inline]] std::uint64_t low_prefix(std::size_t row) { return entry(row, 0).prefix; }
  EndNode node(std::size_t row) {
    RecentNode& recent = recent_nodes_[partition_of(rehash(row, 0), recent_nodes_.size())];
    if (recent.row != row) {
      recent = {row, blocks_.get<EndNode>(index_.nodes_, row * sizeof(EndNode))};
    }
    return recent.node;
  }

  Record record(std::size_t row) {
    const std::uint64_t offset = entry(row, 0).offset;
    const std::uint64_t end = entry(row, 1).offset;
    return stored::read(blocks_.read(part_->files->records, offset, end - offset).data());
  }

  Record result(std::size_t row) {
    MRJOIN_ASSERT(out_ != nullptr);
    return lasting_.keep(unnumbered(record(row)), *out_);
  }

  bool is_marked(std::size_t row, RowMark bit) { return marks_.is_marked(row, bit); }
  void mark(std::size_t row, RowMark bit) { marks_.mark(row, bit); }
  // Other workers see this one's marks only after this call.
  void write_marks() { marks_.write_back(); }

 private:
  // Each search passes the same few nodes on its way to a long interval. They lie in more blocks
  // than the cache holds.
  struct RecentNode {
    std::size_t row = SIZE_MAX;
    EndNode node{};
  };

  // Returns the entry that lies `after` entries after the row's own, in the same part.
  [[gnu::always_inline]] Entry entry(std::size_t row, std::size_t after) {
    if (row < part_->rows.begin || row >= part_->rows.end) [[unlikely]] {
      part_ = &*std::partition_point(index_.parts_.begin(), index_.parts_.end(),
                                     [row](const Part& part) { return part.rows.end <= row; });
    }
    return blocks_.get<Entry>(
        part_->files->entries,
        part_->entries_offset + (row - part_->rows.begin + after) * sizeof(Entry));
  }

  DiskIndex& index_;
  MatchWriter* out_;
  const Part* part_;  // the one that was read last
  BlockCache<> blocks_;
  MarkCache<> marks_;
  std::vector<RecentNode> recent_nodes_;
  LastingRecords lasting_;
};

template <OnDemand... Later>
void DiskIndex<Later...>::finish(Task& task) {
  for (std::size_t rows = 0; Part & part : parts_) {
    part.rows = {rows, rows + part.rows.end};
    rows = part.rows.end;
  }
  if (!rule_.has_intervals) return;
  Rows rows(*this, task, nullptr);
  EndTreeBuilder<> tree;
  std::string group;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Record record = rows.record(row);
    KeyParts key;
    rule_.layout->split_right(record.key, key);
    if (key.group != group) {
      group = key.group;
      tree.start_group();
    }
    nodes_.append(as_bytes(tree.add(key, row_id_of(record.value.data()))));
  }
  nodes_.flush();
}

}  // namespace mrjoin::detail

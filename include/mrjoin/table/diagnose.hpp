// Finds out how many more rows would match if keys were compared in other ways.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/join/strategy.hpp"
#include "mrjoin/table/table_key.hpp"

namespace mrjoin::detail {

struct KeyVariant {
  std::string options;
  KeyComparison comparison;  // beyond the one in use
};

inline std::vector<KeyVariant> key_variants(KeyComparison used) {
  std::vector<KeyVariant> variants;
  if (!used.numeric) {
    if (!used.trim) variants.push_back({"--trim", {.trim = true}});
    if (!used.ignore_case) variants.push_back({"--ignore-case", {.ignore_case = true}});
    if (!used.trim && !used.ignore_case) {
      variants.push_back({"--trim --ignore-case", {.trim = true, .ignore_case = true}});
    }
    variants.push_back({"--numeric", {.numeric = true}});
  }
  if (!used.nulls_equal) variants.push_back({"--nulls-equal", {.nulls_equal = true}});
  return variants;
}

inline bool has_empty_column(std::string_view key, std::size_t columns) {
  bool found = false;
  for_each_key_column(key, columns, [&](std::string_view column) { found |= column.empty(); });
  return found;
}

// For each record and variant: a record whose key is the variant's number and its form of the key,
// and whose value is the key as it is now, and then the side.
class VariantKeys final : public SourceFilter {
 public:
  VariantKeys(SourcePtr side, std::size_t columns, bool nulls_equal,
              std::vector<KeyVariant> variants)
      : SourceFilter(std::move(side)),
        columns_(columns),
        nulls_equal_(nulls_equal),
        variants_(std::move(variants)) {}

  void read(Task& task, const Sink& sink) override {
    std::vector<TableKey> keys;
    keys.reserve(variants_.size());
    for (const KeyVariant& variant : variants_) keys.emplace_back(columns_, variant.comparison);
    std::string key;
    ByteBuffer value;
    input().read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        value.clear();
        // Ordered, so that the two sides of one key sort next to each other.
        Encoder(value, Encoding::key)(record.key, record.tag);
        for (std::size_t i = 0; i < keys.size(); ++i) {
          if (!clean(record.key, keys[i], variants_[i])) continue;
          key.assign(1, static_cast<char>(i)).append(keys[i].bytes());
          const Record variant{.key = key, .value = value.view(), .hash = hash_bytes(key)};
          sink({&variant, 1});
        }
      }
    });
  }

 private:
  // Returns whether the key could gain a partner under the variant.
  bool clean(std::string_view key, TableKey& cleaned, const KeyVariant& variant) const {
    bool valid = true;
    cleaned.clear();
    for_each_key_column(key, columns_,
                        [&](std::string_view column) { valid &= cleaned.add(column); });
    if (variant.comparison.nulls_equal) return cleaned.has_null();
    return valid && (nulls_equal_ || !cleaned.has_null());
  }

  std::size_t columns_;
  bool nulls_equal_;
  std::vector<KeyVariant> variants_;
};

// Makes keys with a null column null, as the mapper would have if their bytes had not been needed.
class NullKeys final : public SourceFilter {
 public:
  NullKeys(SourcePtr side, std::size_t columns)
      : SourceFilter(std::move(side)), columns_(columns) {}

  void read(Task& task, const Sink& sink) override {
    std::vector<Record> records;
    input().read(task, [&](Batch batch) {
      records.assign(batch.begin(), batch.end());
      for (Record& record : records) {
        record.null = has_empty_column(record.key, columns_);
        if (record.null) record.key = {};
      }
      sink(records);
    });
  }

 private:
  std::size_t columns_;
};

// Stores both sides, whose null keys have been written as ordinary ones, and sorts their keys under
// every variant. It leaves the sides ready to be joined.
class Diagnoser {
 public:
  Diagnoser(std::size_t columns, KeyComparison used)
      : columns_(columns), nulls_equal_(used.nulls_equal), variants_(key_variants(used)) {
    for (const KeyVariant& variant : variants_) gains_.push_back({.options = variant.options});
  }

  void examine(Sides<SourcePtr>& sides, Runner& runner) {
    Stage stage{.sorted = true, .sort_values = true, .by_range = true};
    for (const JoinSide side : both_sides) {
      sides[side] = store_side(runner, std::move(sides[side]));
      stage.inputs.push_back(
          std::make_shared<VariantKeys>(sides[side], columns_, nulls_equal_, variants_));
      if (!nulls_equal_) sides[side] = std::make_shared<NullKeys>(sides[side], columns_);
    }
    const DatasetPtr sorted = runner.run(std::move(stage));
    runner.execute(sorted->splits(), sorted->size_hint(), [&](Task& task) {
      while (const auto range = task.next_split(sorted->splits())) {
        for (Cursor records(*sorted, *range, task); records;) examine_group(records);
      }
    });
  }

  const std::vector<KeyDiagnosis>& gains() const { return gains_; }

 private:
  // The rows of one side that a variant would give one key.
  struct Rows {
    std::uint64_t unmatched = 0;
    std::optional<std::string> example;  // a key of theirs: an unmatched one, if there is any
  };

  void examine_group(Cursor& records) {
    const std::string key(records->key);
    const auto variant = static_cast<std::size_t>(static_cast<unsigned char>(key[0]));
    const auto original = [&] { return records->value.substr(0, records->value.size() - 1); };
    Sides<Rows> group;
    while (records && records->key == key) {
      const std::string current(original());
      Sides<std::uint64_t> count;
      for (; records && records->key == key && original() == current; records.next()) {
        ++count[JoinSide{static_cast<std::uint8_t>(records->value.back())}];
      }
      const bool matched =
          count.left > 0 && count.right > 0 && !variants_[variant].comparison.nulls_equal;
      for (const JoinSide side : both_sides) {
        Rows& rows = group[side];
        if (count[side] > 0 && rows.unmatched == 0) rows.example = current;
        rows.unmatched += matched ? 0 : count[side];
      }
    }
    if (group.left.example && group.right.example &&
        group.left.unmatched + group.right.unmatched > 0) {
      add_gain(gains_[variant], group.left.unmatched, group.right.unmatched, *group.left.example,
               *group.right.example);
    }
  }

  void add_gain(KeyDiagnosis& gain, std::uint64_t left_rows, std::uint64_t right_rows,
                std::string_view left_key, std::string_view right_key) {
    const std::lock_guard lock(mutex_);
    gain.left_rows += left_rows;
    gain.right_rows += right_rows;
    if (gain.examples.size() == SideTally::most_samples) return;
    gain.examples.push_back(message(shown(left_key), " with ", shown(right_key)));
  }

  std::string shown(std::string_view value) const {
    Unescaped unescaped;
    std::string_view key;
    Decoder(value, Encoding::key, unescaped)(key);
    return in_quotes(table_key_text(key, columns_));
  }

  std::size_t columns_;
  bool nulls_equal_;
  std::vector<KeyVariant> variants_;
  std::mutex mutex_;
  std::vector<KeyDiagnosis> gains_;
};

}  // namespace mrjoin::detail

// Finds out how many more rows would match if keys were compared in other ways.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/hash.hpp"
#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/join/hash/partition_table.hpp"
#include "mrjoin/join/sides/keep_side.hpp"
#include "mrjoin/plan/node.hpp"
#include "mrjoin/table/diagnosis/key_gains.hpp"

namespace mrjoin::detail {

inline bool has_empty_column(std::string_view key, std::size_t columns) {
  bool found = false;
  for_each_key_column(key, columns, [&](std::string_view column) { found |= column.empty(); });
  return found;
}

// Turns each record into one whose key is its likeness, and whose value is its present key. Keys
// are alike if any variant makes them equal.
class LikenessKeys final : public SourceFilter {
 public:
  // Each task that meets non-numeric key columns passes the least of them to `found_text`.
  LikenessKeys(SourcePtr side, std::size_t columns, std::function<void(std::string)> found_text)
      : SourceFilter(std::move(side)), columns_(columns), found_text_(std::move(found_text)) {}

  void read(Task& task, const Sink& sink) override {
    std::vector<std::uint64_t> likenesses;
    std::vector<Record> records;
    std::string least_text;
    TextCleaner as_number({.trim = true, .numeric = true});
    TextCleaner as_text({.trim = true, .ignore_case = true});
    input().read(task, [&](Batch batch) {
      likenesses.assign(batch.size(), 0);
      records.resize(batch.size());
      for (std::size_t i = 0; i < batch.size(); ++i) {
        std::uint64_t& hash = likenesses[i];
        for_each_key_column(batch[i].key, columns_, [&](std::string_view column) {
          const std::optional<std::string_view> number = as_number(column);
          if (!number && (least_text.empty() || column < least_text)) least_text = column;
          hash = rehash(hash_bytes(number ? *number : *as_text(column)), hash);
        });
        records[i].key = {reinterpret_cast<const char*>(&hash), sizeof(Likeness)};
        records[i].value = batch[i].key;
        records[i].hash = hash;  // its other half chooses the partition
        records[i].tag = batch[i].tag;
      }
      sink(records);
    });
    if (!least_text.empty()) found_text_(std::move(least_text));
  }

 private:
  std::size_t columns_;
  std::function<void(std::string)> found_text_;
};

// Makes keys with a null column null, as the mapper would have if their bytes had not been needed.
class NullKeys final : public SourceFilter {
 public:
  NullKeys(SourcePtr side, std::size_t columns) : SourceFilter(std::move(side)), columns_(columns) {
    properties_.in_input_order = input().properties().in_input_order;
  }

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

// Counts each variant's gains. It partitions the keys of both sides by likeness, and nearly always
// compares a partition's spellings in memory. Those of any other partition are sorted under each
// variant.
class Diagnoser {
 public:
  Diagnoser(std::size_t columns, KeyComparison used)
      : columns_(columns),
        nulls_equal_(used.nulls_equal),
        variants_(key_variants(used)),
        totals_(new_counters()) {}

  // Takes a side that can be read again, and whose null keys have been written as ordinary ones.
  // Returns it ready to be joined. The right side comes last, and starts the comparison.
  SourcePtr add_side(JoinSide side, SourcePtr records, EngineRunner& runner) {
    MRJOIN_ASSERT(side == JoinSide::left || sides_.left != nullptr);
    sides_[side] = records;
    if (side == JoinSide::right) compare(std::exchange(sides_, {}), runner);
    return nulls_equal_ ? std::move(records)
                        : std::make_shared<NullKeys>(std::move(records), columns_);
  }

  // Returns a key column that a numeric comparison would refuse, or else an empty string.
  const std::string& no_number() const { return no_number_; }

  std::vector<KeyDiagnosis> gains() const {
    std::vector<KeyDiagnosis> gains;
    gains.reserve(totals_.size());
    for (const GainCounter& total : totals_) gains.push_back(total.result());
    return gains;
  }

 private:
  void compare(const Sides<SourcePtr>& sides, EngineRunner& runner) {
    // A hash table of spellings takes several times the bytes of a narrow file.
    std::uint64_t bytes = add_sizes(sides.left->size_hint(), sides.right->size_hint());
    bytes = add_sizes(bytes, add_sizes(bytes, bytes));
    Stage by_likeness{.partitions = partitions_for(bytes, runner.resources())};
    for (const JoinSide side : both_sides) {
      by_likeness.inputs.push_back(
          std::make_shared<LikenessKeys>(sides[side], columns_, [this](std::string text) {
            const std::lock_guard lock(mutex_);
            if (no_number_.empty() || text < no_number_) no_number_ = std::move(text);
          }));
    }
    Stage by_variant{.sorted = true, .sort_values = true, .by_range = true};
    by_variant.inputs.push_back(
        std::make_shared<AlikeKeys>(*this, runner.run(std::move(by_likeness))));
    const DatasetPtr sorted = runner.run(std::move(by_variant));
    runner.run_pass(sorted->properties(), [&](Task& task) {
      std::vector<GainCounter> counters = new_counters();
      while (const auto range = task.next_split(sorted->splits())) {
        for (Cursor records(*sorted, *range, task); records;) count_group(records, counters);
      }
      add_to_totals(counters);
    });
  }

  // Counts the gains of the partitions that fit a hash table. For the others it gives a record for
  // each row and variant: its key is the variant's number and form of the key, and its value the
  // spelling and the side.
  class AlikeKeys final : public SourceFilter {
   public:
    AlikeKeys(Diagnoser& diagnoser, const DatasetPtr& keys)
        : SourceFilter(keys), diagnoser_(diagnoser), keys_(keys.get()) {}

    void read(Task& task, const Sink& sink) override {
      std::vector<GainCounter> counters = diagnoser_.new_counters();
      PartitionTable table;
      while (const auto partition = task.next_split(splits())) {
        // Nothing may be counted of a partition that is then sorted after all.
        if (table.load(*keys_, *partition, task) &&
            (table.largest_group() <= most_alike ||
             for_each_likeness(table, [](auto /*alike*/) {}))) {
          for_each_likeness(table, [&](std::span<const Spelling> alike) {
            // One spelling gains nothing, unless it is null.
            if (alike.size() == 1 && !has_empty_column(alike[0].key, diagnoser_.columns_)) return;
            for (GainCounter& counter : counters) counter.count(alike);
          });
        } else {
          keys_->read_partition(*partition, task,
                                [&](Batch batch) { pass_on(batch, counters, sink); });
        }
      }
      diagnoser_.add_to_totals(counters);
    }

   private:
    static void pass_on(Batch batch, std::vector<GainCounter>& counters, const Sink& sink) {
      std::string key;
      ByteBuffer value;
      for (const Record& row : batch) {
        value.clear();
        Encoder(value, Encoding::key)(row.value, row.tag);
        for (std::size_t variant = 0; variant < counters.size(); ++variant) {
          const auto form = counters[variant].clean(row.value);
          if (!form) continue;
          key.assign(1, static_cast<char>(variant)).append(*form);
          const Record record{.key = key, .value = value.view()};
          sink({&record, 1});
        }
      }
    }

    Diagnoser& diagnoser_;
    const Dataset* keys_;
  };

  std::vector<GainCounter> new_counters() const {
    std::vector<GainCounter> counters;
    counters.reserve(variants_.size());
    for (const KeyVariant& each : variants_) counters.emplace_back(each, columns_, nulls_equal_);
    return counters;
  }

  void add_to_totals(const std::vector<GainCounter>& counters) {
    const std::lock_guard lock(mutex_);
    for (std::size_t i = 0; i < counters.size(); ++i) totals_[i].merge(counters[i]);
  }

  // Counts the sorted records that have the cursor's key. Those of one spelling are neighbours.
  static void count_group(Cursor& records, std::vector<GainCounter>& counters) {
    const std::string key(records->key);
    GainCounter& counter = counters[static_cast<unsigned char>(key[0])];
    std::string spelling;
    Sides<std::uint64_t> rows;
    for (; records && records->key == key; records.next()) {
      Unescaped unescaped;
      std::string_view next;
      JoinSide side{};
      Decoder(records->value, Encoding::key, unescaped)(next, side);
      if (next != spelling) {
        counter.add({spelling, std::exchange(rows, {})});
        spelling = next;
      }
      ++rows[side];
    }
    counter.add({spelling, rows});
    counter.end_group();
  }

  std::size_t columns_;
  bool nulls_equal_;
  std::vector<KeyVariant> variants_;
  std::mutex mutex_;
  std::vector<GainCounter> totals_;
  std::string no_number_;
  Sides<SourcePtr> sides_;
};

// Stores one side of a join, for the diagnoser that it shares with the other side's node.
class DiagnosisNode final : public PlanNode {
 public:
  DiagnosisNode(PlanPtr records, JoinSide side, std::shared_ptr<Diagnoser> diagnoser)
      : PlanNode({std::move(records)}), side_(side), diagnoser_(std::move(diagnoser)) {}

  void check_runner(EngineRunner& runner) const override {
    runner.require_shared_memory(message("run ", Option::diagnose), "run it locally, on a sample");
  }

  NodeOutput open(std::span<NodeOutput> inputs, EngineRunner& runner) override {
    runner.passes().enter_step("diagnosis");
    return {.records = diagnoser_->add_side(side_, keep_side(runner, std::move(inputs[0].records)),
                                            runner)};
  }

  Forecast forecast(std::span<const Properties> inputs, EngineRunner& /*runner*/) const override {
    return {inputs[0],
            side_ == JoinSide::left
                ? "  first: both sides are stored, and their keys are compared in every way\n"
                : ""};
  }

 private:
  JoinSide side_;
  std::shared_ptr<Diagnoser> diagnoser_;
};

}  // namespace mrjoin::detail

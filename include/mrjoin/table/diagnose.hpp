// Finds out how many more rows would match if keys were compared in other ways.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/sort_buffer.hpp"
#include "mrjoin/join/keep_side.hpp"
#include "mrjoin/table/key_gains.hpp"

namespace mrjoin::detail {

inline bool has_empty_column(std::string_view key, std::size_t columns) {
  bool found = false;
  for_each_key_column(key, columns, [&](std::string_view column) { found |= column.empty(); });
  return found;
}

// For each record: one whose key is a hash that is equal for keys that any variant makes equal, and
// whose value is the key as it is now.
class LikenessKeys final : public SourceFilter {
 public:
  LikenessKeys(SourcePtr side, std::size_t columns)
      : SourceFilter(std::move(side)), columns_(columns) {}

  void read(Task& task, const Sink& sink) override {
    std::vector<std::uint64_t> likenesses;
    std::vector<Record> records;
    TableKey number(1, {.trim = true, .numeric = true});
    TableKey text(1, {.trim = true, .ignore_case = true});
    input().read(task, [&](Batch batch) {
      likenesses.assign(batch.size(), 0);
      records.resize(batch.size());
      for (std::size_t i = 0; i < batch.size(); ++i) {
        std::uint64_t& hash = likenesses[i];
        for_each_key_column(batch[i].key, columns_, [&](std::string_view column) {
          number.clear();
          text.clear();
          const bool is_number = number.add(column);
          if (!is_number) text.add(column);
          hash = rehash(hash_bytes((is_number ? number : text).bytes()), hash);
        });
        records[i].key = {reinterpret_cast<const char*>(&hash), prefix_bytes};
        records[i].value = batch[i].key;
        records[i].hash = hash << 8U;
        records[i].tag = batch[i].tag;
      }
      sink(records);
    });
  }

 private:
  std::size_t columns_;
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

// Stores both sides, whose null keys have been written as ordinary ones, and sorts their keys by
// likeness. Keys that are alike nearly always have a few spellings, which are compared in memory.
// Any others are sorted once more, under each variant. It leaves the sides ready to be joined.
class Diagnoser final : public SideCheck {
 public:
  Diagnoser(std::size_t columns, KeyComparison used)
      : columns_(columns),
        nulls_equal_(used.nulls_equal),
        variants_(key_variants(used)),
        totals_(new_counters()) {}

  std::string explain() const override {
    return "both sides are stored, and their keys are compared in every way";
  }

  void check_runner(Runner& runner) const override {
    runner.require_shared_memory(message("run ", Option::diagnose), "run it locally, on a sample");
  }

  void run(Sides<SourcePtr>& sides, const JoinSettings& /*settings*/, Runner& runner) override {
    Stage by_likeness{.sorted = true, .by_range = true};
    for (const JoinSide side : both_sides) {
      sides[side] = keep_side(runner, std::move(sides[side]));
      by_likeness.inputs.push_back(shared_as<Source, LikenessKeys>(sides[side], columns_));
      if (!nulls_equal_) sides[side] = shared_as<Source, NullKeys>(sides[side], columns_);
    }
    Stage by_variant{.sorted = true, .sort_values = true, .by_range = true};
    by_variant.inputs.push_back(
        shared_as<Source, AlikeKeys>(*this, runner.run(std::move(by_likeness))));
    const DatasetPtr sorted = runner.run(std::move(by_variant));
    runner.execute(sorted->splits(), sorted->size_hint(), [&](Task& task) {
      std::vector<GainCounter> counters = new_counters();
      while (const auto range = task.next_split(sorted->splits())) {
        for (Cursor records(*sorted, *range, task); records;) count_group(records, counters);
      }
      add_to_totals(counters);
    });
  }

  std::vector<KeyDiagnosis> gains() const {
    std::vector<KeyDiagnosis> gains;
    gains.reserve(totals_.size());
    for (const GainCounter& total : totals_) gains.push_back(total.result());
    return gains;
  }

 private:
  // Counts the gains of keys with few spellings. Of the others it gives a record for each spelling
  // and variant: its key is the variant's number and form of the key, and its value the spelling.
  class AlikeKeys final : public Source {
   public:
    AlikeKeys(Diagnoser& diagnoser, DatasetPtr sorted)
        : diagnoser_(diagnoser), sorted_(std::move(sorted)) {}

    std::size_t splits() const override { return sorted_->splits(); }
    std::uint64_t size_hint() const override { return sorted_->size_hint(); }

    void read(Task& task, const Sink& sink) override {
      Worker worker{diagnoser_.new_counters(), sink};
      while (const auto range = task.next_split(splits())) {
        for (Cursor records(*sorted_, *range, task); records;) {
          const bool whole = worker.gather(records);
          // One spelling gains nothing, unless it is null.
          if (!whole) {
            worker.pass_on();
          } else if (worker.used > 1 || has_empty_column(worker.few[0].key, diagnoser_.columns_)) {
            worker.count();
          }
        }
      }
      diagnoser_.add_to_totals(worker.counters);
    }

   private:
    struct Worker {
      static constexpr std::size_t most = 64;

      // Takes the records of one likeness. Returns false if some have been passed on.
      bool gather(Cursor& records) {
        const std::uint64_t likeness = key_prefix(records->key);
        bool whole = true;
        for (used = 0; records && key_prefix(records->key) == likeness; records.next()) {
          std::size_t at = 0;
          while (at < used && !equal_bytes(few[at].key, records->value)) ++at;
          if (at == most || (at == used && at > 0 && records->value.size() > 4 * kib)) {
            pass_on();
            whole = false;
            at = 0;
          }
          if (at == used) {
            few[used++].key = records->value;
            few[at].rows = {};
          }
          ++few[at].rows[JoinSide{records->tag}];
        }
        return whole;
      }

      void count() {
        for (GainCounter& counter : counters) {
          std::array<bool, most> pending{};
          for (std::size_t i = 0; i < used; ++i) {
            const auto key = counter.clean(few[i].key);
            pending[i] = key.has_value();
            cleaned[i].clear();
            if (key) cleaned[i].append(*key);
          }
          for (std::size_t first = 0; first < used; ++first) {
            if (!pending[first]) continue;
            for (std::size_t i = first; i < used; ++i) {
              if (!pending[i] || !equal_bytes(cleaned[i].view(), cleaned[first].view())) continue;
              counter.add(few[i]);
              pending[i] = false;
            }
            counter.end_group();
          }
        }
      }

      void pass_on() {
        for (const Spelling& spelling : std::span(few).first(std::exchange(used, 0))) {
          ByteBuffer value;
          Encoder(value, Encoding::key)(spelling.key, spelling.rows.left, spelling.rows.right);
          for (std::size_t variant = 0; variant < counters.size(); ++variant) {
            const auto form = counters[variant].clean(spelling.key);
            if (!form) continue;
            const std::string key = std::string(1, static_cast<char>(variant)).append(*form);
            const Record record{.key = key, .value = value.view()};
            sink({&record, 1});
          }
        }
      }

      std::vector<GainCounter> counters;
      const Sink& sink;
      std::array<Spelling, most> few{};
      std::array<ByteBuffer, most> cleaned{};
      std::size_t used = 0;
    };

    Diagnoser& diagnoser_;
    DatasetPtr sorted_;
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

  // One spelling may have been passed on several times, and its records are then neighbours.
  static void count_group(Cursor& records, std::vector<GainCounter>& counters) {
    const std::string key(records->key);
    GainCounter& counter = counters[static_cast<unsigned char>(key[0])];
    Spelling sum;
    for (Spelling next; records && records->key == key; records.next()) {
      Unescaped unescaped;
      Decoder(records->value, Encoding::key, unescaped)(next.key, next.rows.left, next.rows.right);
      if (next.key != sum.key) counter.add(std::exchange(sum, {next.key, {}}));
      for (const JoinSide side : both_sides) sum.rows[side] += next.rows[side];
    }
    counter.add(sum);
    counter.end_group();
  }

  std::size_t columns_;
  bool nulls_equal_;
  std::vector<KeyVariant> variants_;
  std::mutex mutex_;
  std::vector<GainCounter> totals_;
};

}  // namespace mrjoin::detail

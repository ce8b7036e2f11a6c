#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/join/hash/join_table.hpp"
#include "mrjoin/join/sides/keep_side.hpp"
#include "mrjoin/join/validate.hpp"

namespace mrjoin::detail {

inline std::string_view name_of(Cardinality cardinality) {
  constexpr std::array names{"m:m", "1:m", "m:1", "1:1"};
  return names.at(static_cast<std::size_t>(cardinality));
}

template <OnDemand...>
class KeysOnly final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void read(Task& task, const Sink& sink) override {
    std::vector<Record> keys;
    input().read(task, [&](Batch batch) {
      keys.clear();
      for (const Record& record : batch) {
        if (!record.null) keys.push_back({.key = record.key, .value = {}, .hash = record.hash});
      }
      sink(keys);
    });
  }
};

inline bool must_be_unique(Cardinality cardinality, JoinSide side) {
  return cardinality == Cardinality::one_to_one ||
         cardinality ==
             (side == JoinSide::left ? Cardinality::one_to_many : Cardinality::many_to_one);
}

// Reads sorted keys, and gives no records: it is run only to see whether it throws.
template <OnDemand...>
class RepeatedKeyCheck final : public Source {
 public:
  RepeatedKeyCheck(DatasetPtr sorted, JoinSide side, Cardinality cardinality,
                   const JoinSettings& settings)
      : sorted_(std::move(sorted)), side_(side), cardinality_(cardinality), settings_(settings) {}

  std::size_t splits() const override { return sorted_->splits(); }
  std::uint64_t size_hint() const override { return sorted_->size_hint(); }
  Lineage lineage() const override { return sorted_->lineage(); }

  void read(Task& task, const Sink& /*sink*/) override {
    std::string key;
    while (const auto range = task.next_split(splits())) {
      for (Cursor records(*sorted_, *range, task); records;) {
        key = records->key;
        std::uint64_t count = 0;
        for (; records && records->key == key; records.next()) ++count;
        if (count > 1) fail(key, count);
      }
    }
  }

 private:
  [[noreturn]] void fail(std::string_view key, std::uint64_t count) const {
    throw GuardError(message(Option::validate, " ", name_of(cardinality_), " failed: the key ",
                             in_quotes(settings_.key_text(side_, key)), " is in ", count,
                             " rows of the ", name_of(side_), " side"));
  }

  DatasetPtr sorted_;
  JoinSide side_;
  Cardinality cardinality_;
  const JoinSettings& settings_;
};

// It hashes the keys, which is quicker than a sort. False means that one repeats, or that a
// partition is too large to tell.
template <OnDemand...>
bool is_surely_unique(SourcePtr side, Runner& runner) {
  const DatasetPtr keys = store_side(runner, std::make_shared<KeysOnly<>>(std::move(side)));
  std::atomic<bool> is_sure = true;
  runner.execute(keys->splits(), 0, [&](Task& task) {
    JoinTable table;
    Buffer memory;
    while (const auto partition = task.next_split(is_sure ? keys->splits() : 0)) {
      const Extent extent = keys->extent(*partition);
      const std::uint64_t index = JoinTable::index_bytes(extent.records);
      if (index + extent.spilled > task.environment().resources().read_memory) {
        is_sure = false;
        continue;
      }
      char* const slots = memory.at_least(index + extent.spilled + PageReader::slack);
      table.clear();
      table.add_pages(*keys->pages(*partition, task), slots + index);
      table.build(task, extent.records, {slots, slots + JoinTable::slot_bytes(extent.records)});
      if (table.largest_group() > 1) is_sure = false;
    }
  });
  return is_sure;
}

// In doubt it sorts a side's keys, which needs no bound on their number, and finds the least that
// repeats.
template <OnDemand...>
class Validation final : public SideCheck {
 public:
  explicit Validation(Cardinality cardinality) : cardinality_(cardinality) {}

  void run(Sides<SourcePtr>& sides, const JoinSettings& settings, Runner& runner) override {
    for (const JoinSide side : both_sides) {
      if (!must_be_unique(cardinality_, side) || sides[side]->is_known_unique()) continue;
      sides[side] = keep_side(runner, std::move(sides[side]));
      if (runner.shares_memory() && is_surely_unique(sides[side], runner)) continue;
      DatasetPtr sorted = runner.run({.inputs = {std::make_shared<KeysOnly<>>(sides[side])},
                                      .sorted = true,
                                      .by_range = runner.shares_memory()});
      auto check =
          std::make_shared<RepeatedKeyCheck<>>(std::move(sorted), side, cardinality_, settings);
      store_side(runner, std::move(check), 1)->total();  // measured, so that it is not put off
    }
  }

  std::string explain() const override {
    return message("each side that is 1 in ", name_of(cardinality_),
                   " is stored, and its keys are searched for any that repeats");
  }

 private:
  Cardinality cardinality_;
};

MRJOIN_ON_DEMAND std::shared_ptr<SideCheck> make_validation(Cardinality cardinality) {
  if (cardinality == Cardinality::many_to_many) return nullptr;
  return std::make_shared<Validation<>>(cardinality);
}

}  // namespace mrjoin::detail

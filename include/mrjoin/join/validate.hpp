// Checks that a side's keys are unique, before any row is written.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/join/strategy.hpp"

namespace mrjoin::detail {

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

// Gives the side back stored, since it has been read. Sorting its keys needs no bound on their
// number, and makes the key that is named the least of those that repeat.
inline SourcePtr require_unique(SourcePtr input, JoinSide side, const JoinSettings& settings,
                                Runner& runner) {
  DatasetPtr stored = store_side(runner, std::move(input));
  const DatasetPtr sorted = runner.run(
      {.inputs = {std::make_shared<KeysOnly>(stored)}, .sorted = true, .by_range = true});
  runner.execute(sorted->splits(), sorted->size_hint(), [&](Task& task) {
    std::string key;
    while (const auto range = task.next_split(sorted->splits())) {
      for (Cursor records(*sorted, *range, task); records;) {
        key = records->key;
        std::uint64_t count = 0;
        for (; records && records->key == key; records.next()) ++count;
        if (count == 1) continue;
        constexpr std::array names{"m:m", "1:m", "m:1", "1:1"};
        throw GuardError(message("--validate ",
                                 names.at(static_cast<std::size_t>(settings.cardinality)),
                                 " failed: the key ", in_quotes(settings.key_text(key)), " is in ",
                                 count, " rows of the ", name_of(side), " side"));
      }
    }
  });
  return stored;
}

}  // namespace mrjoin::detail

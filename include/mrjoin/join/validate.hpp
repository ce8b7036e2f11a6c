// Checks that a side's keys are unique, before any row is written.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/join/keep_side.hpp"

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

// Reads sorted keys, and gives no records: it is run only to see whether it throws.
class RepeatedKeyCheck final : public Source {
 public:
  RepeatedKeyCheck(DatasetPtr sorted, JoinSide side, const JoinSettings& settings)
      : sorted_(std::move(sorted)), side_(side), settings_(settings) {}

  std::size_t splits() const override { return sorted_->splits(); }
  std::uint64_t size_hint() const override { return sorted_->size_hint(); }
  Upstream upstream() const override { return sorted_->upstream(); }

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
    constexpr std::array names{"m:m", "1:m", "m:1", "1:1"};
    throw GuardError(message("--validate ",
                             names.at(static_cast<std::size_t>(settings_.cardinality)),
                             " failed: the key ", in_quotes(settings_.key_text(key)), " is in ",
                             count, " rows of the ", name_of(side_), " side"));
  }

  DatasetPtr sorted_;
  JoinSide side_;
  const JoinSettings& settings_;
};

// Gives the side back stored, since it has been read. Sorting its keys needs no bound on their
// number. On a cluster it is measuring a dataset that makes its stage run.
inline SourcePtr require_unique(SourcePtr input, JoinSide side, const JoinSettings& settings,
                                Runner& runner) {
  SourcePtr stored = keep_side(runner, std::move(input));
  DatasetPtr sorted = runner.run({.inputs = {std::make_shared<KeysOnly>(stored)},
                                  .sorted = true,
                                  .by_range = runner.shares_memory()});
  store_side(runner, std::make_shared<RepeatedKeyCheck>(std::move(sorted), side, settings), 1)
      ->total();
  return stored;
}

}  // namespace mrjoin::detail

// The right side's rows as an index has them: by group, then by their low ends, then by their
// places in the input. An index can be in memory or on disk, and both are searched alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/run/record.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/join_writer.hpp"

namespace mrjoin::detail {

// The first eight bytes of a position as a number, so that most comparisons need no record.
[[gnu::always_inline]] inline std::uint64_t position_prefix(std::string_view position) {
  return reverse_bytes(position.size() >= 8 ? load<std::uint64_t>(position.data())
                                            : load_short(position));
}

[[gnu::always_inline]] inline std::uint64_t low_prefix(const KeyParts& key) {
  return key.has_low ? position_prefix(key.low) : 0;
}

[[gnu::always_inline]] inline std::uint64_t high_prefix(const KeyParts& key) {
  return key.has_high ? position_prefix(key.high) : UINT64_MAX;
}

// Rows of an index, by their numbers.
struct RowRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// A right row's value starts with its place in the input: a split, and a count. Each has the number
// of its bytes before it, so places are short and order as their bytes do.
[[gnu::always_inline]] inline std::string_view place_of(const Record& right) {
  const std::size_t split_size = 1U + load<std::uint8_t>(right.value.data());
  return {right.value.data(), split_size + 1 + load<std::uint8_t>(right.value.data() + split_size)};
}

[[gnu::always_inline]] inline std::string_view value_of(const Record& right) {
  const std::size_t skipped = place_of(right).size();
  return {right.value.data() + skipped, right.value.size() - skipped};
}

// Whether the row is one that can have no partner.
[[gnu::always_inline]] inline bool can_never_match(const Record& record, const KeyParts& key,
                                                   bool has_intervals, Task& task) {
  if (record.null) return true;
  if (!has_intervals || !key.is_empty()) return false;
  if (key.is_reversed()) task.count("reversed_intervals");
  return true;
}

// Gives each right row its place, and the hash of its group. Those that can have no partner are
// settled here.
template <OnDemand...>
class PlacedRows final : public SourceFilter {
 public:
  // The rule outlives it.
  PlacedRows(SourcePtr right, const InexactRule& rule, JoinState& state)
      : SourceFilter(std::move(right)), rule_(rule), state_(state) {}

  void read(Task& task, const Sink& sink) override {
    constexpr std::size_t longest_place = 18;
    const MatchSink no_rows;  // no kind here gives a right row alone
    JoinWriter out(state_, task, no_rows);
    std::vector<Record> placed;
    Buffer values;
    std::uint64_t count = 0;
    input().read(task, [&](Batch batch) {
      std::size_t bytes = 0;
      for (const Record& record : batch) bytes += longest_place + record.value.size();
      char* end = values.at_least(bytes);
      placed.clear();
      for (const Record& record : batch) {
        KeyParts key;
        if (!record.null) rule_.layout->split_right(record.key, key);
        if (can_never_match(record, key, rule_.has_intervals, task)) {
          out.settle(record, false);
          continue;
        }
        char* const value = end;
        end = copy_bytes(write_number(write_number(end, task.split_in_input()), count++),
                         record.value);
        Record& row = placed.emplace_back();
        row.key = record.key;
        row.value = {value, end};
        row.hash = hash_bytes(key.group);
        row.tag = record.tag;
      }
      sink(placed);
    });
    out.finish();
  }

 private:
  static char* write_number(char* to, std::uint64_t number) {
    const auto size = static_cast<unsigned>(71 - std::countl_zero(number | 1U)) / 8;
    *to = static_cast<char>(size);
    store(to + 1, reverse_bytes(number << (64 - 8 * size)));
    return to + 1 + size;
  }

  const InexactRule& rule_;
  JoinState& state_;
};

}  // namespace mrjoin::detail

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/codec/codec.hpp"
#include "mrjoin/engine/record_log.hpp"
#include "mrjoin/operators/fold/gatherers.hpp"
#include "mrjoin/operators/fold/spilling_fold.hpp"

namespace mrjoin::detail {

// If the numbers do not fit in memory, each pass over their file narrows the range that a rank lies
// in a thousand times, until those in that range do fit.
template <OnDemand...>
class SpillingMedianFinder final : public MedianFinder {
 public:
  // The vector gets half of the memory, since it is copied as it grows.
  SpillingMedianFinder(Task& task, std::size_t memory)
      : task_(task),
        most_held_(std::bit_floor(std::max<std::size_t>(memory / 16, 256))),
        spilled_(environment_of(task), 0) {}

  void add(std::string_view numbers) override {
    for (; !numbers.empty(); numbers.remove_prefix(8)) {
      if (held_.size() == most_held_) spill();
      held_.push_back(reverse_bytes(load<std::uint64_t>(numbers.data())));
    }
  }

  std::pair<std::uint64_t, std::uint64_t> finish() override {
    const std::uint64_t count = spilled_.size() / 8 + held_.size();
    MRJOIN_ASSERT(count > 0);
    std::pair<std::uint64_t, std::uint64_t> middle;
    if (count == held_.size()) {
      middle.second = select_held(count / 2);
      middle.first = count % 2 == 1 ? middle.second
                                    : *std::max_element(held_.data(), held_.data() + count / 2);
    } else {
      task_.count("spilled_groups");
      spill();
      middle.second = select_spilled(count / 2);
      middle.first = count % 2 == 1 ? middle.second : select_spilled(count / 2 - 1);
    }
    held_.clear();
    spilled_.clear();
    return middle;
  }

 private:
  void spill() {
    spilled_.append({reinterpret_cast<const char*>(held_.data()), 8 * held_.size()});
    held_.clear();
  }

  std::uint64_t select_held(std::uint64_t rank) {
    std::nth_element(held_.data(), held_.data() + rank, held_.data() + held_.size());
    return held_[rank];
  }

  // Calls `visit` with each spilled number from `low` to `high`.
  template <class Visit>
  void scan(std::uint64_t low, std::uint64_t high, Visit visit) const {
    std::vector<std::uint64_t> block(std::min<std::size_t>(most_held_ / 2, 8 * kib));
    for (std::uint64_t at = 0; at < spilled_.size(); at += 8 * block.size()) {
      task_.check_stop();
      block.resize(std::min<std::size_t>(block.size(), (spilled_.size() - at) / 8));
      spilled_.read(at, {reinterpret_cast<char*>(block.data()), 8 * block.size()});
      for (const std::uint64_t number : block) {
        if (number - low <= high - low) visit(number);
      }
    }
  }

  std::uint64_t select_spilled(std::uint64_t rank) {
    struct Bucket {
      std::uint64_t count = 0;
      std::uint64_t low = UINT64_MAX;
      std::uint64_t high = 0;
    };
    Bucket range{spilled_.size() / 8, 0, UINT64_MAX};
    while (range.count > most_held_ && range.low < range.high) {
      std::vector<Bucket> buckets(1024);
      const int shift = std::max(54 - std::countl_zero(range.high - range.low), 0);
      scan(range.low, range.high, [&](std::uint64_t number) {
        Bucket& bucket = buckets[(number - range.low) >> shift];
        bucket = {bucket.count + 1, std::min(bucket.low, number), std::max(bucket.high, number)};
      });
      const Bucket* found = buckets.data();
      for (; rank >= found->count; ++found) rank -= found->count;
      range = *found;
    }
    if (range.low == range.high) return range.low;
    held_.clear();
    scan(range.low, range.high, [&](std::uint64_t number) { held_.push_back(number); });
    return select_held(rank);
  }

  Task& task_;
  std::size_t most_held_;
  std::vector<std::uint64_t> held_;
  RecordLog spilled_;
};

// Makes the values the keys of a fold that has no state.
template <OnDemand... None>
class SpillingDistinctCounter final : public DistinctCounter {
 public:
  SpillingDistinctCounter(Task& task, std::size_t memory) : task_(task), memory_(memory) {
    renew();
  }

  void add(std::string_view values) override {
    Unescaped unused;
    Decoder in(values, Encoding::value, unused);
    for (const char* const end = values.data() + values.size(); position_of(in) != end;) {
      std::size_t count = 0;
      for (; count < batch_size && position_of(in) != end; ++count) {
        std::string_view value;
        in(value);
        records_[count].key = value;
        records_[count].hash = hash_bytes(value);
      }
      fold_->add({records_.data(), count});
    }
  }

  std::uint64_t finish() override {
    std::uint64_t count = 0;
    fold_->finish([&] {
      count += table_->keys();
      table_->clear();
    });
    // Clearing takes as long as the hash table is large, so the next key starts with a small one.
    if (count > 256) renew();
    return count;
  }

 private:
  struct NoState final : FoldLoop {
    StateShape shape() const override { return {0, 1, StateShape::none}; }
    void construct(void* /*state*/) override {}
    void destroy(void* /*state*/) noexcept override {}
    std::ptrdiff_t fold(Batch /*batch*/, void* const* /*states*/) override { return 0; }
    void write_state(const void* /*state*/, ByteBuffer& /*to*/) override {}
    void write_result(const Record& /*key*/, const void* /*state*/, ByteBuffer& /*to*/) override {}
  };

  void renew() { fold_.emplace(table_.emplace(no_state_), task_, memory_); }

  Task& task_;
  std::size_t memory_;
  NoState no_state_;
  std::optional<FoldTable<None...>> table_;
  std::optional<SpillingFold<None...>> fold_;
  std::array<Record, batch_size> records_;
};

MRJOIN_ON_DEMAND std::shared_ptr<MedianFinder> median_finder(Task& task, std::size_t memory) {
  return std::make_shared<SpillingMedianFinder<>>(task, memory);
}

MRJOIN_ON_DEMAND std::shared_ptr<DistinctCounter> distinct_counter(Task& task, std::size_t memory) {
  return std::make_shared<SpillingDistinctCounter<>>(task, memory);
}

}  // namespace mrjoin::detail

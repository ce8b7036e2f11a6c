#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/range.hpp"
#include "mrjoin/io/reader.hpp"
#include "mrjoin/io/storage.hpp"

namespace mrjoin::detail {

// How many elements a single-pass range gave when it was last read.
using LastCount = std::atomic<std::size_t>;

template <OnDemand...>
class RangeReader final : public Reader {
 public:
  RangeReader(RangeShape range, std::shared_ptr<LastCount> last_count, std::size_t split_bytes)
      : range_(std::move(range)),
        last_count_(std::move(last_count)),
        count_(is_single_pass() ? 0 : range_.count(range_.elements.get())),
        per_split_(std::max<std::size_t>(
            1, range_.has_random_access ? split_bytes / range_.element_size : count_)) {}

  std::size_t splits() const override {
    return is_single_pass() ? 1 : (count_ + per_split_ - 1) / per_split_;
  }
  std::uint64_t size_hint() const override {
    return is_single_pass() ? unknown_size : count_ * range_.element_size;
  }

  void read(Task& task, BatchVisitor& visitor) override {
    auto split = task.next_split(splits());
    if (!split) return;
    Origin nowhere;
    visitor.begin(nowhere);
    for (; split; split = task.next_split(splits())) {
      const std::size_t first = *split * per_split_;
      RangeBatch batch{{}, range_.elements.get(), first, std::min(per_split_, count_ - first)};
      visitor.visit(batch);
      if (is_single_pass()) check_not_used_up(batch.count);
      task.advance(batch.count * range_.element_size);
    }
    visitor.end();
  }

 private:
  bool is_single_pass() const { return range_.count == nullptr; }

  // Some such ranges do start over, and their type does not say which.
  void check_not_used_up(std::size_t count) const {
    if (count < *last_count_) {
      throw UsageError(message("this range can be read only once: it gave ",
                               counted(*last_count_, "element"), " before, and ", count,
                               " now; copy it into a container"));
    }
    *last_count_ = count;
  }

  RangeShape range_;
  std::shared_ptr<LastCount> last_count_;
  std::size_t count_;
  std::size_t per_split_;
};

MRJOIN_ON_DEMAND Readable describe_range(RangeShape range) {
  return {
      .name = "a range in memory",
      .in_memory = true,
      .open = [range = std::move(range), last = std::make_shared<LastCount>()](Storage& storage) {
        return shared_as<Reader, RangeReader<>>(range, last,
                                                storage.environment().resources().split);
      }};
}

}  // namespace mrjoin::detail

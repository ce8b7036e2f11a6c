#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/io/range/range.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

// A range cannot say whether its next element is at hand, and to flush after each would cost more
// than the join. So another thread flushes now and then, while the worker waits for the range. The
// worker holds a lock at all other times. It does the flushing itself for the first few
// thousand elements, and for all if the run may have only one thread.
template <OnDemand...>
class FlushingWatch final : public RangeWatch {
 public:
  explicit FlushingWatch(ReadTask& reading) : reading_(reading), task_(task_of(reading)) {}

  ~FlushingWatch() override {
    if (!working_) working_.lock();
    has_ended_ = true;
    working_.unlock();
    ended_.notify_all();
  }

  void before_waiting() override {
    task_.check_stop();
    if (!outputs_of(task_).has_live()) return;
    if (!has_thread_) {
      reading_.flush();
      has_thread_ = ++flushes_ % 4096 == 0 && environment_of(task_).may_use_threads() &&
                    !thread_.start([this] { flush_until_ended(); });
    }
    if (has_thread_) working_.unlock();
  }

  void after_waiting() override {
    if (working_) return;
    working_.lock();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void flush_until_ended() noexcept {
    std::unique_lock lock(mutex_);
    try {
      while (!ended_.wait_for(lock, stop_poll_time, [&] { return has_ended_; })) reading_.flush();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  ReadTask& reading_;
  Task& task_;
  std::size_t flushes_ = 0;
  bool has_thread_ = false;
  std::mutex mutex_;
  std::unique_lock<std::mutex> working_{mutex_};
  std::condition_variable ended_;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  platform::Threads thread_;  // last, so that it is joined first
};

template <OnDemand...>
class RangeReader final : public Reader {
 public:
  RangeReader(const RangeShape& shape, RangeHistory& history, Environment& environment)
      : shape_(shape),
        history_(history),
        range_(shape.open(shape.elements)),
        count_(range_.count.value_or(0)),
        per_split_(std::max<std::size_t>(1, shape.has_random_access
                                                ? environment.resources().split / shape.element_size
                                                : count_)) {
    // Addresses of the copy's elements outlast this reader.
    if (range_.elements != shape.elements) environment.keep_alive(range_.elements);
  }

  std::size_t splits() const override {
    return range_.count ? (count_ + per_split_ - 1) / per_split_ : 1;
  }
  std::uint64_t size_hint() const override {
    return range_.count ? count_ * shape_.element_size : range_.size_hint;
  }

  void read(ReadTask& task) override {
    auto split = task.next_split(splits());
    if (!split) return;
    if (shape_.passes != RangeShape::many && history_.is_used.exchange(true)) {
      refuse_second_pass("another pass has taken elements from it");
    }
    for (; split; split = task.next_split(splits())) {
      const std::size_t first = *split * per_split_;
      FlushingWatch<> watch(task);
      RangeBatch batch{range_.elements.get(), &history_.beginning, splits() == 1 ? &watch : nullptr,
                       first, std::min(per_split_, count_ - first)};
      task.emit(batch);
      if (shape_.passes == RangeShape::perhaps_one) check_not_used_up(batch.count);
      if (range_.source != 0) check_not_shared(batch.count, environment_of(task_of(task)));
      task.advance(batch.count * shape_.element_size);
    }
  }

 private:
  [[noreturn]] static void refuse_second_pass(std::string_view sign) {
    throw UsageError(
        message("this range can be read only once: ", sign, "; copy it into a container"));
  }

  // Throws if a range gave fewer elements than it did before. Some ranges with input iterators do
  // start over, and their type does not say which.
  void check_not_used_up(std::size_t count) const {
    if (count < history_.last_count) {
      refuse_second_pass(message("it gave ", counted(history_.last_count, "element"),
                                 " before, and ", count, " now"));
    }
    history_.last_count = count;
    history_.is_used = false;
  }

  // Each `keyed` or `in_memory` has its own history, so only the run can tell that two share a
  // range.
  void check_not_shared(std::size_t count, Environment& environment) const {
    if (environment.note_pass_over(range_.source, count > 0) && count == 0) {
      refuse_second_pass("another input of this run has taken all its elements");
    }
  }

  // The plan owns these two.
  const RangeShape& shape_;
  RangeHistory& history_;
  OpenRange range_;
  std::size_t count_;
  std::size_t per_split_;
};

MRJOIN_ON_DEMAND std::unique_ptr<Reader> open_range(const RangeShape& shape, RangeHistory& history,
                                                    formats::InputContext& context) {
  return unique_as<Reader, RangeReader<>>(shape, history, storage_of(context).environment());
}

}  // namespace mrjoin::detail

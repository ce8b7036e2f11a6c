// Runs one step on several threads, and carries its counters or its failure back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "mrjoin/core/task.hpp"

namespace mrjoin::detail {

using Work = std::function<void(Task&)>;

class Workers {
 public:
  Workers(Environment& environment, std::size_t step, std::uint64_t bytes)
      : environment_(environment), step_{.number = step, .total_bytes = bytes} {}

  static std::size_t count(const Environment& environment, std::size_t splits) {
    return std::clamp<std::size_t>(splits, 1, environment.resources().workers);
  }

  // The caller is the first worker, so a small job starts no thread.
  void run(std::size_t splits, const Work& work) {
    std::vector<std::thread> threads;
    try {
      start(threads, count(environment_, splits), work);
    } catch (...) {
      fail(0);
    }
    run_task(0, work);
    for (std::thread& thread : threads) thread.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // It cannot go on with fewer, since an output may have a part for each worker.
  void start(std::vector<std::thread>& threads, std::size_t workers, const Work& work) {
    for (std::size_t worker = 1; worker < workers; ++worker) {
      try {
        threads.emplace_back([this, &work, worker] { run_task(worker, work); });
      } catch (const std::system_error& error) {
        throw IoError("start",
                      message("thread ", worker + 1, " of ", workers,
                              " (lower --threads, or raise the limit on processes or memory)"),
                      error.code().value());
      }
    }
  }

  void run_task(std::size_t worker, const Work& work) noexcept {
    Task task(environment_, step_, worker);
    try {
      work(task);
      for (const auto& [name, amount] : task.counters().values) {
        environment_.count(name, static_cast<std::uint64_t>(amount));
      }
    } catch (const Abandoned&) {
      // Only a runner that is used again after a failure has none of its own to report.
      if (const std::lock_guard lock(mutex_); !failure_) {
        failure_ = std::make_exception_ptr(UsageError("a runner cannot be used after a failure"));
      }
    } catch (...) {
      fail(task.split().value_or(SIZE_MAX));
    }
  }

  // Of failures that race, the one earliest in the input is reported.
  void fail(std::size_t split) {
    const std::lock_guard lock(mutex_);
    if (!failure_ || split < failed_split_) {
      failure_ = std::current_exception();
      failed_split_ = split;
    }
    environment_.abandon();
  }

  Environment& environment_;
  Step step_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::size_t failed_split_ = 0;
};

}  // namespace mrjoin::detail

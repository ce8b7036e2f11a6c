// Runs one pass on several threads, and carries its counters or its failure back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <system_error>

#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/engine/runner.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

class Workers {
 public:
  // `number` and `bytes` are for showing progress.
  Workers(Environment& environment, std::size_t number, std::uint64_t bytes)
      : environment_(environment), pass_{.number = number, .total_bytes = bytes} {}

  static std::size_t count(Environment& environment, std::size_t splits) {
    if (splits > 1) environment.budget().ask_machine();
    return std::clamp<std::size_t>(splits, 1, environment.resources().workers);
  }

  // The caller is the first worker, so a small job starts no thread.
  void run(std::size_t splits, Work work) {
    platform::Threads threads;
    try {
      start(threads, count(environment_, splits), work);
    } catch (...) {
      fail(0);
    }
    run_task(0, work);
    threads.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // It cannot go on with fewer, since an output may have a part for each worker.
  void start(platform::Threads& threads, std::size_t workers, Work work) {
    for (std::size_t worker = 1; worker < workers; ++worker) {
      if (const std::error_code error =
              threads.start([this, work, worker] { run_task(worker, work); })) {
        throw IoError("start",
                      message("thread ", worker + 1, " of ", workers, " (lower ", Option::threads,
                              ", or raise the limit on processes or memory)"),
                      error);
      }
    }
  }

  [[gnu::cold]] void run_task(std::size_t worker, Work work) noexcept {
    Task task(environment_, pass_, worker);
    try {
      work(task);
      for (const auto& [name, amount] : task.counts()) {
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
  SharedPass pass_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::size_t failed_split_ = 0;
};

}  // namespace mrjoin::detail

// Runs work on the threads of a run, and carries its counters or its failure back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin::detail {

using Work = FunctionRef<void(Task&)>;

// Returns how many workers will share that many splits.
inline std::size_t workers_for(Environment& environment, std::size_t splits) {
  if (splits > 1) environment.budget().ask_machine();
  return std::clamp<std::size_t>(splits, 1, environment.resources().workers);
}

// Calls `work` on each worker, and returns `SharedPass::rows`. The caller is the first worker, so a
// small job starts no thread.
[[gnu::cold]] inline std::uint64_t run_workers(Environment& environment, std::size_t splits,
                                               Work work) {
  const std::size_t workers = workers_for(environment, splits);
  // A pass cannot go on with fewer threads, since an output may have a part for each worker.
  if (const std::error_code error = environment.threads().grow(workers)) {
    throw IoError(
        "start", message("thread ", environment.threads().size() + 1, " of ", workers), error,
        message(" (lower ", Option::threads, ", or raise the limit on processes or memory)"));
  }
  SharedPass pass;
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_split = SIZE_MAX;
  bool was_abandoned = false;
  environment.threads().run(workers, [&](std::size_t worker) noexcept {
    Task task(environment, pass, worker);
    try {
      work(task);
      environment.add_counts(counts_of(task));
    } catch (const Abandoned&) {
      const std::lock_guard lock(mutex);
      was_abandoned = true;
    } catch (...) {
      // Of failures that race, the one earliest in the input is reported.
      const std::lock_guard lock(mutex);
      if (const std::size_t split = split_in_input(task); !failure || split < failed_split) {
        failure = std::current_exception();
        failed_split = split;
      }
      environment.abandon();
    }
  });
  if (failure) std::rethrow_exception(failure);
  if (was_abandoned) throw UsageError("a runner cannot be used after a failure");
  return pass.rows;
}

// Destroys the owners of spill files on several workers. The last close of such a file frees its
// cached pages, at a tenth of the cost of a whole shuffle, which would otherwise be a serial phase.
template <class Pointer>
void release_spilled(Environment& environment, std::vector<Pointer>& owners,
                     std::uint64_t spilled_bytes) noexcept {
  ThreadPool& threads = environment.threads();
  const auto workers =
      std::min<std::size_t>({threads.size(), owners.size(), spilled_bytes / (8 * mib)});
  if (workers < 2 || !threads.is_idle()) return;
  threads.run(workers, [&](std::size_t worker) {
    for (std::size_t i = worker; i < owners.size(); i += workers) owners[i].reset();
  });
}

}  // namespace mrjoin::detail

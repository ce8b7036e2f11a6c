// What the tasks of one pass over a source share.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "mrjoin/core/environment.hpp"

namespace mrjoin::detail {

struct SharedPass {
  std::size_t number = 0;  // as progress shows it
  std::uint64_t total_bytes = 0;
  std::atomic<std::size_t> next_split = 0;
  // Where other processes do the rest of the pass: the end of this one's share of the splits, and
  // how far into the input its split 0 is.
  std::size_t end_split = SIZE_MAX;
  std::size_t split_base = 0;
  std::atomic<std::uint64_t> done_bytes = 0;
  std::mutex progress_mutex{};
};

// Waits for another task, which may instead fail and never signal.
template <class Ready>
void await_task(const Environment& environment, std::condition_variable& signal,
                std::unique_lock<std::mutex>& lock, Ready ready) {
  while (!signal.wait_for(lock, stop_poll_time, ready)) environment.check_stop();
}

}  // namespace mrjoin::detail

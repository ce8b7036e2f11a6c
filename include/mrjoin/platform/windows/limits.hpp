#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "mrjoin/platform/windows/api.hpp"

namespace mrjoin::detail::platform {

// Counts the cores of the process's own processor group, which has at most 64.
inline std::size_t available_cores() {
  std::uintptr_t own = 0;
  std::uintptr_t all = 0;
  win32::affinity_mask(win32::current_process(), &own, &all);
  // The mask is empty once the process has threads in several groups.
  return own == 0 ? 64 : static_cast<std::size_t>(std::popcount(own));
}

inline std::size_t available_memory() {
  using win32::JobLimits;
  win32::MemoryStatus machine{};
  machine.size = sizeof machine;
  win32::memory_status(&machine);
  JobLimits job{};  // stays empty if the process is in no job
  win32::query_job(nullptr, JobLimits::information_class, &job, sizeof job, nullptr);
  return std::min({machine.physical,
                   (job.flags & JobLimits::limits_process) != 0 ? job.process_memory : SIZE_MAX,
                   (job.flags & JobLimits::limits_job) != 0 ? job.job_memory : SIZE_MAX});
}

}  // namespace mrjoin::detail::platform

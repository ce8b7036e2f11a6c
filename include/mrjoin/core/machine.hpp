// How much of the machine this process may use.
#pragma once

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "mrjoin/core/message.hpp"

namespace mrjoin::detail {

// The folders of the process's control group and of all above it, in either version.
inline std::vector<std::string> cgroup_folders(const std::string& controller,
                                               const std::string& membership,
                                               const std::string& mount) {
  std::vector<std::string> folders;
  std::ifstream groups(membership);
  // A line is "4:cpu,cpuacct:/group", or in version 2 "0::/group".
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    const bool unified = controllers.empty();
    const std::string names = message(",", controllers, ",");
    if (!unified && names.find(message(",", controller, ",")) == std::string::npos) continue;
    const std::string root = unified ? mount : message(mount, "/", controller);
    group += '/';
    for (auto end = group.rfind('/'); end != std::string::npos; end = group.rfind('/')) {
      group.resize(end);
      folders.push_back(root + group);
    }
  }
  return folders;
}

// The lowest quota of those groups, rounded up to whole cores.
inline std::size_t cgroup_cores(const std::string& membership = "/proc/self/cgroup",
                                const std::string& mount = "/sys/fs/cgroup") {
  std::size_t lowest = std::numeric_limits<std::size_t>::max();
  for (const std::string& folder : cgroup_folders("cpu", membership, mount)) {
    std::int64_t quota = 0;  // where there is none, it is "max" or -1
    std::int64_t period = 0;
    if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
      std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
      std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) {
      lowest = std::min(lowest, static_cast<std::size_t>((quota - 1) / period + 1));
    }
  }
  return lowest;
}

inline std::size_t cgroup_memory(const std::string& membership = "/proc/self/cgroup",
                                 const std::string& mount = "/sys/fs/cgroup") {
  std::size_t lowest = std::numeric_limits<std::size_t>::max();
  for (const std::string& folder : cgroup_folders("memory", membership, mount)) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      if (std::size_t limit = 0; std::ifstream(folder + file) >> limit) {
        lowest = std::min(lowest, limit);
      }
    }
  }
  return lowest;
}

inline std::size_t available_cores() {
  std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
#ifdef CPU_COUNT
  if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    cores = static_cast<std::size_t>(CPU_COUNT(&allowed));
  }
#endif
  return std::min(cores, cgroup_cores());
}

inline std::size_t available_memory() {
  const auto physical =
      static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &address_space);
  return std::min({physical, cgroup_memory(), static_cast<std::size_t>(address_space.rlim_cur)});
}

}  // namespace mrjoin::detail

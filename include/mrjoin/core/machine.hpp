// How much of the machine this process may use.
#pragma once

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace mrjoin::detail {

inline std::size_t available_cores() {
#ifdef CPU_COUNT
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&cores));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

// The lowest limit on the way from the process's control group up to the root, in either version.
inline std::size_t cgroup_memory(const std::string& membership = "/proc/self/cgroup",
                                 const std::string& mount = "/sys/fs/cgroup") {
  std::size_t lowest = std::numeric_limits<std::size_t>::max();
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    std::string folder = line.substr(line.find(':', line.find(':') + 1) + 1) + '/';
    for (auto end = folder.rfind('/'); end != std::string::npos; end = folder.rfind('/')) {
      folder.resize(end);
      std::string path = unified ? mount : mount + "/memory";
      (path += folder) += unified ? "/memory.max" : "/memory.limit_in_bytes";
      if (std::size_t limit = 0; std::ifstream(path) >> limit) lowest = std::min(lowest, limit);
    }
  }
  return lowest;
}

inline std::size_t available_memory() {
  const auto physical =
      static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &address_space);
  return std::min({physical, cgroup_memory(), static_cast<std::size_t>(address_space.rlim_cur)});
}

}  // namespace mrjoin::detail

#pragma once

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

#include "mrjoin/platform/posix/descriptor.hpp"

namespace mrjoin::detail::platform {

// Returns the content of a small file under /proc or /sys, or an empty string if it is missing.
inline std::string kernel_text(const std::string& path) {
  std::error_code error;
  const Descriptor file = Descriptor::open(path, StreamMode::read, error);
  std::string text;
  std::array<char, 1024> block{};
  for (std::size_t count = 0; !error && (count = file.read(block, error)) > 0;) {
    text.append(block.data(), count);
  }
  return text;
}

// Returns the text before `separator`, and removes both from the front of `text`.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return front;
}

// Parses a cgroup limit. Returns 0 for other text, such as the "max" or -1 that mean no limit.
inline std::size_t limit_in(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Returns the lowest non-zero `limit_of(folder)` from the process's cgroup (version 1 or 2) up to
// the root, or SIZE_MAX if there is none.
[[gnu::cold]] inline std::size_t lowest_limit(std::string_view controller,
                                              const std::string& membership,
                                              const std::string& mount,
                                              std::size_t (*limit_of)(const std::string&)) {
  std::size_t lowest = SIZE_MAX;
  const std::string groups = kernel_text(membership);
  // A line is "4:cpu,cpuacct:/group", or in version 2 "0::/group".
  for (std::string_view lines = groups; !lines.empty();) {
    std::string_view group = take_until(lines, '\n');
    take_until(group, ':');
    std::string_view controllers = take_until(group, ':');
    bool applies = controllers.empty();
    std::string root = mount;
    if (!applies) (root += '/') += controller;
    while (!controllers.empty()) applies |= take_until(controllers, ',') == controller;
    for (std::size_t end = group.size(); applies && end != group.npos; end = group.rfind('/')) {
      group = group.substr(0, end);
      if (const std::size_t limit = limit_of(std::string(root).append(group))) {
        lowest = std::min(lowest, limit);
      }
    }
  }
  return lowest;
}

// Returns the cgroup's CPU quota, rounded up to whole cores.
[[gnu::cold]] inline std::size_t cgroup_cores(const std::string& membership = "/proc/self/cgroup",
                                              const std::string& mount = "/sys/fs/cgroup") {
  return lowest_limit("cpu", membership, mount, [](const std::string& folder) -> std::size_t {
    const std::string both = kernel_text(folder + "/cpu.max");
    std::string_view rest = both;
    std::size_t quota = limit_in(take_until(rest, ' '));
    std::size_t period = limit_in(rest);
    if (both.empty()) quota = limit_in(kernel_text(folder + "/cpu.cfs_quota_us"));
    if (quota == 0) return 0;
    if (both.empty()) period = limit_in(kernel_text(folder + "/cpu.cfs_period_us"));
    return period == 0 ? 0 : (quota - 1) / period + 1;
  });
}

inline std::size_t cgroup_memory(const std::string& membership = "/proc/self/cgroup",
                                 const std::string& mount = "/sys/fs/cgroup") {
  return lowest_limit("memory", membership, mount, [](const std::string& folder) {
    const std::string limit = kernel_text(folder + "/memory.max");
    return limit_in(limit.empty() ? kernel_text(folder + "/memory.limit_in_bytes") : limit);
  });
}

inline std::size_t available_cores() {
#ifdef CPU_COUNT
  if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return std::min(static_cast<std::size_t>(CPU_COUNT(&allowed)), cgroup_cores());
  }
#endif
  return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, cgroup_cores());
}

inline std::size_t available_memory() {
  const auto physical =
      static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &address_space);
  return std::min({physical, cgroup_memory(), static_cast<std::size_t>(address_space.rlim_cur)});
}

}  // namespace mrjoin::detail::platform

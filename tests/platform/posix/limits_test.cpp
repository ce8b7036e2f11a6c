#include <catch2/catch.hpp>
#include <mrjoin/join.hpp>
#include <mrjoin/platform/limits.hpp>

#include "support/pipelines.hpp"

namespace limits_test {

// No test can put itself into a control group, so this one gives the reader a made-up tree.
TEST_CASE("the lowest limit of a process's control groups counts", "[budget]") {
  const test::Folder tree;
  tree.write("a/b/memory.max", "max\n");
  tree.write("a/memory.max", "5000000\n");
  tree.write("memory/c/memory.limit_in_bytes", "7000000\n");
  CHECK(mrjoin::detail::platform::cgroup_memory(tree.write("v2", "0::/a/b\n"), tree.path()) ==
        5000000);
  CHECK(mrjoin::detail::platform::cgroup_memory(tree.write("v1", "3:cpu:/a\n2:memory:/c\n"),
                                                tree.path()) == 7000000);
  CHECK(mrjoin::detail::platform::cgroup_memory(tree / "none", tree.path()) == SIZE_MAX);
}

TEST_CASE("the lowest CPU quota of a process's control groups counts, rounded up", "[budget]") {
  const test::Folder tree;
  tree.write("a/b/c/cpu.max", "max 100000\n");
  tree.write("a/b/cpu.max", "800000 100000\n");
  tree.write("a/cpu.max", "250000 100000\n");
  for (const char* group : {"", "d/", "e/"}) {
    tree.write("cpu/" + std::string(group) + "cpu.cfs_period_us", "50000\n");
  }
  tree.write("cpu/cpu.cfs_quota_us", "-1\n");
  tree.write("cpu/d/cpu.cfs_quota_us", "100000\n");
  tree.write("cpu/e/cpu.cfs_quota_us", "1000\n");
  const auto cores = [&](const char* membership) {
    return mrjoin::detail::platform::cgroup_cores(tree.write("membership", membership),
                                                  tree.path());
  };
  CHECK(cores("0::/a/b/c\n") == 3);
  CHECK(cores("3:cpuset:/e\n2:cpu,cpuacct:/d\n0::/\n") == 2);
  CHECK(cores("1:cpu:/e\n") == 1);
  CHECK(cores("1:cpu:/\n") == SIZE_MAX);
}

}  // namespace limits_test

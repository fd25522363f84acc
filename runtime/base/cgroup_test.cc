#include "runtime/base/cgroup.h"

#include <gtest/gtest.h>

#include <fstream>

#include "runtime/base/affinity.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/memory.h"
#include "runtime/base/paths.h"

namespace tare {
namespace {

class Cgroups : public testing::Test {
 protected:
  void put(const std::string& path, const std::string& text) const {
    make_folders(folder_of(root + path));
    std::ofstream(root + path) << text << '\n';
  }
  void join_version_2(const std::string& group, const std::string& mounted = "/") const {
    put("/proc/self/cgroup", "0::" + group);
    put("/proc/self/mountinfo", "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 24 0:26 " + mounted +
                                    " /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  }

  const ScratchFolder scratch;
  const std::string root = scratch.path();
};

TEST_F(Cgroups, WithoutLimitsTheMachineIsUsable) {
  EXPECT_TRUE(cgroup_folders("cpu", root).empty());
  join_version_2("/job");
  put("/cg/job/memory.max", "max");
  put("/cg/job/cpu.max", "max 100000");
  EXPECT_EQ(cgroup_memory_limit_bytes(root), std::nullopt);
  EXPECT_EQ(cgroup_cpu_quota(root), std::nullopt);
  EXPECT_EQ(usable_cpu_count(root), allowed_cpus().size());
  put("/cg/job/memory.max", "1125899906842624");
  put("/cg/job/cpu.max", "900000000 100000");
  EXPECT_EQ(usable_memory_bytes(root), number_in_file("/proc/meminfo", "MemTotal:").value() * 1024);
  EXPECT_EQ(usable_cpu_count(root), allowed_cpus().size());
}

TEST_F(Cgroups, TheTightestOfNestedLimitsBinds) {
  join_version_2("/pod/job");
  put("/cg/pod/memory.max", "8192");
  put("/cg/pod/job/memory.max", "16384");
  put("/cg/pod/cpu.max", "75000 50000");
  put("/cg/pod/job/cpu.max", "400000 100000");
  put("/cg/pod/cpu.stat", "usage_usec 9\nnr_periods 8\nnr_throttled 3\nthrottled_usec 70");
  put("/cg/pod/job/cpu.stat", "nr_periods 8\nnr_throttled 1\nthrottled_usec 5");
  EXPECT_EQ(usable_memory_bytes(root), 8192U);
  EXPECT_EQ(cgroup_cpu_quota(root), 1.5);
  EXPECT_EQ(usable_cpu_count(root), 1U);
  EXPECT_EQ(cgroup_throttling(root).periods, 4U);
  EXPECT_EQ(cgroup_throttling(root).ns, 75'000U);

  put("/cg/pod/job/memory.high", "4096");
  put("/cg/pod/job/cpu.max", "10000 100000");
  EXPECT_EQ(usable_memory_bytes(root), 4096U);
  EXPECT_EQ(usable_cpu_count(root), 1U);
}

TEST_F(Cgroups, AContainerOnVersion1SeesItsOwnGroupAtTheMountPoint) {
  put("/proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/a:b\n3:cpu,cpuacct:/docker/a:b\n0::/");
  put("/proc/self/mountinfo",
      "1 0 0:1 / /cg/cpuset ro - cgroup cgroup rw,cpuset\n"
      "2 0 0:2 /docker/a /cg/other ro - cgroup cgroup rw,memory\n"
      "3 0 0:2 /docker/a:b /cg/my\\040memory ro - cgroup cgroup rw,memory\n"
      "4 0 0:3 /docker/a:b /cg/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n"
      "5 0 0:4 / /cg/unified ro - cgroup2 cgroup2 rw");
  put("/cg/other/memory.limit_in_bytes", "1");
  put("/cg/my memory/memory.limit_in_bytes", "9223372036854771712");
  put("/cg/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  put("/cg/cpu,cpuacct/cpu.cfs_period_us", "100000");
  EXPECT_EQ(cgroup_memory_limit_bytes(root), std::nullopt);
  EXPECT_EQ(cgroup_cpu_quota(root), std::nullopt);

  put("/cg/my memory/memory.stat", "cache 0\nhierarchical_memory_limit 65536");
  put("/cg/cpu,cpuacct/cpu.cfs_quota_us", "250000");
  put("/cg/cpu,cpuacct/cpu.stat", "nr_periods 9\nnr_throttled 2\nthrottled_time 1234");
  EXPECT_EQ(usable_memory_bytes(root), 65536U);
  EXPECT_EQ(cgroup_cpu_quota(root), 2.5);
  EXPECT_EQ(cgroup_throttling(root).ns, 1234U);
}

TEST_F(Cgroups, ANamespaceShowsOnlyTheGroupsThatEncloseTheProcess) {
  put("/cg/memory.max", "8192");
  put("/cg/job/memory.max", "4096");
  join_version_2("/");
  EXPECT_EQ(cgroup_memory_limit_bytes(root), 8192U);
  // Mounted outside the namespace, so /cg/job is some other group.
  join_version_2("/job", "/../..");
  EXPECT_EQ(cgroup_memory_limit_bytes(root), 8192U);
  // Moved out of the namespace, whose limit no longer binds.
  join_version_2("/../cg");
  EXPECT_EQ(cgroup_memory_limit_bytes(root), std::nullopt);
}

TEST_F(Cgroups, AvailableMemoryIsTheLeastThatTheMachineAndEveryGroupAllow) {
  EXPECT_EQ(available_memory_bytes(root), std::nullopt);
  put("/proc/meminfo", "MemTotal:       9000 kB\nMemAvailable:   1000 kB");
  put("/proc/self/cgroup", "0::/outer/inner");
  put("/proc/self/mountinfo",
      "1 0 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"
      "2 0 0:2 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,cpu,memory");
  put("/sys/fs/cgroup/outer/inner/memory.max", "max");
  put("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(available_memory_bytes(root), 1'024'000U);

  put("/sys/fs/cgroup/outer/memory.max", "900000");
  put("/sys/fs/cgroup/outer/memory.current", "500000");
  put("/sys/fs/cgroup/outer/memory.stat", "anon 200000\ninactive_file 100000\nactive_file 200000");
  EXPECT_EQ(available_memory_bytes(root), 700'000U);

  put("/proc/self/cgroup", "4:cpu,memory:/job\n0::/outer/inner");
  EXPECT_EQ(available_memory_bytes(root), 1'024'000U);
  put("/sys/fs/cgroup/memory/memory.limit_in_bytes", "4096");
  EXPECT_EQ(available_memory_bytes(root), 4096U);
}

}  // namespace
}  // namespace tare
